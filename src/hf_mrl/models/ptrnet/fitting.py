"""Learning from a treebank and what outside analysers say of it: a processor, then examples and batches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hf_mrl.documents import Sentence
from hf_mrl.lattices import Lattice, Path
from hf_mrl.lattices.analysers import Analyser
from hf_mrl.models.ptrnet.candidates import LATTICE, NO_SOURCE, Query
from hf_mrl.models.ptrnet.gold import token_path
from hf_mrl.models.ptrnet.label_map import LabelMap, learn_label_map
from hf_mrl.models.ptrnet.matching import closest, forms_and_tags, paper_matches
from hf_mrl.models.ptrnet.processor import CandidateEntry, PtrNetProcessor, make_query, normalize_path
from hf_mrl.models.ptrnet.treebank_analyser import AnalysedToken, TreebankAnalyser
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import lengths_of, starts_of
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.token_kinds import script_of

_MOST_STRINGS = 16_000

FOLDS = 10


class Reading(NamedTuple):
    """A training sentence as one source presents it. `place` is its index in the treebank."""

    place: int
    queries: list[Query]
    gold: list[Path]


def bare_reading(place: int, sentence: Sentence, normalizer: Normalizer) -> Reading:
    """The sentence with its outside paths withheld."""
    queries = [make_query(token.text, NO_SOURCE, (), normalizer) for token in sentence.tokens]
    return Reading(
        place, queries, [normalize_path(token_path(token), normalizer) for token in sentence.tokens]
    )


def lattice_readings(
    bare: Sequence[Reading], lattices: Iterable[Lattice], normalizer: Normalizer
) -> list[Reading]:
    known: dict[Query, Query] = {}  # Equal tokens share one copy of their paths.
    readings = []
    for reading, lattice in zip(bare, lattices, strict=True):
        pairs = zip(lattice.tokens, lattice.paths(), strict=True)
        queries = (make_query(token.text, LATTICE, paths, normalizer) for token, paths in pairs)
        readings.append(reading._replace(queries=[known.setdefault(query, query) for query in queries]))
    return readings


def analyser_readings(bare: Sequence[Reading], source: str, analyser: Analyser) -> list[Reading]:
    tokens = sorted({query.token for reading in bare for query in reading.queries})
    found = zip(tokens, analyser.analyse(tokens), strict=True)
    query_of = {token: Query(token, source, frozenset(paths)) for token, paths in found}
    return [each._replace(queries=[query_of[query.token] for query in each.queries]) for each in bare]


def analysed_tokens(readings: Iterable[Reading]) -> Iterator[AnalysedToken]:
    for _, queries, gold in readings:
        yield from zip([query.token for query in queries], gold, strict=True)


def foreign_tokens(
    augmented: Iterable[Reading], analyser: TreebankAnalyser
) -> Iterator[tuple[int, AnalysedToken]]:
    """The invented links, symbols, numbers and foreign names, which the analyser has to learn to propose."""
    for reading in augmented:
        for token, path in analysed_tokens([reading]):
            is_native = token.isalpha() and script_of(token[-1]) == analyser.script
            if not is_native and not analyser.seen(token):
                yield reading.place, (token, path)


def fit_processor(
    tokens: Sequence[AnalysedToken],
    readings: Mapping[str, Sequence[Reading]],
    splitter: Splitter,
    *,
    pointer: str,
    vector_words: Sequence[str] = (),
    gold: Mapping[str, int] | None = None,
) -> PtrNetProcessor:
    """Learn the treebank analyser, the label maps and the vocabularies.

    Args:
        tokens: the normalised tokens, each with its words.
        readings: the training sentences of each source of outside paths, for its label map.
        splitter: what cuts raw text into sentences and tokens.
        pointer: "open" or "paper".
        vector_words: the words that have pretrained vectors.
        gold: the counts of the treebank's own tokens, which show the model's scripts, if `tokens` has
            invented or inherited ones too.
    """
    analyser = TreebankAnalyser.fit(tokens, splitter.normalizer)
    return PtrNetProcessor(
        splitter,
        pointer=pointer,
        analyser=analyser,
        label_maps={source: _label_map(each) for source, each in readings.items()},
        characters=CharacterVocabulary.fit(
            ((*each, 1) for each in tokens),
            splitter.normalizer,
            most_strings=_MOST_STRINGS if pointer == "open" else 1,
            gold=gold,
        ),
        feature_names=analyser.feature_names,
        vector_words=vector_words,
    )


def _label_map(readings: Iterable[Reading]) -> LabelMap:
    pairs = chain.from_iterable(zip(each.queries, each.gold, strict=True) for each in readings)
    return learn_label_map((query.paths, gold) for query, gold in pairs)


@dataclass(frozen=True, eq=False, slots=True)
class PointerTarget:
    """A byte for each candidate: whether it is among the `best`, and whether it has their forms and `tags`.

    `is_covered` says whether those are the gold's. If not, the best are only the nearest.
    """

    entry: CandidateEntry
    best: bytes
    tags: bytes
    is_covered: bool


Example = list[PointerTarget]


def encode_examples(
    readings: Sequence[Reading], tokens: Sequence[tuple[int, AnalysedToken]], processor: PtrNetProcessor
) -> list[Example]:
    """`tokens` are what the treebank analyser learned from, each with the place of its sentence.

    A sentence gets its candidates from the other folds, or the model would learn that they are never wrong.
    Folds are runs of sentences, so that a document's names are as new to them as they will be in use.
    """
    size = max(reading.place for reading in readings) // FOLDS + 1
    examples: list[Example] = [[] for _ in readings]
    for fold in range(FOLDS):
        others = [each for place, each in tokens if place // size != fold]
        is_held_out = processor.pointer == "open" and others
        analyser = TreebankAnalyser.fit(others, processor.normalizer) if is_held_out else processor.analyser
        chosen = {index: each for index, each in enumerate(readings) if each.place // size == fold}
        pairs = {pair: None for _, *columns in chosen.values() for pair in zip(*columns, strict=True)}
        targets = dict(zip(pairs, _targets(list(pairs), processor, analyser), strict=True))
        for index, (_, queries, gold) in chosen.items():
            examples[index] = [targets[pair] for pair in zip(queries, gold, strict=True)]
    return examples


def _targets(
    pairs: Sequence[tuple[Query, Path]], processor: PtrNetProcessor, analyser: TreebankAnalyser
) -> Iterator[PointerTarget]:
    entries = processor.make_entries(list({query: None for query, _ in pairs}), analyser)
    for query, gold in pairs:
        entry = entries[query]
        if processor.pointer == "open":
            yield _target(entry, closest(entry.paths, gold), gold)
            continue
        # The paper trains on infused lattices.
        if not paper_matches(entry.paths[: entry.given], gold):
            [entry] = processor.make_entries([query._replace(infused=gold)], analyser).values()
        yield _target(entry, paper_matches(entry.paths, gold), gold)


def _target(entry: CandidateEntry, best: Sequence[int], gold: Path) -> PointerTarget:
    twins = memoryview(entry.twins).cast("i")
    wanted = {twins[index] for index in best}
    marks = bytes(index in best for index in range(len(twins)))
    is_covered = forms_and_tags(entry.paths[best[0]]) == forms_and_tags(gold)
    return PointerTarget(entry, marks, bytes(twin in wanted for twin in twins), is_covered)


class PtrNetCollator:
    """Lays examples end to end, as the keyword arguments of the model's `forward` in numpy."""

    def __init__(self, processor: PtrNetProcessor) -> None:
        self.processor = processor
        self._rarities = processor.characters.rarities(
            Counter(each for each, _ in processor.analyser.tokens())
        )

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        targets = list(chain.from_iterable(examples))
        batch = self.processor.pack([target.entry for target in targets], lengths_of(examples))
        if tokens := batch["lattice"].get("tokens"):
            tokens["rarities"] = self._rarities[tokens["strings"]]
        best = [target.best for target in targets]
        batch["gold"] = {
            "best": np.frombuffer(bytearray().join(best), bool),
            "tags": np.frombuffer(bytearray().join([target.tags for target in targets]), bool),
            "first": starts_of(lengths_of(best)) + [marks.index(1) for marks in best],
        }
        return batch
