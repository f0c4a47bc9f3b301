"""The analyses that a model chooses among for one token: a lattice's, and the treebank analyser's."""

from collections.abc import Iterable
from typing import NamedTuple

from hf_mrl.lattices import Path
from hf_mrl.models.ptrnet.guesser import Request
from hf_mrl.models.ptrnet.label_map import LabelMap
from hf_mrl.models.ptrnet.matching import Tags, forms_and_tags, in_order
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.text.token_kinds import is_protected

LATTICE = "lattice"
NO_SOURCE = ""

_GUESSES_ALONE = 16
_GUESSES_BESIDE_A_LATTICE = 8
# A token that the treebank has this often gets a few guesses, and at the second count none.
_FAMILIAR, _WELL_KNOWN = 5, 50
_GUESSES_IF_FAMILIAR = 4
# The paper's pointer is not told how likely a guess is, so it gets only the best.
_GUESSES_IF_CLOSED = 3
# Beside a lattice, a guess with a smaller share is all but never chosen, so it only speaks for other paths.
_LEAST_SHARE_BESIDE_A_LATTICE = 0.02
# A lattice with more paths than this has guessed them itself, and their rarer translations are of no use.
_MOST_PATHS_TO_VARY = 10


class Query(NamedTuple):
    """A normalised token, and the paths that `source` gives it. A set, so that their order cannot matter.

    `infused` is a gold path to add, and `forms` are the words that the token is already known to have.
    """

    token: str
    source: str = NO_SOURCE
    paths: frozenset[Path] = frozenset()
    infused: Path | None = None
    forms: tuple[str, ...] | None = None

    @property
    def has_lattice(self) -> bool:
        return self.source == LATTICE and bool(self.paths or self.infused)


class Candidates(NamedTuple):
    """`paths` are in the treebank's scheme, and the first `given` of them translate the query's own.

    `tags` has each path's forms and tags, and `twins` the index of the first path that has the same. The
    dicts say what speaks for a path: its share of the label map's counts, and of the guesser's.
    """

    paths: list[Path]
    tags: list[Tags]
    twins: list[int]
    given: int
    translated: dict[Path, float]
    guessed: dict[Path, float]


def source_of(analyser: str) -> str:
    """The name under which a model knows the labels of `"hspell"`, or of a lexicon file."""
    return "hspell" if analyser == "hspell" else "lexicon"


def wanted_guesses(query: Query, analyser: TreebankAnalyser, *, closed: bool) -> Request:
    count = sum(analyser.seen(query.token).values())
    limit = _GUESSES_BESIDE_A_LATTICE if query.has_lattice else _GUESSES_ALONE
    if count >= _FAMILIAR:
        limit = _GUESSES_IF_FAMILIAR
    is_needless = count >= _WELL_KNOWN or (closed and (count or query.paths or query.infused))
    return Request(query.token, 0 if is_needless else limit, query.has_lattice)


def closed_candidates(
    query: Query, guessed: dict[Path, float], analyser: TreebankAnalyser, label_map: LabelMap
) -> Candidates:
    """The paper's lattice. Only a token without any path falls back on the treebank."""
    given = _given(set(map(label_map.translate, query.paths)), query, label_map)
    paths = given or in_order(
        analyser.seen(query.token) or _learned(query.token, guessed, analyser)[:_GUESSES_IF_CLOSED]
    )
    paths = _with_forms(paths, query, analyser)
    return Candidates(paths, *_twins(paths), len(given), {}, {})


def open_candidates(
    query: Query, guessed: dict[Path, float], analyser: TreebankAnalyser, label_map: LabelMap
) -> Candidates:
    """The given paths, their less usual translations, and the treebank analyser's."""
    translated: dict[Path, float] = {}
    usual: set[Path] = set()
    is_crowded = query.has_lattice and len(query.paths) > _MOST_PATHS_TO_VARY
    for path in query.paths:
        variants = label_map.variants(path, only_usual=is_crowded)
        usual.add(variants[0][0])
        for variant, share in variants:
            if translated.setdefault(variant, share) < share:
                translated[variant] = share
    given = _given(usual, query, label_map)
    others = () if is_crowded else in_order(translated.keys() - usual)
    least = _LEAST_SHARE_BESIDE_A_LATTICE * query.has_lattice
    learned = _learned(query.token, [path for path, share in guessed.items() if share >= least], analyser)
    paths = list(dict.fromkeys([*given, *others, *learned]))
    paths = _with_forms(paths, query, analyser)
    return Candidates(paths, *_twins(paths), len(given), translated, guessed)


def _twins(paths: list[Path]) -> tuple[list[Tags], list[int]]:
    tags = list(map(forms_and_tags, paths))
    firsts: dict[Tags, int] = {}
    return tags, list(map(firsts.setdefault, tags, range(len(tags))))


def _learned(token: str, guesses: Iterable[Path], analyser: TreebankAnalyser) -> list[Path]:
    paths = [*analyser.seen(token), *guesses]
    if is_protected(token):
        whole = [(word._replace(lemma=token),) for word, *rest in paths if not rest]
        return list(dict.fromkeys(whole)) or analyser.label(token, [token])
    return paths


def _with_forms(paths: list[Path], query: Query, analyser: TreebankAnalyser) -> list[Path]:
    if query.forms is None:
        return paths
    fitting = [path for path in paths if forms_and_tags(path)[::2] == query.forms]
    return fitting or analyser.label(query.token, query.forms)


def _given(translated: set[Path], query: Query, label_map: LabelMap) -> list[Path]:
    """The gold path is infused only if no path has its forms and tags, and then looks like any other."""
    if query.infused and forms_and_tags(query.infused) not in map(forms_and_tags, translated):
        return in_order([*translated, label_map.disguise(query.infused)])
    return in_order(translated)
