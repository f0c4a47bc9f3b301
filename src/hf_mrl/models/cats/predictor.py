"""The one prediction function of CATS, whichever backend runs the model.

Tokens are encoded, split and tagged a batch of windows at a time. Then other heads see whole sentences.
"""

import math
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from hf_mrl.heads.edits import Layout, word_inputs
from hf_mrl.models.cats.forms import place_forms
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.models.cats.splitting import AttentionSplitting, Batch, EditSplitting, Encoder
from hf_mrl.models.predictions import (
    Analysis,
    GivenWords,
    PredictedWord,
    Predictions,
    doubt_foreign,
    rank_alternatives,
)
from hf_mrl.nn.ragged import (
    Array,
    BoundedCache,
    byte_slices,
    flatten,
    lengths_of,
    owners_of,
    ranges,
    regroup,
    starts_of,
)
from hf_mrl.runtime.backend import Backend
from hf_mrl.text.alignment import word_spans

_CACHED_ANALYSES = 32_000
_RIVALS_TRIED = 4


class _Suspect(tuple[PredictedWord, ...]):
    """An analysis with an unknown word, which takes `cost` from its log-probability."""

    cost: float


class _Rival(NamedTuple):
    analysis: Analysis
    score: float
    layout: Layout
    upos: tuple[int, ...]


class _Reading(NamedTuple):
    """For each token of a batch, its analysis, log-probability and number of words; and the words' states."""

    analyses: list[Analysis]
    scores: Array
    counts: Array
    hidden: Array


class CatsPredictor:
    """A token's score is the calibrated probability that its words' forms and UPOS tags are all right."""

    takes_tags = True

    def __init__(self, processor: CatsProcessor, backend: Backend, *, decoder: str = "edit") -> None:
        self.processor, self.backend, self.decoder = processor, backend, decoder
        self._encoder = Encoder(processor, backend)
        self._splitting = (AttentionSplitting if decoder == "attention" else EditSplitting)(
            processor, backend
        )
        self._analyses: BoundedCache[tuple[str, Layout, bytes], Analysis] = BoundedCache(_CACHED_ANALYSES)

    def answering(self, **options: Any) -> "CatsPredictor":
        """One with the same backend, for the `options` of `CatsProcessor.answering`."""
        twin = CatsPredictor(self.processor.answering(**options), self.backend, decoder=self.decoder)
        if twin.processor.scheme == self.processor.scheme and twin.processor.lemmas:
            twin._encoder, twin._analyses = self._encoder, self._analyses
        return twin

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
        tags: Sequence[Sequence[str | None]] | None = None,
    ) -> Predictions:
        """`tags` has the UPOS of each of the given `words`, or None where the model is to choose."""
        processor = self.processor
        tokens, lengths = list(chain.from_iterable(sentences)), lengths_of(sentences)
        analyses, rivals = np.empty((2, len(tokens)), object)
        scores, states = np.zeros(len(tokens)), []
        for batch in self._encoder.batches(tokens, lengths):
            if words:
                given = tags and self._upos_ids([tag for place in batch.places for tag in tags[place]])
                readings = [(batch.places, self._read(batch, self._given(batch, words), 0, given))]
            else:
                readings = self._reconsidered(batch, self._read(batch, *self._splitting.best(batch)))
            for places, reading in readings:
                analyses[places], scores[places] = np.fromiter(reading.analyses, object), reading.scores
                if processor.sentence_heads:
                    states.append((places.repeat(reading.counts), reading.hidden))
            if n_best:
                possible = (
                    [(rival.analysis, rival.score) for rival in each if _cost(rival.analysis) < math.inf]
                    for each in self._rivals(batch, n_best)
                )
                rivals[batch.places] = np.fromiter(possible, object)
        found = Predictions(analyses.tolist(), processor.calibration.confidences(scores))
        processor.marks.in_sentences(found.analyses, lengths.cumsum().tolist())
        if words:
            found.analyses = list(map(_with_forms, found.analyses, tokens, words))
        if n_best:
            ranked = zip(found.analyses, found.scores, scores.tolist(), rivals, strict=True)
            found.alternatives = [rank_alternatives(*each, count=n_best) for each in ranked]
        doubt_foreign(found, sentences, processor.scripts, keep_words=bool(words))
        if states:
            found.columns = self._read_sentences(states, lengths_of(found.analyses), lengths)
        return found

    def _read(self, batch: Batch, layouts: Sequence[Layout], priors: Any, given: Any = None) -> _Reading:
        """`priors` are the layouts' log-probabilities. `given` has each word's UPOS, or -1 to choose it."""
        hidden, scores, counts = self._tag(batch, layouts)
        if given:
            (rows,) = np.nonzero(np.array(given) >= 0)
            scores[rows] = -np.inf
            scores[rows, np.array(given)[rows]] = 0
        upos, totals = self.processor.tags.best(scores, counts)
        return _Reading(self._describe(batch, layouts, counts, hidden, upos), priors + totals, counts, hidden)

    def _upos_ids(self, tags: list[str | None]) -> list[int]:
        ids = {tag: id for id, tag in enumerate(self.processor.tags.labels["upos"])}
        return [ids.get(tag, -1) if tag else -1 for tag in tags]

    def _reconsidered(self, batch: Batch, first: _Reading) -> list[tuple[Array, _Reading]]:
        """Tokens' places and their readings, in which rivals may have replaced suspect analyses."""
        suspects = [
            index
            for index, each in enumerate(first.analyses)
            # The rivals share what probability the analysis leaves, which is seldom enough.
            if type(each) is _Suspect and math.exp(first.scores[index]) * (1 + math.exp(-each.cost)) <= 1
        ]
        rivals = self._rivals(batch.select(np.array(suspects)), _RIVALS_TRIED) if suspects else []
        winners: dict[int, tuple[Layout, float, tuple[int, ...]]] = {}
        for index, each in zip(suspects, rivals, strict=True):
            best = max(each, key=lambda rival: rival.score - _cost(rival.analysis))
            if _cost(best.analysis) == math.inf:
                view = batch.types.views[batch.kinds[index]]
                winners[index] = self.processor.layout_of_forms(view, [view]), each[-1].score, (-1,)
            elif _cost(best.analysis) < _cost(first.analyses[index]):
                winners[index] = best.layout, best.score, best.upos
        if not winners:
            return [(batch.places, first)]
        changed, kept = batch.select(np.array(list(winners))), np.ones(len(batch.places), bool)
        kept[list(winners)] = False
        layouts, scores, upos = zip(*winners.values(), strict=True)
        second = self._read(changed, layouts, np.array(scores), list(chain.from_iterable(upos)))
        first = first._replace(counts=first.counts * kept, hidden=first.hidden[kept.repeat(first.counts)])
        return [(batch.places, first), (changed.places, second)]

    def _read_sentences(
        self, states: list[tuple[Array, Array]], counts: Array, lengths: Array
    ) -> dict[str, list[Any]]:
        """`states` has each batch's words: the places of their tokens, and their states.

        `counts` are the tokens' words, of which a foreign token that was made whole again has only its first.
        """
        places, hidden = map(np.concatenate, zip(*states, strict=True))
        states.clear()  # They are megabytes.
        words = places.argsort(kind="stable")[ranges(starts_of(np.bincount(places)), counts)]
        hidden, sizes = hidden[words], np.add.reduceat(counts, starts_of(lengths))
        columns = [head.decode(self.backend, hidden, sizes) for head in self.processor.sentence_heads]
        return {name: values for each in columns for name, values in each.items()}

    def _given(self, batch: Batch, words: GivenWords) -> list[Layout]:
        views, normalize = batch.types.views, self.processor.normalizer.normalize_all
        pairs = zip(batch.kinds, batch.places, strict=True)
        return [self.processor.layout_of_forms(views[kind], normalize(words[place])) for kind, place in pairs]

    def _tag(self, batch: Batch, layouts: Sequence[Layout]) -> tuple[Array, Array, Array]:
        words, counts = word_inputs(layouts, batch.types.starts[batch.kinds], batch.rows)
        hidden, scores = self.processor.tags.score(
            self.backend, states=batch.types.states, context=batch.context, words=words
        )
        return hidden, scores, counts

    def _describe(
        self, batch: Batch, layouts: Sequence[Layout], counts: Array, hidden: Array, upos: Array
    ) -> list[Analysis]:
        labels = self.processor.tags.describe(self.backend, hidden, upos)

        def build(places: list[int]) -> list[Analysis]:
            words = ranges(starts_of(counts)[places], counts[places])
            return self._words(batch.select(np.array(places)), [layouts[i] for i in places], labels[:, words])

        # The lemma depends on the token and its labels alone, so these three decide the whole analysis.
        texts = map(batch.types.texts.__getitem__, batch.kinds.tolist())
        return self._analyses.fetch(
            list(zip(texts, layouts, byte_slices(labels.T, counts), strict=True)), build
        )

    def _words(self, batch: Batch, layouts: Sequence[Layout], labels: Array) -> list[Analysis]:
        """`labels` is (columns, words). This runs for every new token, so its loops are kept flat."""
        types, processor, kinds = batch.types, self.processor, batch.kinds.tolist()
        spelt, placed = [], []
        for kind, layout in zip(kinds, layouts, strict=True):
            text, view, plans = types.texts[kind], types.views[kind], layout.plans
            if len(plans) == 1:
                spelt.append((types.normalised[kind], "" if types.unsplittable[kind] else view, ""))
                placed.append((text, text, 0, len(text)))
                continue
            forms = [processor.spellings.spell(plan, view) for plan in plans]
            spelt += [
                (form, view[start:end], view[:start])
                for form, (start, end, _) in zip(forms, plans, strict=True)
            ]
            placed += place_forms(text, view, plans, forms, processor.normalizer, processor.marks)
        tags = processor.tags.read(labels)
        sizes = lengths_of([layout.plans for layout in layouts])
        lemmas: Any = repeat(None)
        costs: Any = ()
        if processor.lemmas:
            inputs, _ = word_inputs(layouts, types.starts[batch.kinds], batch.rows)
            given = {"letters": types.letters, "states": types.states, "inputs": inputs, "labels": labels}
            plain = processor.lemmas.decode(self.backend, spelt, tags, **given)
            lemmas = processor.marks.on_lemmas(plain, tags, [word[1] for word in placed])
            cost = processor.lemmas.lexicon.cost
            costs = [
                cost(form, letters, lemma, each[0], is_split=size > 1)
                for (form, letters, _), lemma, each, size in zip(
                    spelt, plain, tags, sizes.repeat(sizes).tolist(), strict=True
                )
            ]
        words = [
            PredictedWord(text, form, lemma, upos, feats, start, end, xpos, extra)
            for (text, form, start, end), lemma, (upos, feats, xpos, extra) in zip(
                placed, lemmas, tags, strict=False
            )
        ]
        analyses = regroup(tuple(words), sizes)
        totals = np.add.reduceat(costs, starts_of(sizes)) if any(costs) else np.zeros(0)
        for index in totals.nonzero()[0]:
            analyses[index] = _Suspect(analyses[index])
            analyses[index].cost = totals[index]
        return analyses

    def _rivals(self, batch: Batch, count: int) -> list[list[_Rival]]:
        """Each token's likeliest pairings of a split with UPOS tags, and their log-probabilities."""
        splits = self._splitting.ranked(batch, count)
        owners = owners_of(lengths_of(splits))
        priors, layouts = zip(*chain.from_iterable(splits), strict=True)
        hidden, scores, counts = self._tag(batch.select(owners), layouts)
        found: list[list[tuple[float, tuple[int, ...], int]]] = [[] for _ in splits]
        ranked = self.processor.tags.ranked(scores, counts, priors, count)
        for split, (owner, paths) in enumerate(zip(owners.tolist(), ranked, strict=True)):
            found[owner] += [(total, path, split) for total, path in paths]
        found = [sorted(each, reverse=True)[:count] for each in found]
        totals, sequences, picks = zip(*chain.from_iterable(found), strict=True)
        chosen = np.array(picks)
        tokens, hidden = (
            batch.select(owners[chosen]),
            hidden[ranges(starts_of(counts)[chosen], counts[chosen])],
        )
        picked = [layouts[i] for i in picks]
        analyses = self._describe(tokens, picked, counts[chosen], hidden, flatten(sequences))
        return regroup(list(map(_Rival, analyses, totals, picked, sequences)), lengths_of(found))


def _cost(analysis: Analysis) -> float:
    return analysis.cost if isinstance(analysis, _Suspect) else 0.0


def _with_forms(analysis: Analysis, token: str, forms: Sequence[str]) -> Analysis:
    return tuple(
        word._replace(text=token[start:end], form=form, start=start, end=end)
        for word, form, (start, end) in zip(analysis, forms, word_spans(token, forms), strict=True)
    )
