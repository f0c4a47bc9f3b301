"""Guesses at the analyses of any token, from the way that a treebank's tokens begin and end."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from hf_mrl.lattices.lattice import Path
from hf_mrl.models.ptrnet.templates import Prefix, Rewrite, Template
from hf_mrl.nn.ragged import BoundedCache, distinct
from hf_mrl.text.normalizer import Normalizer

_LONGEST_ENDING = 7
_LONGEST_PREFIX = 6
_LONGEST_DROPPED_ENDING = 14
_LEAST_PREFIX_SHARE = 0.001
# The weight below which vaguer cues are not worth reading.
_LEAST_WEIGHT = 0.0005
_TEMPLATES_A_CUE = 12
_TEMPLATES_A_STEM = 5
# How much a body that the treebank has, or whose lemma it has, weighs against a body's spelling alone.
_BODY_WEIGHT = 6.0
_STEM_WEIGHT = 1.0
# A guess is worth this much less for each better one with the same words and tags.
_REPEAT_DISCOUNT = 0.35
_LEAST_QUICK_SCORE = 0.01
_CACHED_BLENDS = 8000

Ranked = list[tuple[int, float]]


class Attestation(NamedTuple):
    """One analysis of one token of the treebank. `prefix` and `template` are indices."""

    token: str
    prefix: int
    template: int
    frequency: int


class Guesser:
    """Scores each way of cutting off a prefix with each template that suits the body.

    Every entry counts once, however frequent it is, since unseen tokens resemble the rare ones.
    """

    def __init__(
        self,
        entries: Iterable[Attestation],
        prefixes: Sequence[Prefix],
        templates: Sequence[Template],
        normalizer: Normalizer,
    ) -> None:
        self._prefixes, self._templates, self._lower = prefixes, templates, normalizer.lower
        self._kinds = list(map(_kind, templates))
        # Templates that write the same words and tags share a number, which is quick to hash.
        self._spellings = distinct([(each.form, each.upos) for each in templates])[1].tolist()
        self._by_cue: dict[Hashable, list[int]] = defaultdict(list)
        self._by_body: dict[str, list[int]] = defaultdict(list)
        self._by_opening: dict[str, list[int]] = defaultdict(list)
        self._tags_after: Counter[tuple[int, Hashable]] = Counter()
        self._lemma_tags: dict[str, set[str | None]] = defaultdict(set)
        for entry in entries:
            self._count(entry)
        self._prefix_counts = Counter(self._by_opening[""])
        self._template_counts = Counter(index for indices in self._by_body.values() for index in indices)
        self._kind_counts: Counter[Hashable] = Counter()
        for (_, kind), count in self._tags_after.items():
            self._kind_counts[kind] += count
        self._by_rule = self._index_lemma_rules()
        self._prefixes_of: dict[str, list[int]] = defaultdict(list)
        for index in self._prefix_counts:
            self._prefixes_of[prefixes[index].letters].append(index)
        # Rankings are made on first use, which keeps loading quick.
        self._rankings: dict[Hashable, tuple[float, Ranked]] = {}
        self._shares: dict[tuple[str, int], Ranked] = {}
        self._blends: BoundedCache[Hashable, dict[int, float]] = BoundedCache(_CACHED_BLENDS)
        self._fits: dict[int, list[float]] = {}

    def guess(self, token: str, limit: int, *, quickly: bool = False) -> dict[Path, float]:
        """The likeliest analyses, best first, with shares that add up to at most 1.

        `quickly` neither searches for known lemmas nor weighs the unlikeliest guesses.
        """
        lowered = self._lower(token)
        scored: list[tuple[float, int, int]] = []
        least = _LEAST_QUICK_SCORE if quickly else 0.0
        for start in range(min(len(token), _LONGEST_PREFIX + 1)):
            if shares := self._prefix_shares(token[: start + 2], start):
                body_scores = self._score_body(token[start:], lowered[start:], quickly).items()
                for prefix, share in shares:
                    fits = self._fits.get(prefix) or self._fit(prefix)
                    scored += [
                        (total, prefix, each)
                        for each, score in body_scores
                        if (total := share * score * fits[each]) > least
                    ]
        scored.sort(key=itemgetter(0), reverse=True)
        return self._spell(token, lowered, scored[: 4 * limit], limit)

    def _count(self, entry: Attestation) -> None:
        body = entry.token[len(self._prefixes[entry.prefix].letters) :]
        lowered, template = self._lower(body), self._templates[entry.template]
        self._tags_after[entry.prefix, self._kinds[entry.template]] += 1
        for length in range(min(len(entry.token), _LONGEST_PREFIX) + 1):
            self._by_opening[entry.token[:length]].append(entry.prefix)
        if entry.template not in self._by_body[lowered]:
            self._by_body[lowered].append(entry.template)
            for cues in _cues(body, lowered):
                for cue in cues:
                    self._by_cue[cue].append(entry.template)
            if template.lemma and (lemma := template.lemma.apply(lowered if template.lowers_lemma else body)):
                self._lemma_tags[self._lower(lemma)].add(template.upos)

    def _index_lemma_rules(self) -> dict[tuple[str, str], list[tuple[Rewrite, dict[str | None, Ranked]]]]:
        """Each lemma rule, under the letters it needs, with its commonest templates for each tag."""
        of_rule: dict[Rewrite, dict[str | None, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, count in self._template_counts.items():
            template = self._templates[index]
            if template.lemma and "(.+)" in template.lemma.pattern:
                of_rule[template.lemma][template.upos] += [index] * count
        by_edges = defaultdict(list)
        for rule, by_tag in of_rule.items():
            # A rule with a short ending is tried on many tokens, so it has to earn its place.
            if sum(map(len, by_tag.values())) + len(rule.edges[1]) > 2:
                ranked = {tag: _rank(each, _TEMPLATES_A_STEM, unseen=2) for tag, each in by_tag.items()}
                by_edges[rule.edges].append((rule, ranked))
        return by_edges

    def _score_body(self, body: str, lowered: str, quickly: bool) -> dict[int, float]:
        endings, frames = (self._blend(cues) for cues in _cues(body, lowered))
        evidence = [(1.0, frames.items())]
        if seen := self._by_body.get(lowered):
            evidence.append((_BODY_WEIGHT / len(seen), dict.fromkeys(seen, 1.0).items()))
        return _add(endings.copy(), chain(evidence, () if quickly else self._stem_evidence(lowered)))

    def _blend(self, cues: Sequence[Hashable]) -> dict[int, float]:
        """The templates' scores under a chain of cues. Many bodies share the part of it that is known."""
        known = tuple(filter(self._by_cue.__contains__, cues))
        return self._blends.get(known) or self._blends.add(known, _add({}, self._weigh(known)))

    def _weigh(self, cues: Sequence[Hashable]) -> Iterator[tuple[float, Ranked]]:
        left = 0.5  # Witten-Bell: each cue takes its share and leaves the rest to the vaguer ones.
        for cue in cues:
            if left > _LEAST_WEIGHT:
                trust, ranked = self._rankings.get(cue) or self._rank_cue(cue)
                yield left * trust, ranked
                left *= 1 - trust

    def _stem_evidence(self, lowered: str) -> Iterator[tuple[float, Ranked]]:
        for start in range(max(1, len(lowered) - _LONGEST_DROPPED_ENDING), len(lowered) + 1):
            ending = lowered[start:]
            for edges in (("", ending), (lowered[0], ending)):
                for rule, by_tag in self._by_rule.get(edges, ()):
                    for tag in self._lemma_tags.get(rule.apply(lowered) or "", ()):
                        yield _STEM_WEIGHT, by_tag.get(tag, [])

    def _rank_cue(self, cue: Hashable) -> tuple[float, Ranked]:
        indices = self._by_cue[cue]
        trust = len(indices) / (len(indices) + 4 * len(set(indices)))
        ranked = _rank(indices, _TEMPLATES_A_CUE) if len(indices) > 1 else [(indices[0], 1.0)]
        ranking = self._rankings[cue] = (trust, ranked)
        return ranking

    def _prefix_shares(self, opening: str, length: int) -> Ranked:
        """The prefixes of `length` letters, and how often the tokens that open as this one does have each."""
        if not (prefixes := self._prefixes_of.get(opening[:length])):
            return []
        while opening not in self._by_opening:
            opening = opening[:-1]
        shares = self._share_out(opening, length, prefixes)
        return [(prefix, share) for prefix, share in shares if share > _LEAST_PREFIX_SHARE or not length]

    def _share_out(self, opening: str, length: int, prefixes: Sequence[int]) -> Ranked:
        """Each opening's counts are smoothed towards those of the one that is a letter shorter."""
        if (opening, length) not in self._shares:
            vaguer = dict(self._share_out(opening[:-1], length, prefixes) if len(opening) > length else ())
            counts, total = Counter(self._by_opening[opening]), len(self._by_opening[opening])
            shares = [(each, (counts[each] + 8 * vaguer.get(each, 0)) / (total + 8)) for each in prefixes]
            self._shares[opening, length] = shares
        return self._shares[opening, length]

    def _fit(self, prefix: int) -> list[float]:
        """How much likelier each template is after the prefix than anywhere."""
        total, own = self._prefix_counts.total(), self._prefix_counts[prefix]
        ratios = {
            kind: (self._tags_after[prefix, kind] + 1) / (own * count / total + 1)
            for kind, count in self._kind_counts.items()
        }
        fits = self._fits[prefix] = [ratios.get(kind, 1.0) for kind in self._kinds]
        return fits

    def _spell(
        self, token: str, lowered: str, scored: Sequence[tuple[float, int, int]], limit: int
    ) -> dict[Path, float]:
        """Favour variety, since the right words and tags matter more than the right features."""
        repeats: dict[Hashable, float] = {}
        varied = []
        for score, prefix, index in scored:
            key = prefix, self._spellings[index]
            repeats[key] = discount = repeats.get(key, 1.0) * _REPEAT_DISCOUNT
            varied.append((score * discount, score, prefix, index))
        total = sum(map(itemgetter(0), scored)) or 1.0
        guesses: dict[Path, float] = {}
        for _, score, prefix, index in sorted(varied, key=itemgetter(0), reverse=True):
            (letters, words), template = self._prefixes[prefix], self._templates[index]
            if rest := template.apply(token[len(letters) :], lowered[len(letters) :]):
                path = words + rest
                guesses[path] = guesses.get(path, 0.0) + score / total
                if len(guesses) == limit:
                    break
        return guesses


def _add(
    scores: dict[int, float], evidence: Iterable[tuple[float, Iterable[tuple[int, float]]]]
) -> dict[int, float]:
    for weight, shares in evidence:
        for index, share in shares:
            scores[index] = scores.get(index, 0.0) + weight * share
    return scores


def _cues(body: str, lowered: str) -> tuple[list[Hashable], list[Hashable]]:
    """Two chains of cues, most telling first: the endings, and the frames that root patterns leave."""
    shape = "a" if body.isalpha() else "9" if body[0].isdigit() else "'" if body[0].isalpha() else "."
    shape = shape.upper() + "^" if body[0] != lowered[0] else shape
    size = len(body)
    endings: list[Hashable] = [shape + lowered[size - n :] for n in range(min(size, _LONGEST_ENDING), -1, -1)]
    first, end = lowered[0], lowered[-2:]
    frames: list[Hashable] = [
        (shape, lowered[:2], end),
        (shape, size, first, end),
        (shape, size, first, end[-1]),
    ]
    return endings, [*frames, (shape, first)]


def _kind(template: Template) -> Hashable:
    """What a prefix cares about: an article suits neither a finite verb nor a possessed noun."""
    return template.upos, len(template.suffixes), template.feats.count("=")


def _rank(indices: Sequence[int], limit: int, *, unseen: int = 0) -> Ranked:
    return [
        (index, count / (len(indices) + unseen)) for index, count in Counter(indices).most_common()[:limit]
    ]
