"""`POST /analyze`: texts in, and for each what a method of its `Document` gives."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException

from hf_mrl.documents import Document, Part, join_parts
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.jsonl import to_json
from hf_mrl.formats.segments import check_marker
from hf_mrl.formats.writers import WRITERS
from hf_mrl.heads import SKIPPABLE
from hf_mrl.inference.drafts import Draft, draft_in_parts
from hf_mrl.models.predictions import MAX_N_BEST
from hf_mrl.server.catalogue import Catalogue, Variant
from hf_mrl.server.gate import SHORT_BYTES, Limits
from hf_mrl.server.jobs import Call, Job
from hf_mrl.text.splitter import Splitter

# A table repeats the id in every row.
_LONGEST_ID = 256
_EXAMPLE: Any = {"texts": ["הילדים שיחקו בחצר."]}


class Output(NamedTuple):
    """`options` are the request's fields that only some outputs take, and `hides` the parts never shown."""

    convert: Callable[..., Any]
    options: tuple[str, ...] = ()
    hides: tuple[str, ...] = ()


OUTPUTS = {
    "jsonl": Output(Document.to_dict, ("n_best",)),
    "conllu": Output(Document.to_conllu),
    "tsv": Output(lambda document: "".join(WRITERS["tsv"].format([Part(document)]))),
    "rows": Output(Document.to_rows),
    "terms": Output(Document.terms, hides=WRITERS["terms"].hides),
    "term_spans": Output(
        lambda document: [span._asdict() for span in document.term_spans()], hides=WRITERS["terms"].hides
    ),
    "segments": Output(Document.to_segments, ("marker",), WRITERS["segments"].hides),
    "html": Output(Document.to_html, ("n_best",)),
}


class Question(BaseModel):
    """The body of a request. Null is the same as leaving a field out."""

    model_config = ConfigDict(extra="forbid", strict=True, json_schema_extra={"examples": [_EXAMPLE]})

    texts: list[str] = Field(description="The texts to analyse.")
    model: str | None = Field(None, description="A name from /models. By default, the first.")
    output: str | None = Field(None, description=f"One of {', '.join(OUTPUTS)}. By default, the first.")
    skip: list[str] | None = Field(None, description=f"Parts not to compute: {', '.join(SKIPPABLE)}.")
    split_lines: bool | None = Field(None, description="Whether every line break ends a sentence.")
    ids: list[Any] | None = Field(None, description="A string or a whole number for each text.")
    n_best: int | None = Field(None, ge=1, le=MAX_N_BEST, description="Ranked analyses to give each token.")
    marker: str | None = Field(None, max_length=16, description="What parts a token's words in segments.")


def analysis_job(body: bytes, catalogue: Catalogue, limits: Limits) -> Job:
    """The work that a request's body asks for. An error names the field at fault."""
    asked = _question(body, limits)
    output = _output(asked)
    size = len(body) * (asked.n_best or 1)
    if size > limits.body:
        raise HTTPException(413, f"n_best: times the request's bytes, it may be {limits.body:,} at most")
    if unknown := set(asked.skip or ()) - SKIPPABLE.keys():
        raise HfMrlError(f"skip: there is no part {min(unknown)!r:.60}; choose from {', '.join(SKIPPABLE)}")
    skip = frozenset([*(asked.skip or ()), *output.hides])
    variant = Variant(catalogue.name(asked.model), skip, asked.split_lines)
    return _Analysis(Call(variant, asked.n_best), size, asked.texts, asked.ids, asked.output, asked.marker)


@dataclass
class _Analysis(Job):
    texts: list[str]
    ids: list[Any] | None
    output: str | None
    marker: str | None

    def read(self, splitter: Splitter) -> Iterator[Draft | None]:
        for text, name in zip_longest(self.texts, self.ids or ()):
            yield from draft_in_parts(splitter, Document(name, text, []), longest_whole=SHORT_BYTES)

    def show(self, parts: list[Part]) -> str:
        [document] = join_parts(parts)
        options = {"marker": self.marker} if self.marker else {}
        return to_json(OUTPUTS[self.output or "jsonl"].convert(document, **options))


def _question(body: bytes, limits: Limits) -> Question:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f'the body is not JSON ({error}); send {{"texts": ["..."]}}') from None
    if not isinstance(fields, dict):
        raise HfMrlError('the body must be an object such as {"texts": ["..."]}')
    for name, value in fields.items():
        if name not in Question.model_fields:
            raise HfMrlError(f"{name!a:.60}: no such field; there are {', '.join(Question.model_fields)}")
        if isinstance(value, list) and len(value) > limits.texts:
            raise HTTPException(413, f"{name}: a list holds {limits.texts:,} items at most; send it in parts")
    try:
        asked = Question.model_validate(fields)
    except ValidationError as errors:
        first = errors.errors(include_input=False)[0]
        field = "".join(f"[{step}]" if isinstance(step, int) else step for step in first["loc"])
        raise HfMrlError(f"{field}: {first['msg'][0].lower()}{first['msg'][1:]}") from None
    if asked.ids is not None and len(asked.ids) != len(asked.texts):
        raise HfMrlError(f"ids: there are {len(asked.ids)}, for {len(asked.texts)} texts")
    for place, name in enumerate(asked.ids or ()):
        if type(name) not in (str, int, type(None)) or len(str(name)) > _LONGEST_ID:
            raise HfMrlError(f"ids[{place}]: give a whole number, or up to {_LONGEST_ID} characters")
    return asked


def _output(asked: Question) -> Output:
    if (output := OUTPUTS.get(asked.output or "jsonl")) is None:
        raise HfMrlError(f"output: there is no {asked.output!r:.60}; choose from {', '.join(OUTPUTS)}")
    for option in ("n_best", "marker"):
        if getattr(asked, option) is not None and option not in output.options:
            takers = [name for name, each in OUTPUTS.items() if option in each.options]
            raise HfMrlError(f"{option}: it needs the output {' or '.join(takers)}")
    if asked.marker is not None:
        check_marker(asked.marker)
    return output
