"""Learning a processor from a treebank and what outside analysers say of its tokens."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hf_mrl.documents import Sentence
from hf_mrl.lattices import Lattice, Path
from hf_mrl.lattices.analysers import Analyser
from hf_mrl.models.ptrnet.candidates import LATTICE, NO_SOURCE, Query
from hf_mrl.models.ptrnet.label_learning import learn_label_map
from hf_mrl.models.ptrnet.processor import PtrNetProcessor, make_query, normalize_path
from hf_mrl.models.ptrnet.sentences import token_path
from hf_mrl.models.ptrnet.treebank_analyser import AnalysedToken, TreebankAnalyser
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.token_kinds import script_of

_MOST_STRINGS = 16_000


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
) -> PtrNetProcessor:
    """`readings` has the training sentences of each source of outside paths, for its label map."""
    analyser = TreebankAnalyser.fit(tokens, splitter.normalizer)
    return PtrNetProcessor(
        splitter,
        pointer=pointer,
        analyser=analyser,
        label_maps={source: learn_label_map(_examples(each)) for source, each in readings.items()},
        characters=CharacterVocabulary.fit(
            ((*each, 1) for each in tokens),
            splitter.normalizer,
            most_strings=_MOST_STRINGS if pointer == "open" else 1,
        ),
        feature_names=analyser.feature_names,
        vector_words=vector_words,
    )


def _examples(readings: Iterable[Reading]) -> Iterator[tuple[frozenset[Path], Path]]:
    for _, queries, gold in readings:
        yield from zip([query.paths for query in queries], gold, strict=True)
