"""Comparing an analyser's paths with the treebank's words."""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from hf_mrl.lattices.lattice import Morpheme, Path

# Each word's form and then its tag, in one flat tuple, which is quick to hash.
Tags = tuple[Any, ...]

_PAPER_CRITERIA: tuple[Callable[[Morpheme], Hashable], ...] = (
    attrgetter("form", "lemma", "upos"),
    attrgetter("lemma", "upos"),
    attrgetter("form", "upos"),
)


def forms_and_tags(path: Path) -> Tags:
    tags: Tags = ()
    for word in path:
        tags += word[:3:2]
    return tags


def in_order(paths: Collection[Path]) -> list[Path]:
    """An order that depends on the paths alone, so that neither the file nor infusion shows in it."""
    try:
        return sorted(paths)
    except TypeError:  # An empty field met a full one, which is rare. The order is the same.
        return sorted(paths, key=lambda path: [value or "" for word in path for value in word])


@lru_cache(maxsize=8192)
def feature_set(feats: str) -> frozenset[str]:
    """Features however they are spelt: `A=x,y` and `A=x|A=y` are the same two."""
    pairs = (item.partition("=") for item in feats.split("|") if item)
    return frozenset(f"{name}={value}" for name, _, values in pairs for value in values.split(","))


def feature_overlap(first: str, second: str) -> float:
    if first == second:
        return 1.0
    ours, theirs = feature_set(first), feature_set(second)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def likeness(path: Path, gold: Path) -> float:
    """Forms count most, then tags, then lemmas and features. It is 1 for the gold path itself."""
    total = 0.0
    for word in path:
        for other in gold:
            if word.form.strip("_") == other.form.strip("_") or (word.lemma and word.lemma == other.lemma):
                total += 5 + 5 * (word.form == other.form) + 4 * (word.upos == other.upos)
                total += (word.lemma == other.lemma) + 0.2 * (word.xpos == other.xpos)
                total += 1.8 * feature_overlap(word.feats, other.feats)
                break
    return total / (17 * max(len(path), len(gold)))


def closest(paths: Sequence[Path], gold: Path) -> list[int]:
    """The indices of the paths that are most like the gold one."""
    wanted = forms_and_tags(gold)
    indices = [index for index, path in enumerate(paths) if forms_and_tags(path) == wanted]
    scores = {index: likeness(paths[index], gold) for index in indices or range(len(paths))}
    best = max(scores.values(), default=0.0)
    return [index for index, score in scores.items() if score == best]


def paper_matches(paths: Sequence[Path], gold: Path) -> list[int]:
    """The paper's gold paths: those that agree on form, lemma and tag, or else on the tag and one more."""
    for criterion in _PAPER_CRITERIA:
        wanted = list(map(criterion, gold))
        if indices := [index for index, path in enumerate(paths) if list(map(criterion, path)) == wanted]:
            return [indices[each] for each in closest([paths[index] for index in indices], gold)]
    return []
