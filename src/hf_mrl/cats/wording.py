"""From a token's layout and label ids to its words: their spelling, offsets and lemmas."""

from collections.abc import Sequence
from typing import Any

from hf_mrl.cats.batches import Batch
from hf_mrl.cats.layouts import Layout, lemma_inputs, word_inputs
from hf_mrl.cats.lemmas import apply_lemma_edits
from hf_mrl.cats.marks import lemma_key
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.edits import WordPlan
from hf_mrl.inputs.ragged import Array, lengths_of
from hf_mrl.predictions import Analysis, PredictedWord
from hf_mrl.runtime.backend import Backend
from hf_mrl.text.characters import nfc
from hf_mrl.text.scripts import stem_of

# A lemma that the treebank has wins against an unknown one that is up to e^3 times as likely.
_KNOWN_LEMMA_BONUS = 3.0
_SURE_LEMMA = -0.05
_LEMMAS_TRIED = 4

# A word while it is being built: the fields of PredictedWord.
Draft = list[Any]
_FORM, _LEMMA, _UPOS = map(PredictedWord._fields.index, ("form", "lemma", "upos"))


class Wording:
    def __init__(self, processor: CatsProcessor, backend: Backend) -> None:
        self.processor, self.backend = processor, backend

    def __call__(self, batch: Batch, layouts: Sequence[Layout], labels: Array) -> list[Analysis]:
        """`labels` is (columns, words)."""
        types, processor = batch.types, self.processor
        tags = zip(*self._columns(labels), strict=True)
        drafts: list[list[Draft]] = []
        unlisted: list[tuple[int, str, Draft, str, str]] = []
        index, language = 0, processor.normalizer.language
        for kind, layout in zip(batch.kinds.tolist(), layouts, strict=True):
            text, view, plans = types.texts[kind], types.views[kind], layout.plans
            words = []
            for plan, (upos, feats, xpos, extra) in zip(plans, tags, strict=False):
                form = view if len(plans) == 1 else plan.spell(view)
                start, end, _ = plan
                letters = view[start:end]
                if processor.spellings.swaps and len(plans) > 1:
                    form = processor.spellings.choose(form, letters, is_last=end == len(view))
                word = [letters, form, None, upos, feats, start, end, xpos, extra]
                if processor.lemma_edits:
                    stem = stem_of(form, language)
                    lemma = processor.dictionary.get(form, upos, feats)
                    if types.unsplittable[kind]:
                        lemma = stem_of(processor.normalizer.normalize(text), language) or form
                    elif lemma is not None or not processor.scripts.is_native(letters):
                        lemma = (
                            processor.scripts.mend_lemma(lemma or stem or form, stem, upos, view[:start])
                            or stem
                        )
                    else:
                        unlisted.append((index, letters, word, stem, view[:start]))
                    word[_LEMMA] = lemma
                words.append(word)
                index += 1
            if text != view:
                self._restore(words, text, view, plans)
            drafts.append(words)
        if unlisted:
            inputs, _ = word_inputs(layouts, types.starts[batch.kinds], batch.rows)
            self._lemmatize(unlisted, batch, inputs, labels)
        if any(processor.marks):
            self._add_marks(drafts)
        return [tuple(map(PredictedWord._make, words)) for words in drafts]

    def _columns(self, labels: Array) -> list[list[Any]]:
        """Each word's upos, feats, xpos and other labels. None where the model was not trained on one."""
        names = self.processor.labels
        values = {
            name: [names[name][id] for id in ids] for name, ids in zip(names, labels.tolist(), strict=True)
        }
        absent: list[Any] = [None] * labels.shape[1]
        upos = values.pop("upos")
        columns = [upos if upos[0] else absent, values.pop("feats", absent), values.pop("xpos", absent)]
        rows = zip(*values.values(), strict=True)
        extra = [
            {name: value for name, value in zip(values, row, strict=True) if value} or None for row in rows
        ]
        return [*columns, extra or absent]

    def _restore(self, words: list[Draft], text: str, view: str, plans: Sequence[WordPlan]) -> None:
        """Put the caller's characters and offsets in place of the normalised ones."""
        if len(plans) == 1:
            words[0][:2], words[0][5:7] = (text, text), (0, len(text))
            return
        starts, letters = zip(*self.processor.normalizer.pieces(text), (len(text), ""), strict=True)
        for word, plan in zip(words, plans, strict=True):
            start, end = starts[plan.start], starts[plan.end]
            is_respelt = word[_FORM] != plan.spell(view)
            form = word[_FORM] if is_respelt else plan.spell(letters)
            word[:2], word[5:7] = (text[start:end], form), (start, end)

    def _add_marks(self, drafts: list[list[Draft]]) -> None:
        forms, lemmas = self.processor.marks
        for words in drafts:
            for word in words:
                if len(words) > 1:
                    word[_FORM] = forms.get(word[_FORM], word[_FORM])
                if lemmas:
                    word[_LEMMA] = lemmas.get(lemma_key(word[_LEMMA], word[_UPOS]), word[_LEMMA])

    def _lemmatize(
        self, unlisted: list[tuple[int, str, Draft, str, str]], batch: Batch, words: Array, labels: Array
    ) -> None:
        edit_set, known = self.processor.lemma_edits, self.processor.dictionary.lemmas
        assert edit_set is not None
        indices, texts, drafts, stems, prefixes = map(list, zip(*unlisted, strict=True))
        sizes = lengths_of(texts)
        inputs = lemma_inputs(words[:, indices], sizes, labels[:, indices])
        [scores] = self.backend.run("lemmatize", states=batch.types.states, **inputs)
        letters = batch.types.letters[inputs["letters"]]
        ids, totals = edit_set.best(scores, letters, sizes)
        chosen = ids.tolist()
        for text, draft, stem, prefix, end, total in zip(
            texts, drafts, stems, prefixes, sizes.cumsum().tolist(), totals.tolist(), strict=True
        ):
            span = slice(end - len(text), end)
            lemma = self._rewrite(text, chosen[span])
            if total < _SURE_LEMMA and lemma not in known:
                floor = total - _KNOWN_LEMMA_BONUS
                options = edit_set.ranked(scores[span], letters[span], _LEMMAS_TRIED, floor=floor)
                rivals = (self._rewrite(text, path) for _, path in options)
                lemma = next(filter(known.__contains__, rivals), lemma)
            lemma = self.processor.scripts.mend_lemma(lemma, stem, draft[_UPOS], prefix) or stem
            draft[_LEMMA] = nfc(lemma)

    def _rewrite(self, letters: str, ids: Sequence[int]) -> str:
        if not any(ids):
            return letters
        assert self.processor.lemma_edits is not None
        edits = self.processor.lemma_edits.edits
        return apply_lemma_edits(letters, [edits[id] for id in ids], self.processor.normalizer)
