"""UDPipe's REST protocol: what `/models` lists, and the work that the fields of `/process` ask for."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from hf_mrl import __version__
from hf_mrl.documents import Document, Part, Sentence, Word
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.conllu import document_parts, parse_conllu
from hf_mrl.formats.conllu_writer import format_conllu
from hf_mrl.formats.textfile import split_lines
from hf_mrl.inference.drafts import Draft, draft_again, draft_in_parts
from hf_mrl.inference.inputs import draft_lines, split_matches
from hf_mrl.server.catalogue import Catalogue, Variant
from hf_mrl.server.jobs import Call, Job
from hf_mrl.text.splitter import Splitter

_FIELDS = {
    "data": "The text, or whatever `input` names.",
    "model": "A name from /models. By default, the first.",
    "tokenizer": "If present, the data is raw text. Options: presegmented, ranges, normalized_spaces.",
    "input": "Without a tokenizer: conllu (the default), horizontal or vertical.",
    "tagger": "If present, words get lemmas, tags, features and entity labels.",
    "parser": "If present, sentences get trees.",
    "output": "conllu (the default), horizontal or vertical.",
}
FORM = {
    "type": "object",
    "required": ["data"],
    "properties": {name: {"type": "string", "description": about} for name, about in _FIELDS.items()},
}
# Each format, and the options that it may have after an equals sign.
_INPUTS = {
    "conllu": ("v2",),
    "horizontal": (),
    "vertical": (),
    "tokenizer": ("presegmented", "ranges", "normalized_spaces"),
}
_OUTPUTS = {"conllu": ("v2",), "horizontal": (), "vertical": ()}
# In the horizontal formats, a no-break space stands for a space within a token.
_INNER_SPACE = "\xa0"
_HORIZONTAL_TOKEN = re.compile(r"\S+(?:\xa0+\S+)*")
_MISC = re.compile(r"^(\d.*\t)(.*)$", re.MULTILINE)


def list_models(catalogue: Catalogue) -> dict[str, Any]:
    models = {
        name: ["tokenizer", "tagger", *["parser"] * ("head" in analyzer.info.fields)]
        for name, analyzer in catalogue.analyzers.items()
    }
    return {"models": models, "default_model": catalogue.default}


def process_job(fields: dict[str, str], size: int, catalogue: Catalogue) -> tuple[Job, dict[str, Any]]:
    """The job, and the rest of the answer that goes beside its result."""
    if unknown := fields.keys() - _FIELDS:
        raise HfMrlError(f"{min(unknown)!r:.60}: no such field; there are {', '.join(_FIELDS)}")
    if "data" not in fields:
        raise HfMrlError("data: this field is required")
    for component in ("tagger", "parser"):
        _options(component, fields.get(component, ""), ())
    if "tokenizer" in fields:
        source, options = "tokenizer", _options("tokenizer", fields["tokenizer"], _INPUTS["tokenizer"])
    else:
        source, options = _format("input", fields, _INPUTS)
    name, tags, parses = catalogue.name(fields.get("model")), "tagger" in fields, "parser" in fields
    analyzer, skip = (
        catalogue.analyzers[name],
        frozenset(["trees"] * (not parses) + ["entities"] * (not tags)),
    )
    if parses and "head" not in analyzer.info.fields:
        raise HfMrlError(f"parser: {name} has none; /models lists what each model has")
    output, _ = _format("output", fields, _OUTPUTS)
    call = Call(Variant(name, skip), keep_words=source == "conllu")
    credit = [
        f"hf_mrl {__version__}",
        f"{analyzer.info.stamp}, licence: {analyzer.info.licence or 'unknown'}",
    ]
    job = _Process(call, size, fields["data"], source, options, tags, parses, output)
    return job, {"model": name, "acknowledgements": credit}


def _format(name: str, fields: dict[str, str], formats: dict[str, Any]) -> tuple[str, set[str]]:
    chosen, _, options = (fields.get(name) or "conllu").partition("=")
    if chosen not in formats:
        raise HfMrlError(f"{name}: there is no format {chosen!r:.60}; choose from {', '.join(formats)}")
    return chosen, _options(name, options, formats[chosen])


def _options(name: str, listed: str, known: Collection[str]) -> set[str]:
    options = {option.strip().removesuffix("=") for option in listed.split(";")} - {""}
    if unknown := options.difference(known):
        choice = f"it takes {', '.join(known)}" if known else "it takes none"
        raise HfMrlError(f"{name}: the option {min(unknown)!r:.60} is not supported; {choice}")
    return options


@dataclass
class _Process(Job):
    """`given` holds the CoNLL-U sentences that are read and not yet shown, whose tags may have to stay."""

    data: str
    source: str
    options: set[str]
    tags: bool
    parses: bool
    output: str
    given: deque[Sentence] = field(default_factory=deque)

    def read(self, splitter: Splitter) -> Iterable[Draft | None]:
        """As the command line reads standard input, except that ranges count in the data as it was sent."""
        text = (
            self.data if "ranges" in self.options else re.sub("\r\n?", "\n", self.data.removeprefix("\ufeff"))
        )
        if self.source == "conllu":
            return self._read_conllu(text)
        if self.source != "tokenizer":
            lines = split_lines([_horizontal(text) if self.source == "vertical" else text])
            return draft_lines(lines, lambda line: split_matches(_HORIZONTAL_TOKEN, line), None)
        if "presegmented" in self.options:
            return draft_lines(split_lines([text]), splitter.tokenize, None)
        return draft_in_parts(splitter, Document(None, text, []), longest_whole=0)

    def _read_conllu(self, text: str) -> Iterator[Draft]:
        self.given.clear()
        for part in filter(None, document_parts(parse_conllu(split_lines([text]), "data"))):
            if not self.tags:
                self.given += part.document.sentences
            # A sentence that has a tree would keep it.
            for word in part.document.words if self.parses else ():
                word.head = word.deprel = None
            yield draft_again(part)

    def show(self, parts: list[Part]) -> str:
        sentences = [sentence for part in parts for sentence in part.document.sentences]
        if self.output == "horizontal":
            return "".join(" ".join(_forms(each, _INNER_SPACE)) + "\n" for each in sentences)
        if self.output == "vertical":
            return "".join("\n".join(_forms(each, " ")) + "\n\n" for each in sentences)
        for sentence in () if self.tags else sentences:
            _undo_tags(sentence, self.given.popleft() if self.given else None)
        for part in parts if "ranges" in self.options else ():
            _add_ranges(part)
        conllu = "".join(format_conllu(parts))
        return _MISC.sub(_without_spaces, conllu) if "normalized_spaces" in self.options else conllu


def _horizontal(vertical: str) -> str:
    """A token is its line up to the first tab, and a line without one ends the sentence."""
    tokens = (_INNER_SPACE.join(line.partition("\t")[0].split()) for line in vertical.split("\n"))
    sentences = "\n".join(tokens).split("\n\n")
    return "".join(each.strip().replace("\n", " ") + "\n" for each in sentences if each.strip())


def _forms(sentence: Sentence, space: str) -> list[str]:
    return [space.join(word.form.split()) for word in sentence.words]


def _undo_tags(sentence: Sentence, given: Sentence | None) -> None:
    """One network splits and tags, so tags that nobody asked for give way to the input's own, or to none."""
    words = sentence.words
    for word, old in zip(words, given.words if given else [Word("", "")] * len(words), strict=True):
        for name in ("lemma", "upos", "xpos", "feats", "labels", "misc"):
            setattr(word, name, getattr(old, name))


def _add_ranges(part: Part) -> None:
    for token in part.document.tokens:
        line: Any = token if token.is_multiword else token.words[0]
        span = f"TokenRange={part.offset + token.start}:{part.offset + token.end}"
        line.misc = f"{line.misc}|{span}" if line.misc else span


def _without_spaces(row: re.Match[str]) -> str:
    items = [item for item in row[2].split("|") if not item.startswith(("SpacesAfter=", "SpacesBefore="))]
    return row[1] + ("|".join(items) or "_")
