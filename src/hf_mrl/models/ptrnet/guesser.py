"""Guesses at the analyses of any token, from the way that a treebank's tokens begin and end."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hf_mrl.lattices.lattice import Path
from hf_mrl.models.ptrnet.cues import CueTable, group
from hf_mrl.models.ptrnet.templates import Prefix, Rewrite, Template
from hf_mrl.nn.ragged import Array, distinct, owners_of, positions, ranges, regroup, starts_of
from hf_mrl.text.normalizer import Normalizer

_LONGEST_PREFIX = 6
_LONGEST_DROPPED_ENDING = 14
_LEAST_PREFIX_SHARE = 0.001
_TEMPLATES_A_STEM = 5
# How much a body that the treebank has, or whose lemma it has, weighs against a body's spelling alone.
_BODY_WEIGHT = 6.0
_STEM_WEIGHT = 1.0
# A guess is worth this much less for each better one with the same words and tags.
_REPEAT_DISCOUNT = 0.35
_LEAST_QUICK_SCORE = 0.01

Ranked = list[tuple[int, float]]


class Attestation(NamedTuple):
    """One analysis of one token of the treebank. `prefix` and `template` are indices."""

    token: str
    prefix: int
    template: int
    frequency: int


class Request(NamedTuple):
    """For up to `limit` guesses. `quickly` neither searches for known lemmas nor weighs the unlikeliest."""

    token: str
    limit: int
    quickly: bool = False


class Guesser:
    """Scores each way of cutting off a prefix with each template that suits the rest of the token, its body.

    Every entry counts once, however frequent it is, since unseen tokens resemble the rare ones. `bodies` are
    the entries' distinct bodies with their templates, and `hosts` the keys of `TreebankAnalyser.host_counts`.
    """

    def __init__(
        self,
        entries: Sequence[Attestation],
        bodies: Iterable[tuple[str, int]],
        prefixes: Sequence[Prefix],
        templates: Sequence[Template],
        hosts: Container[Hashable],
        normalizer: Normalizer,
    ) -> None:
        self._hosts = hosts
        self._prefixes, self._templates, self._lower = prefixes, templates, normalizer.lower
        # Templates that write the same words and tags share a number.
        self._spellings = distinct([(each.form, each.upos) for each in templates])[1]
        self._by_body: dict[str, list[int]] = {}
        attested = []
        for body, template in bodies:
            lowered = self._lower(body)
            if template not in (known := self._by_body.setdefault(lowered, [])):
                known.append(template)
                attested.append((body, lowered, template))
        written, lowered_bodies, indices = zip(*attested, strict=True)
        self._cues = CueTable(written, lowered_bodies, np.array(indices))
        self._prefixes_of: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(prefixes):
            self._prefixes_of[each.letters].append(index)
        ordered = sorted(entries, key=itemgetter(0))
        self._tokens, self._token_prefixes, token_templates, _ = zip(*ordered, strict=True)
        self._shares: dict[tuple[str, int], Ranked] = {}
        # What a prefix cares about: an article suits neither a finite verb nor a possessed noun.
        kinds, self._kinds = distinct([(t.upos, len(t.suffixes), t.feats.count("=")) for t in templates])
        counts = np.zeros((len(prefixes), len(kinds)))
        np.add.at(counts, (self._token_prefixes, self._kinds.take(token_templates)), 1)
        # How much likelier each kind of template is after each prefix than anywhere.
        self._fits = (counts + 1) / (np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(entries) + 1)

    def guess(self, requests: Sequence[Request]) -> list[dict[Path, float]]:
        """Each token's likeliest analyses, best first, with shares that add up to at most 1."""
        owners, prefixes, templates, scores = self._score(requests)
        counts = np.bincount(owners, minlength=len(requests))
        limits = 4 * np.array([each.limit for each in requests])
        kept = positions(counts)["before"] < limits[owners]
        owners, prefixes, templates, scores = owners[kept], prefixes[kept], templates[kept], scores[kept]
        # Favour variety, since the right words and tags matter more than the right features.
        words = (owners * len(self._prefixes) + prefixes) * len(self._templates) + self._spellings[templates]
        repeats = np.empty_like(words)
        repeats[words.argsort(stable=True)] = positions(np.unique(words, return_counts=True)[1])["before"]
        order = np.lexsort((-scores * _REPEAT_DISCOUNT**repeats, owners))
        columns = (prefixes, templates, scores / np.bincount(owners, scores)[owners])
        ranked = [regroup(each[order].tolist(), counts.clip(max=limits)) for each in columns]
        return list(map(self._spell, requests, map(zip, *ranked)))

    def _score(self, requests: Sequence[Request]) -> tuple[Array, Array, Array, Array]:
        """The request, prefix, template and score of every guess. Each request's best comes first."""
        bodies: list[tuple[str, str, bool]] = []
        cuts: list[tuple[int, int, int, float]] = []
        for owner, (token, _, quickly) in enumerate(requests):
            lowered = self._lower(token)
            for start in range(min(len(token), _LONGEST_PREFIX + 1)):
                if start and token[:start] not in self._prefixes_of:
                    continue
                shares = self._share_out(token[: min(start + 2, _LONGEST_PREFIX)], start)
                likely = [each for each in shares if each[1] > _LEAST_PREFIX_SHARE or not start]
                if likely or not start:
                    cuts += [(owner, len(bodies), *each) for each in likely]
                    bodies.append((token[start:], lowered[start:], quickly))
        sizes, templates, scores = self._score_bodies(bodies)
        table = np.array(cuts).reshape(-1, 4)
        owners, body_of, prefixes = table[:, :3].T.astype(np.int64)
        rows, cut = ranges(starts_of(sizes)[body_of], sizes[body_of]), owners_of(sizes[body_of])
        scores = table[cut, 3] * scores[rows] * self._fits[prefixes[cut], self._kinds[templates][rows]]
        least = _LEAST_QUICK_SCORE * np.array([each.quickly for each in requests])
        [kept] = (scores > least[owners][cut]).nonzero()
        kept = kept[np.lexsort((-scores[kept], owners[cut[kept]]))]
        return owners[cut[kept]], prefixes[cut[kept]], templates[rows[kept]], scores[kept]

    def _score_bodies(self, bodies: Sequence[tuple[str, str, bool]]) -> tuple[Array, Array, Array]:
        """How many templates each body has, and then those and their scores, end to end."""
        known: list[tuple[int, int, float]] = []
        for owner, (_, lowered, quickly) in enumerate(bodies):
            if seen := self._by_body.get(lowered):
                known += [(owner, template, _BODY_WEIGHT / len(seen)) for template in seen]
            if not quickly:
                known += [(owner, each, _STEM_WEIGHT * share) for each, share in self._stem_votes(lowered)]
        votes = self._cues.votes([each[0] for each in bodies], [each[1] for each in bodies])
        owners, templates, weights = map(np.append, votes, np.array(known).reshape(-1, 3).T)
        width = len(self._templates)
        keys = (owners * width + templates).astype(np.int64)
        pairs, firsts, pair_of, _ = group(keys)
        # The more telling cue's template comes first, which settles ties.
        order = (pairs // width * len(keys) + firsts).argsort()
        sizes = np.bincount(pairs // width, minlength=len(bodies))
        return sizes, pairs[order] % width, np.bincount(pair_of, weights)[order]

    def _stem_votes(self, lowered: str) -> Iterator[tuple[int, float]]:
        """The templates that would give the body a lemma which the treebank has, with that lemma's tag."""
        for start in range(max(1, len(lowered) - _LONGEST_DROPPED_ENDING), len(lowered) + 1):
            ending = lowered[start:]
            for edges in (("", ending), (lowered[0], ending)):
                for rule, by_tag in self._lemma_rules.get(edges, ()):
                    if (lemma := rule.apply(lowered)) and (lemma,) in self._hosts:
                        for tag, ranked in by_tag.items():
                            yield from ranked if (lemma, tag, None) in self._hosts else ()

    @cached_property
    def _lemma_rules(self) -> dict[tuple[str, str], list[tuple[Rewrite, dict[str | None, Ranked]]]]:
        """Each lemma rule, under the letters it needs, with its commonest templates for each tag."""
        of_rule: dict[Rewrite, dict[str | None, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
        for index, count in Counter(each for known in self._by_body.values() for each in known).items():
            template = self._templates[index]
            if template.lemma and "(.+)" in template.lemma.pattern:
                of_rule[template.lemma][template.upos][index] = count
        by_edges = defaultdict(list)
        for rule, by_tag in of_rule.items():
            # A rule with a short ending is tried on many tokens, so it has to earn its place.
            if sum(map(Counter.total, by_tag.values())) + len((edges := rule.edges)[1]) > 2:
                by_edges[edges].append((rule, {tag: _rank(counts) for tag, counts in by_tag.items()}))
        return by_edges

    def _share_out(self, opening: str, length: int) -> Ranked:
        """The prefixes of `length` letters, and how often the tokens that have this opening have each.

        The counts are smoothed towards those of the opening that is a letter shorter.
        """
        if shares := self._shares.get((opening, length)):
            return shares
        vaguer = self._share_out(opening[:-1], length) if len(opening) > length else []
        first = bisect_left(self._tokens, opening)
        found = self._token_prefixes[first : bisect_right(self._tokens, opening + "\U0010ffff", first)]
        if not found:
            return vaguer
        shares = self._shares[opening, length] = [
            (prefix, (found.count(prefix) + 8 * share) / (len(found) + 8))
            for prefix, share in vaguer or [(each, 0.0) for each in self._prefixes_of.get(opening, ())]
        ]
        return shares

    def _spell(self, request: Request, ranked: Iterable[tuple[int, int, float]]) -> dict[Path, float]:
        token, lowered = request.token, self._lower(request.token)
        guesses: dict[Path, float] = {}
        for prefix, template, share in ranked:
            letters, words = self._prefixes[prefix]
            if rest := self._templates[template].apply(token[len(letters) :], lowered[len(letters) :]):
                path = words + rest
                guesses[path] = guesses.get(path, 0.0) + share
                if len(guesses) == request.limit:
                    break
        return guesses


def _rank(counts: Counter[int]) -> Ranked:
    return [(index, count / (counts.total() + 2)) for index, count in counts.most_common(_TEMPLATES_A_STEM)]
