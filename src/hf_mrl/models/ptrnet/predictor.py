"""The one prediction function of PtrNetMD, for lattices and for raw tokens."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hf_mrl.errors import CheckpointError
from hf_mrl.lattices import Lattice, Path
from hf_mrl.lattices.analysers import open_analyser
from hf_mrl.models.predictions import (
    Analysis,
    GivenWords,
    Predictions,
    doubt_foreign,
    rank_alternatives,
)
from hf_mrl.models.ptrnet.candidates import LATTICE, NO_SOURCE, Query, source_of
from hf_mrl.models.ptrnet.choosing import Choice, choose, spell
from hf_mrl.models.ptrnet.processor import PtrNetProcessor, make_query, normalize_path
from hf_mrl.nn.ragged import BoundedCache
from hf_mrl.runtime.backend import Backend

_CACHED_ANALYSES = 20_000
OUTSIDE_LATTICE = "OutsideLattice=Yes"


class LatticeQuestion(NamedTuple):
    """A lattice, with the paths of each of its tokens listed."""

    lattice: Lattice
    queries: list[Query]


class PtrNetPredictor:
    """A token's score is the calibrated probability that its words' forms and tags are all right.

    `analyser` is "hspell" or the path of a lexicon, whose analyses of raw tokens join the treebank's.
    """

    def __init__(self, processor: PtrNetProcessor, backend: Backend, *, analyser: str | None = None) -> None:
        self.processor, self.backend = processor, backend
        self._source = source_of(analyser) if analyser else NO_SOURCE
        if analyser and self._source not in processor.label_maps:
            raise CheckpointError(
                f"{processor.about.get('name') or 'this model'} has not learned the labels of {analyser}; "
                f"train one that has with `hf-mrl train ptrnet --analyser {analyser}`"
            )
        self._analyser = open_analyser(analyser) if analyser else None
        self._analyses: BoundedCache[tuple[str, Path], Analysis] = BoundedCache(_CACHED_ANALYSES)

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
    ) -> Predictions:
        queries = self._queries(sentences)
        if words:
            forms = (tuple(self.processor.normalizer.normalize_all(each)) for each in words)
            queries = [[query._replace(forms=next(forms)) for query in each] for each in queries]
        choices = choose(queries, self.processor, self.backend, count=n_best or 1)
        found = self._predictions(list(chain.from_iterable(sentences)), choices, n_best)
        if words:
            found.analyses = [
                tuple(word._replace(form=form) for word, form in zip(*pair, strict=True))
                for pair in zip(found.analyses, words, strict=True)
            ]
        return doubt_foreign(found, sentences, self.processor.scripts, keep_words=bool(words))

    def ask(self, lattice: Lattice, gold: Sequence[Path] | None = None) -> LatticeQuestion:
        """A lattice made ready for `answer`. `gold` has a path for each token, which is added if missing."""
        normalizer = self.processor.normalizer
        pairs = zip(lattice.tokens, lattice.paths(), strict=True)
        queries = [make_query(token.text, LATTICE, paths, normalizer) for token, paths in pairs]
        if gold is not None:
            infused = (normalize_path(path, normalizer) for path in gold)
            queries = [query._replace(infused=path) for query, path in zip(queries, infused, strict=True)]
        return LatticeQuestion(lattice, queries)

    def answer(
        self, questions: Sequence[LatticeQuestion], *, closed: bool = False, n_best: int | None = None
    ) -> Predictions:
        """A path for each token. Unless `closed`, it may be a new one, which its words' MISC then says."""
        queries = [question.queries for question in questions]
        choices = choose(queries, self.processor, self.backend, closed=closed, count=n_best or 1)
        texts = [token.text for question in questions for token in question.lattice.tokens]
        found = self._predictions(texts, choices, n_best)
        marks = (OUTSIDE_LATTICE if ranked[0][0] >= entry.given else None for entry, ranked in choices)
        found.columns["misc"] = [mark for mark, path in zip(marks, found.analyses, strict=True) for _ in path]
        return found

    def _queries(self, sentences: Sequence[Sequence[str]]) -> list[list[Query]]:
        texts = list(dict.fromkeys(chain.from_iterable(sentences)))
        tokens = self.processor.normalizer.normalize_all(texts)
        found = self._analyser.analyse(tokens) if self._analyser else [[]] * len(tokens)
        query_of = {
            text: Query(token, self._source, frozenset(paths))
            for text, token, paths in zip(texts, tokens, found, strict=True)
        }
        return [[query_of[text] for text in sentence] for sentence in sentences]

    def _predictions(
        self, texts: Sequence[str], choices: Sequence[Choice], n_best: int | None
    ) -> Predictions:
        ranked = [
            [(self._spell(text, entry.paths[index]), score) for index, score in options]
            for text, (entry, options) in zip(texts, choices, strict=True)
        ]
        scores = self.processor.calibration.confidences(np.array([each[0][1] for each in ranked]))
        predictions = Predictions([each[0][0] for each in ranked], scores)
        if n_best:
            predictions.alternatives = [
                rank_alternatives(each[0][0], score, each[0][1], each, count=n_best)
                for each, score in zip(ranked, scores, strict=True)
            ]
        return predictions

    def _spell(self, text: str, path: Path) -> Analysis:
        key = text, path
        return self._analyses.get(key) or self._analyses.add(key, spell(text, path, self.processor))
