"""The one prediction function of PtrNetMD, for lattices and for raw tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, repeat

import numpy as np

from hf_mrl.documents import Document, join_parts
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.formats.conllu_reader import document_parts
from hf_mrl.lattices import Lattice, Path
from hf_mrl.lattices.analysers import open_analyser
from hf_mrl.models.predictions import (
    Analysis,
    GivenWords,
    Placer,
    Predictions,
    doubt_foreign,
    rank_alternatives,
)
from hf_mrl.models.ptrnet.candidates import LATTICE, NO_SOURCE, Query, source_of
from hf_mrl.models.ptrnet.choosing import Choice, choose
from hf_mrl.models.ptrnet.processor import PtrNetProcessor, make_query, normalize_path
from hf_mrl.models.ptrnet.schemes import check_scheme
from hf_mrl.models.ptrnet.sentences import sentence_document
from hf_mrl.models.ptrnet.spelling import spell
from hf_mrl.nn.ragged import BoundedCache
from hf_mrl.runtime.backend import Backend

_CACHED_ANALYSES = 20_000
# A token with more paths than this takes the memory of several.
_PATHS_A_TOKEN = 32

# A lattice, and the gold paths to infuse into it, if any.
Infusion = tuple[Lattice, Sequence[Path] | None]
_Asked = tuple[Lattice, list[Query]]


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

    def disambiguate(
        self, lattices: Iterable[Lattice], *, closed: bool = False, n_best: int | None = None
    ) -> list[Document]:
        """The documents, each begun by `# newdoc`. `closed` keeps to the paths that a token was given."""
        given = [lattices] if isinstance(lattices, Lattice) else lattices
        results = self.stream(zip(given, repeat(None), strict=False), closed=closed, n_best=n_best)
        return list(join_parts(filter(None, document_parts(document for _, document in results))))

    def stream(
        self, lattices: Iterable[Infusion], *, closed: bool = False, n_best: int | None = None
    ) -> Iterator[tuple[Lattice, Document]]:
        """Each lattice with a document of its one sentence, holding only a block of them at a time."""
        if n_best is not None and n_best < 1:
            raise HfMrlError(f"n_best must be a whole number from 1 up, not {n_best!r}")
        numbers = count(1)
        asked = ((lattice, self._lattice_queries(lattice, gold)) for lattice, gold in lattices)
        for index, block in enumerate(_blocks(asked, self.backend.batch_tokens)):
            given, queries = zip(*block, strict=True)
            if not index:
                check_scheme(given, self.processor)
            choices = choose(queries, self.processor, self.backend, closed=closed, count=n_best or 1)
            texts = [token.text for lattice in given for token in lattice.tokens]
            place = Placer(self._predictions(texts, choices, n_best))
            outside = (ranked[0][0] >= entry.given for entry, ranked in choices)
            for lattice in given:
                yield lattice, sentence_document(lattice, next(numbers), place, outside)

    def _lattice_queries(self, lattice: Lattice, gold: Sequence[Path] | None) -> list[Query]:
        if not isinstance(lattice, Lattice) or not lattice.tokens:
            raise HfMrlError(f"expected lattices, as hf_mrl.read_lattices(path) gives, not {lattice!r:.40}")
        normalizer = self.processor.normalizer
        pairs = zip(lattice.tokens, lattice.paths(), strict=True)
        queries = [make_query(token.text, LATTICE, paths, normalizer) for token, paths in pairs]
        if gold is None:
            return queries
        infused = (normalize_path(path, normalizer) for path in gold)
        return [query._replace(infused=path) for query, path in zip(queries, infused, strict=True)]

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


def _blocks(sentences: Iterable[_Asked], tokens: int) -> Iterator[list[_Asked]]:
    """Runs of about `tokens` tokens. The sentences before a faulty one come out before its error."""
    block: list[_Asked] = []
    size = 0
    try:
        for lattice, queries in sentences:
            block.append((lattice, queries))
            size += sum(1 + len(query.paths) // _PATHS_A_TOKEN for query in queries)
            if size >= tokens:
                yield block
                block, size = [], 0
    except HfMrlError:
        if block:
            yield block
        raise
    if block:
        yield block
