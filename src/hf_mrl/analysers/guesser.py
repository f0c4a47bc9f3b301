"""Guesses at the analyses of any token, from the way that a treebank's tokens begin and end."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from hf_mrl.analysers.templates import Prefix, Rewrite, Template
from hf_mrl.lattices.lattice import Path
from hf_mrl.text.normalizer import Normalizer

_LONGEST_ENDING = 7
_LONGEST_PREFIX = 6
_LONGEST_DROPPED_ENDING = 14
_TEMPLATES_A_CUE = 14
_TEMPLATES_A_STEM = 5
# How much a body that the treebank has, or whose lemma it has, weighs against a body's spelling alone.
_BODY_WEIGHT = 6.0
_STEM_WEIGHT = 1.0
# A guess is worth this much less for each better one with the same words and tags.
_REPEAT_DISCOUNT = 0.35

Ranked = list[tuple[int, float]]


class Entry(NamedTuple):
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
        entries: Iterable[Entry],
        prefixes: Sequence[Prefix],
        templates: Sequence[Template],
        normalizer: Normalizer,
    ) -> None:
        self._prefixes, self._templates, self._lower = prefixes, templates, normalizer.lower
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
        self._openings: dict[str, Counter[int]] = {}
        self._fits: dict[int, list[float]] = {}

    def guess(self, token: str, limit: int) -> dict[Path, float]:
        """The likeliest analyses, best first, with shares that add up to at most 1."""
        lowered = self._lower(token)
        scored: list[tuple[float, int, int]] = []
        for start in range(min(len(token), _LONGEST_PREFIX + 1)):
            if indices := self._prefixes_of.get(token[:start]):
                body_scores = self._score_body(token[start:], lowered[start:]).items()
                for prefix in indices:
                    weight, fits = self._prefix_share(token, prefix), self._fit(prefix)
                    scored += [(weight * score * fits[each], prefix, each) for each, score in body_scores]
        scored.sort(reverse=True)
        return self._spell(token, lowered, scored[: 4 * limit], limit)

    def _count(self, entry: Entry) -> None:
        body = entry.token[len(self._prefixes[entry.prefix].letters) :]
        lowered, template = self._lower(body), self._templates[entry.template]
        self._tags_after[entry.prefix, _kind(template)] += 1
        for length in range(min(len(entry.token), _LONGEST_PREFIX) + 1):
            self._by_opening[entry.token[:length]].append(entry.prefix)
        if entry.template not in self._by_body[lowered]:
            self._by_body[lowered].append(entry.template)
            for chain in _cues(body, lowered):
                for cue in chain:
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
            if rule.edges[1] or sum(map(len, by_tag.values())) > 1:
                ranked = {tag: _rank(each, _TEMPLATES_A_STEM, unseen=2) for tag, each in by_tag.items()}
                by_edges[rule.edges].append((rule, ranked))
        return by_edges

    def _score_body(self, body: str, lowered: str) -> dict[int, float]:
        scores: dict[int, float] = {}
        for weight, ranked in self._evidence(body, lowered):
            for index, share in ranked:
                scores[index] = scores.get(index, 0.0) + weight * share
        return scores

    def _evidence(self, body: str, lowered: str) -> Iterator[tuple[float, Ranked]]:
        for chain in _cues(body, lowered):
            left = 0.5  # Witten-Bell: each cue takes its share and leaves the rest to the vaguer ones.
            for cue in chain:
                if cue in self._by_cue and left > 0.0002:
                    trust, ranked = self._rankings.get(cue) or self._rank_cue(cue)
                    yield left * trust, ranked
                    left *= 1 - trust
        if seen := self._by_body.get(lowered):
            yield _BODY_WEIGHT, [(index, 1 / len(seen)) for index in seen]
        for start in range(max(1, len(body) - _LONGEST_DROPPED_ENDING), len(body) + 1):
            ending = lowered[start:]
            for edges in (("", ending), (lowered[0], ending)):
                for rule, by_tag in self._by_rule.get(edges, ()):
                    for tag in self._lemma_tags.get(rule.apply(lowered) or "", ()):
                        yield _STEM_WEIGHT, by_tag.get(tag, [])

    def _rank_cue(self, cue: Hashable) -> tuple[float, Ranked]:
        indices = self._by_cue[cue]
        trust = len(indices) / (len(indices) + 4 * len(set(indices)))
        ranking = self._rankings[cue] = (trust, _rank(indices, _TEMPLATES_A_CUE))
        return ranking

    def _prefix_share(self, token: str, prefix: int) -> float:
        """How often tokens that open as this one does have the prefix."""
        length = len(self._prefixes[prefix].letters)
        share = 0.0
        for opening in (token[:length], token[: length + 1], token[: length + 2]):
            if indices := self._by_opening.get(opening):
                if opening not in self._openings:
                    self._openings[opening] = Counter(indices)
                share = (self._openings[opening][prefix] + 8 * share) / (len(indices) + 8)
        return share

    def _fit(self, prefix: int) -> list[float]:
        """How much likelier each template is after the prefix than anywhere."""
        if prefix not in self._fits:
            total, own = self._prefix_counts.total(), self._prefix_counts[prefix]
            ratios = {
                kind: (self._tags_after[prefix, kind] + 1) / (own * count / total + 1)
                for kind, count in self._kind_counts.items()
            }
            self._fits[prefix] = [ratios.get(_kind(template), 1.0) for template in self._templates]
        return self._fits[prefix]

    def _spell(
        self, token: str, lowered: str, scored: Sequence[tuple[float, int, int]], limit: int
    ) -> dict[Path, float]:
        """Favour variety, since the right words and tags matter more than the right features."""
        repeats: dict[Hashable, float] = {}
        varied = []
        for score, prefix, index in scored:
            template = self._templates[index]
            key = (prefix, template.form, template.upos)
            repeats[key] = discount = repeats.get(key, 1.0) * _REPEAT_DISCOUNT
            varied.append((score * discount, score, self._prefixes[prefix], template))
        total = sum(score for score, _, _ in scored) or 1.0
        guesses: dict[Path, float] = {}
        for _, score, (letters, words), template in sorted(varied, key=itemgetter(0), reverse=True):
            if rest := template.apply(token[len(letters) :], lowered[len(letters) :]):
                path = words + rest
                guesses[path] = guesses.get(path, 0.0) + score / total
                if len(guesses) == limit:
                    break
        return guesses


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
    return [(index, count / (len(indices) + unseen)) for index, count in Counter(indices).most_common(limit)]
