"""How an analyser's labels and spellings translate into a treebank's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from hf_mrl.lattices import Morpheme, Path
from hf_mrl.models.ptrnet.matching import feature_overlap
from hf_mrl.models.ptrnet.treebank_analyser import plain

# In a target, these stand for the analyser's own form and lemma.
SAME_FORM, SAME_LEMMA = "\tform", "\tlemma"
# The cue that every word has, beside its features.
ALWAYS = ""
_NO_WORD = Morpheme("")

Key = tuple[str | bool | None, ...]
Targets = list[tuple[Morpheme, float]]


def context_keys(path: Path, index: int) -> tuple[Key, ...]:
    """Keys for a word, most specific first. The first two name its form, and the rest only its labels."""
    word, goes_on = path[index], index + 1 < len(path)
    before = path[index - 1] if index else _NO_WORD
    return (
        (before.form, word.form, word.upos, word.feats, goes_on),
        (word.form, word.upos, word.feats, goes_on),
        (before.upos, word.upos, word.xpos, word.feats, goes_on),
        (word.upos, word.xpos, word.feats),
    )


def merge_repeated_features(feats: str) -> list[str]:
    """`Gender=Fem|Gender=Masc` is the one feature `Gender=Fem,Masc`."""
    values: dict[str, list[str]] = {}
    for item in filter(None, feats.split("|")):
        name, _, value = item.partition("=")
        values.setdefault(name, []).append(value)
    return [f"{name}={','.join(sorted(each))}" for name, each in values.items()]


@dataclass
class LabelMap:
    """Targets by `context_keys`, likeliest first. Labels never seen together go feature by feature.

    `tags` gives each of the analyser's tags its usual tag and fine tag. `features` gives, for a tag and one
    of the analyser's features, how often the treebank then has each of its own. An empty map changes nothing.
    """

    table: dict[Key, Targets] = field(default_factory=dict)
    tags: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    features: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)

    def translate(self, path: Path) -> Path:
        return tuple([_fill(self.targets(path, index)[0][0], word) for index, word in enumerate(path)])

    def variants(self, path: Path) -> list[tuple[Path, float]]:
        """The translation, then those that give one word a less usual target, each with its share."""
        best, least, unusual = [], 1.0, []
        for index, word in enumerate(path):
            targets = self.targets(path, index)
            best.append(_fill(targets[0][0], word))
            least = min(least, targets[0][1])
            for target, share in targets[1:]:
                unusual.append((index, _fill(target, word), share))
        found = [(tuple(best), least)]
        for index, word, share in unusual:
            found.append(((*best[:index], word, *best[index + 1 :]), share))
        return found

    def targets(self, path: Path, index: int) -> Targets:
        for key in context_keys(path, index):
            if key in self.table:
                return self.table[key]
        return [(self._by_features(path[index]), 0.5)]

    def disguise(self, gold: Path) -> Path:
        """Gold words with features that translated paths have too, so that nothing marks an infused one."""
        return tuple(map(self._disguise, gold))

    def to_dict(self) -> dict[str, Any]:
        return {"table": plain(list(self.table.items())), "tags": self.tags, "features": self.features}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        table = {
            tuple(key): [(Morpheme(*target), share) for target, share in targets]
            for key, targets in fields["table"]
        }
        return cls(
            table, {tag: (upos, xpos) for tag, (upos, xpos) in fields["tags"].items()}, fields["features"]
        )

    def _by_features(self, word: Morpheme) -> Morpheme:
        upos, xpos = self.tags.get(word.upos or "", (word.upos, word.xpos))
        known = self.features.get(word.upos or "")
        if known is None:
            return Morpheme(SAME_FORM, SAME_LEMMA, upos, xpos, word.feats)
        chosen: dict[str, tuple[float, str]] = {}
        for cue in (ALWAYS, *merge_repeated_features(word.feats)):
            for feature, share in known.get(cue, {}).items():
                name = feature.partition("=")[0]
                chosen[name] = max(chosen.get(name, (0.0, "")), (share, feature))
        feats = "|".join(chosen[name][1] for name in sorted(chosen, key=str.lower))
        return Morpheme(SAME_FORM, SAME_LEMMA, upos, xpos, feats)

    def _disguise(self, word: Morpheme) -> Morpheme:
        usual = self._usual_labels.get(word.upos)
        if not usual:
            return word
        nearest = max(usual, key=lambda target: feature_overlap(target.feats, word.feats))
        return word._replace(xpos=nearest.xpos, feats=nearest.feats)

    @cached_property
    def _usual_labels(self) -> Mapping[str | None, Sequence[Morpheme]]:
        by_tag: dict[str | None, set[Morpheme]] = defaultdict(set)
        for (target, _), *_ in self.table.values():
            by_tag[target.upos].add(target._replace(form="", lemma=None))
        return {tag: sorted(targets, key=repr) for tag, targets in by_tag.items()}


def _fill(target: Morpheme, word: Morpheme) -> Morpheme:
    form, lemma, upos, xpos, feats = target
    form = word.form if form == SAME_FORM else form
    lemma = word.lemma if lemma == SAME_LEMMA else form if lemma == SAME_FORM else lemma
    return Morpheme(form, lemma, upos, xpos, feats)
