"""Running the pointer over sentences of any length, and reading each token's words off its scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hf_mrl.heads.edits import plan_words, splitting_edits
from hf_mrl.lattices import Morpheme, Path
from hf_mrl.models.predictions import Analysis, PredictedWord, check_n_best
from hf_mrl.models.ptrnet.candidates import Query
from hf_mrl.models.ptrnet.processor import CandidateEntry, PtrNetProcessor
from hf_mrl.nn.ragged import Array, lengths_of, map_windows, positions, starts_of
from hf_mrl.runtime.backend import Backend, unnest
from hf_mrl.text.alignment import word_spans
from hf_mrl.text.normalizer import Normalizer, nfc
from hf_mrl.text.token_kinds import stem_of

# Scores are rounded, so that noise from the rest of a batch does not settle a tie.
_DECIMALS = 4
_LEAST_CHANCE = 1e-45


class Choice(NamedTuple):
    """The `rank`ed paths of a token's entry, best first: (index, log-probability of its forms and tags)."""

    entry: CandidateEntry
    ranked: list[tuple[int, float]]


def choose(
    sentences: Sequence[Sequence[Query]],
    processor: PtrNetProcessor,
    backend: Backend,
    *,
    closed: bool = False,
    count: int = 1,
) -> list[Choice]:
    """One choice a token, with the sentences end to end. `closed` keeps to the given paths, if there are any.

    Paths that differ only in lemmas or features pool their probability, and the likeliest stands for them.
    """
    check_n_best(count)

    def point(queries: list[Query], sizes: Array) -> list[Choice]:
        entries = processor.entries(queries)
        batch = processor.pack(entries, sizes)
        [chances] = backend.run("point", **unnest(batch))
        ranked = _rank(
            chances.astype(np.float64).clip(min=_LEAST_CHANCE),
            batch["choices"]["owners"],
            entries,
            closed,
            count,
        )
        return list(map(Choice, entries, ranked))

    return map_windows(point, sentences, tokens=backend.batch_tokens)


def _rank(
    chances: Array, owners: Array, entries: Sequence[CandidateEntry], closed: bool, count: int
) -> list[list[tuple[int, float]]]:
    counts = lengths_of([entry.paths for entry in entries])
    own = positions(counts)["before"]
    twins = np.frombuffer(b"".join([entry.twins for entry in entries]), np.int32) + starts_of(counts)[owners]
    scores, pooled = np.log(chances), np.log(np.bincount(twins, chances).take(twins))
    order = np.lexsort((-scores.round(_DECIMALS), twins, -pooled.round(_DECIMALS), owners))
    if closed:
        order = order[
            own[order] < np.array([entry.given or len(entry.paths) for entry in entries])[owners[order]]
        ]
    order = order[np.diff(twins[order], prepend=-1) != 0]
    order = order[positions(np.bincount(owners[order]))["before"] < count]
    ranked: list[list[tuple[int, float]]] = [[] for _ in entries]
    for owner, index, score in zip(
        owners[order].tolist(), own[order].tolist(), pooled[order].tolist(), strict=True
    ):
        ranked[owner].append((index, score))
    return ranked


def spell(text: str, path: Path, processor: PtrNetProcessor) -> Analysis:
    """A chosen path as words with the caller's own characters, and offsets into the token."""
    normalizer, scripts = processor.normalizer, processor.scripts

    def mended(word: Morpheme, start: int) -> str | None:
        stem = stem_of(normalizer.normalize(word.form), normalizer.language)
        if not word.lemma:
            is_own = (
                "lemma" in processor.fields and any(map(str.isalnum, stem)) and not scripts.is_native(stem)
            )
            return stem if is_own else None
        lemma = scripts.mend_lemma(word.lemma, stem, word.upos, normalizer.normalize(text[:start]))
        return nfc(lemma or stem)

    placed = (
        [(text, 0, len(text))] if len(path) == 1 else _place(text, [w.form or "_" for w in path], normalizer)
    )
    return tuple(
        PredictedWord(
            text[start:end], form, mended(word, start), word.upos, word.feats, start, end, word.xpos
        )
        for (form, start, end), word in zip(placed, path, strict=True)
    )


def _place(text: str, forms: Sequence[str], normalizer: Normalizer) -> list[tuple[str, int, int]]:
    """Each word's form and span. The letters that a form copies from the token become the caller's again."""
    token = normalizer.normalize(text)
    if token != text and len(plans := plan_words(splitting_edits(token, forms))) == len(forms):
        starts, letters = zip(*normalizer.pieces(text), (len(text), ""), strict=True)
        return [(plan.spell(letters), starts[plan.start], starts[plan.end]) for plan in plans]
    return [(form, start, end) for form, (start, end) in zip(forms, word_spans(text, forms), strict=True)]
