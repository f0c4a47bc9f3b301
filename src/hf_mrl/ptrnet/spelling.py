"""A chosen path as words with the caller's own characters, and offsets into the token."""

import unicodedata
from collections.abc import Sequence

from hf_mrl.edits import plan_words, splitting_edits, word_spans
from hf_mrl.lattices import Path
from hf_mrl.predictions import Analysis, PredictedWord
from hf_mrl.text.normalizer import Normalizer


def spell(text: str, path: Path, normalizer: Normalizer) -> Analysis:
    placed = (
        [(text, 0, len(text))] if len(path) == 1 else _place(text, [w.form or "_" for w in path], normalizer)
    )
    return tuple(
        PredictedWord(
            text[start:end],
            form,
            lemma and unicodedata.normalize("NFC", lemma),
            upos,
            feats,
            start,
            end,
            xpos,
        )
        for (form, start, end), (_, lemma, upos, xpos, feats) in zip(placed, path, strict=True)
    )


def _place(text: str, forms: Sequence[str], normalizer: Normalizer) -> list[tuple[str, int, int]]:
    """Each word's form and span. The letters that a form copies from the token become the caller's again."""
    token = normalizer.normalize(text)
    if token != text and len(plans := plan_words(splitting_edits(token, forms))) == len(forms):
        starts, letters = zip(*normalizer.pieces(text), (len(text), ""), strict=True)
        return [(plan.spell(letters), starts[plan.start], starts[plan.end]) for plan in plans]
    return [(form, start, end) for form, (start, end) in zip(forms, word_spans(text, forms), strict=True)]
