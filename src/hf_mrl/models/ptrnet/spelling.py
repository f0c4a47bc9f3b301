"""A chosen path as words with the caller's own characters, and offsets into the token."""

from collections.abc import Sequence

from hf_mrl.heads.edits import plan_words, splitting_edits
from hf_mrl.lattices import Morpheme, Path
from hf_mrl.models.predictions import Analysis, PredictedWord
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.text.alignment import word_spans
from hf_mrl.text.characters import nfc
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import stem_of


def spell(text: str, path: Path, processor: PtrNetProcessor) -> Analysis:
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
            text[start:end],
            form,
            mended(word, start),
            word.upos,
            word.feats,
            start,
            end,
            word.xpos,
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
