"""How an analyser's labels and spellings translate into a treebank's, and how that is learned."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from hf_mrl.lattices.lattice import Morpheme, Path, make_morpheme
from hf_mrl.models.ptrnet.matching import closest, feature_overlap, in_order, likeness
from hf_mrl.models.ptrnet.treebank_analyser import plain
from hf_mrl.nn.ragged import BoundedCache
from hf_mrl.text.token_kinds import is_private

# In a target, these stand for the analyser's own form and lemma.
SAME_FORM, SAME_LEMMA = "\tform", "\tlemma"
# The cue that every word has, beside its features.
ALWAYS = ""
_NO_WORD = Morpheme("")

Key = tuple[str | bool | None, ...]
Targets = list[tuple[Morpheme, float]]

# For each of `context_keys`, how often it must occur. Keys with a form count tokens; the rest, distinct ones.
_LEAST_COUNTS = (10, 10, 4, 1)
_KEYS_WITH_FORM = 2
_LEAST_SHARE = 0.15
_LEAST_LIKENESS = 0.45
_CACHED_TARGETS = 20_000


def context_keys(path: Path, index: int) -> tuple[Key, ...]:
    """Keys for a word, most specific first. The first two name its form, and the rest only its labels."""
    (form, _, upos, xpos, feats), goes_on = path[index], index + 1 < len(path)
    before = path[index - 1] if index else _NO_WORD
    return (
        (before.form, form, upos, feats, goes_on),
        (form, upos, feats, goes_on),
        (before.upos, upos, xpos, feats, goes_on),
        (upos, xpos, feats),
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
        return self.variants(path, only_usual=True)[0][0]

    def variants(self, path: Path, *, only_usual: bool = False) -> list[tuple[Path, float]]:
        """The translation, then those that give one word a less usual target, each with its share."""
        best, least, unusual = [], 1.0, []
        before, last, known, named = _NO_WORD, len(path) - 1, self._known, self._named_forms
        for index, word in enumerate(path):
            # All that `targets` goes by. Few forms have keys of their own, so most words share an answer.
            key = word[0] in named and (before[0], word[0]), before[2], index < last, word[2:]
            targets = known.get(key) or known.add(key, self.targets(path, index))
            target, share = targets[0]
            best.append(_fill(target, word))
            if share < least:
                least = share
            if not only_usual and len(targets) > 1:
                unusual += [(index, _fill(target, word), share) for target, share in targets[1:]]
            before = word
        usual = tuple(best)
        found = [(path if usual == path else usual, least)]
        for index, word, share in unusual:
            found.append(((*best[:index], word, *best[index + 1 :]), share))
        return found

    def targets(self, path: Path, index: int) -> Targets:
        for key in context_keys(path, index):
            if targets := self.table.get(key):
                return targets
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
    def _known(self) -> BoundedCache[Hashable, Targets]:
        return BoundedCache(_CACHED_TARGETS)

    @cached_property
    def _named_forms(self) -> set[Hashable]:
        """Those that a key may name. It does no harm that some tags are among them."""
        return {part for key in self.table for part in key[:2]}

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
    filled = form, lemma, upos, xpos, feats
    return word if filled == word else make_morpheme(filled)


class _Pair(NamedTuple):
    """A word of an analyser's path, and the gold word in its place."""

    path: Path
    position: int
    gold: Morpheme
    frequency: int


def learn_label_map(examples: Iterable[tuple[frozenset[Path], Path]]) -> LabelMap:
    """Pair each gold path with the nearest of its token's paths, and count what their words become.

    The second round compares translated paths, and so knows that `CONJ` is nearer `CCONJ` than `ADV` is.
    """
    counts = Counter(examples)
    label_map = LabelMap()
    for _ in range(2):
        label_map = _count(_pairs(counts, label_map))
    return label_map


def _pairs(counts: Mapping[tuple[frozenset[Path], Path], int], label_map: LabelMap) -> list[_Pair]:
    pairs = []
    for (paths, gold), frequency in counts.items():
        same_length = in_order([path for path in paths if len(path) == len(gold)])
        translated = [label_map.translate(path) for path in same_length]
        if any(is_private(f"{w.form}\t{w.lemma}") for path in (gold, *same_length) for w in path):
            continue
        for index in closest(translated, gold):
            if likeness(translated[index], gold) >= _LEAST_LIKENESS:
                pairs += [_Pair(same_length[index], *placed, frequency) for placed in enumerate(gold)]
    return pairs


def _count(pairs: Sequence[_Pair]) -> LabelMap:
    """Fill the table from its vaguest keys up. A more specific key is kept only if it changes the result."""
    label_map = LabelMap({}, *_count_features(pairs))
    keys = [context_keys(pair.path, pair.position) for pair in pairs]
    for level in reversed(range(len(_LEAST_COUNTS))):
        has_form = level < _KEYS_WITH_FORM
        counts: dict[Key, Counter[Morpheme]] = defaultdict(Counter)
        example: dict[Key, _Pair] = {}
        for pair, pair_keys in zip(pairs, keys, strict=True):
            counts[pair_keys[level]][_target(pair, has_form=has_form)] += pair.frequency if has_form else 1
            example[pair_keys[level]] = pair
        for key, seen in counts.items():
            if seen.total() >= _LEAST_COUNTS[level]:
                targets, so_far = _rank(seen), label_map.targets(*example[key][:2])
                if level == len(_LEAST_COUNTS) - 1:
                    label_map.table[key] = _with_prior(seen, so_far[0][0])
                elif targets[0][0] != so_far[0][0]:
                    label_map.table[key] = targets
    return label_map


def _target(pair: _Pair, *, has_form: bool) -> Morpheme:
    word, gold = pair.path[pair.position], pair.gold
    lemma = gold.lemma if has_form or gold.lemma is None else SAME_LEMMA
    if gold.lemma == word.lemma:
        lemma = SAME_LEMMA
    elif gold.lemma == gold.form:
        lemma = SAME_FORM
    return gold._replace(form=gold.form if has_form and gold.form != word.form else SAME_FORM, lemma=lemma)


def _rank(seen: Counter[Morpheme]) -> Targets:
    shares = [(target, round(count / seen.total(), 2)) for target, count in seen.most_common(3)]
    return shares[:1] + [(target, share) for target, share in shares[1:] if share >= _LEAST_SHARE]


def _with_prior(seen: Counter[Morpheme], by_features: Morpheme) -> Targets:
    """One odd pairing does not outvote what the features say."""
    [(commonest, _)] = seen.most_common(1)
    return _rank(Counter({by_features._replace(lemma=commonest.lemma): 1}) + seen)


def _count_features(
    pairs: Sequence[_Pair],
) -> tuple[dict[str, tuple[str | None, str | None]], dict[str, dict[str, dict[str, float]]]]:
    labels = Counter((pair.path[pair.position][2:], pair.gold[2:]) for pair in pairs)
    tag_counts: dict[str, Counter[tuple[str | None, str | None]]] = defaultdict(Counter)
    for ((tag, _, _), (upos, xpos, _)), count in labels.items():
        tag_counts[tag or ""][upos, xpos] += count
    tags = {tag: counts.most_common(1)[0][0] for tag, counts in tag_counts.items()}
    together: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for ((tag, _, feats), (upos, _, gold_feats)), count in labels.items():
        if tags[tag or ""][0] == upos:
            for cue in (ALWAYS, *merge_repeated_features(feats)):
                together[tag or "", cue].update(dict.fromkeys([ALWAYS, *gold_feats.split("|")], count))
    features: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for (tag, cue), counts in together.items():
        shares = {
            feature: round(count / (counts[ALWAYS] + 1), 2) for feature, count in counts.items() if feature
        }
        features[tag][cue] = {feature: share for feature, share in shares.items() if share > 0.6}
    return tags, dict(features)
