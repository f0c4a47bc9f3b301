"""Learning a label map from tokens that have both an analyser's paths and gold words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hf_mrl.lattices.lattice import Morpheme, Path
from hf_mrl.models.ptrnet.label_map import (
    ALWAYS,
    SAME_FORM,
    SAME_LEMMA,
    Key,
    LabelMap,
    Targets,
    context_keys,
    merge_repeated_features,
)
from hf_mrl.models.ptrnet.matching import closest, in_order, likeness
from hf_mrl.text.token_kinds import is_private

# For each of `context_keys`, how often it must occur. Keys with a form count tokens; the rest, distinct ones.
_LEAST_COUNTS = (10, 10, 4, 1)
_KEYS_WITH_FORM = 2
_LEAST_SHARE = 0.15
_LEAST_LIKENESS = 0.45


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
        same_length = in_order(path for path in paths if len(path) == len(gold))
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
