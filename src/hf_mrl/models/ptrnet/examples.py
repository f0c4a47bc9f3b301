"""Training sentences as candidates with targets, and batches of them as a model's inputs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from hf_mrl.lattices import Path
from hf_mrl.models.ptrnet.candidates import Query
from hf_mrl.models.ptrnet.entries import Entry, EntryMaker, pack_batch
from hf_mrl.models.ptrnet.fitting import Reading
from hf_mrl.models.ptrnet.matching import closest, forms_and_tags, paper_matches
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.models.ptrnet.treebank_analyser import AnalysedToken, TreebankAnalyser
from hf_mrl.nn.ragged import lengths_of, starts_of

FOLDS = 10


@dataclass(frozen=True, eq=False, slots=True)
class Target:
    """A byte for each candidate: whether it is among the `best`, and whether it has their forms and `tags`.

    `is_covered` says whether those are the gold's. If not, the best are only the nearest.
    """

    entry: Entry
    best: bytes
    tags: bytes
    is_covered: bool


Example = list[Target]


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
        analyser = processor.analyser
        if processor.pointer == "open" and (
            others := [each for place, each in tokens if place // size != fold]
        ):
            analyser = TreebankAnalyser.fit(others, processor.normalizer)
        make_target = _target_maker(
            EntryMaker(analyser, processor.label_maps, processor.encoder), processor.pointer
        )
        for index, (place, queries, gold) in enumerate(readings):
            if place // size == fold:
                examples[index] = list(map(make_target, queries, gold))
    return examples


def _target_maker(maker: EntryMaker, pointer: str) -> Callable[[Query, Path], Target]:
    make_entry = cache(maker)

    @cache
    def make_target(query: Query, gold: Path) -> Target:
        entry = make_entry(query)
        if pointer == "open":
            return _target(entry, closest(entry.paths, gold), gold)
        # The paper trains on infused lattices.
        if not paper_matches(entry.paths[: entry.given], gold):
            entry = make_entry(query._replace(infused=gold))
        return _target(entry, paper_matches(entry.paths, gold), gold)

    return make_target


def _target(entry: Entry, best: Sequence[int], gold: Path) -> Target:
    twins = memoryview(entry.twins).cast("i")
    wanted = {twins[index] for index in best}
    marks = bytes(index in best for index in range(len(twins)))
    is_covered = forms_and_tags(entry.paths[best[0]]) == forms_and_tags(gold)
    return Target(entry, marks, bytes(twin in wanted for twin in twins), is_covered)


class PtrNetCollator:
    """Lays examples end to end, as the keyword arguments of the model's `forward` in numpy."""

    def __init__(self, processor: PtrNetProcessor) -> None:
        self.processor = processor
        self._rarities = processor.characters.rarities(
            Counter(each for each, _ in processor.analyser.tokens())
        )

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        targets = list(chain.from_iterable(examples))
        batch = pack_batch([target.entry for target in targets], lengths_of(examples), self.processor.encoder)
        if tokens := batch["lattice"].get("tokens"):
            tokens["rarities"] = self._rarities[tokens["strings"]]
        best = [target.best for target in targets]
        batch["gold"] = {
            "best": np.frombuffer(bytearray().join(best), bool),
            "tags": np.frombuffer(bytearray().join([target.tags for target in targets]), bool),
            "first": starts_of(lengths_of(best)) + [marks.index(1) for marks in best],
        }
        return batch
