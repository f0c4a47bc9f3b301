"""Edits: one label a character, which together rewrite a token as its words, or a word as its lemma."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hf_mrl.nn.ragged import MISSING, Array, regroup, starts_of
from hf_mrl.text.alignment import word_spans
from hf_mrl.text.token_kinds import is_private

BOUNDARY = "\t"
ANY_LETTER = "any"
# A word may open its token, close it, or do both or neither.
PLACES = 4


class Edit(NamedTuple):
    """Write `before`, then the character unless it `drops`, then `after`. `BOUNDARY` ends a word.

    `drops` names the letter that the edit applies to, or is `ANY_LETTER`. A lemma's first edit may set
    the `case` of the whole lemma to "lower" or "title".
    """

    before: str = ""
    drops: str = ""
    after: str = ""
    case: str = ""


COPY = Edit()


class WordPlan(NamedTuple):
    """A word's span in its token, and its spelling: inserted text, and indices of copied characters."""

    start: int
    end: int
    parts: tuple[str | int, ...]

    @property
    def inserted(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    def spell(self, letters: Sequence[str]) -> str:
        return "".join([letters[part] if isinstance(part, int) else part for part in self.parts])


def rewriting_edits(source: str, target: str) -> list[Edit]:
    """The edits, one a character of the non-empty `source`, that turn it into `target`."""
    if target == source[: len(target)]:
        return [COPY] * len(target) + [Edit(drops=letter) for letter in source[len(target) :]]
    edits = [COPY] * len(source)
    matcher = SequenceMatcher(None, source, target, autojunk=False)
    for operation, start, end, target_start, target_end in matcher.get_opcodes():
        text = target[target_start:target_end]
        if operation == "insert" and start:
            edits[start - 1] = edits[start - 1]._replace(after=text)
        elif operation == "insert":
            edits[0] = Edit(before=text)
        elif operation != "equal":
            edits[start:end] = [Edit(drops=letter) for letter in source[start:end]]
            edits[start] = edits[start]._replace(after=text)
    return edits


def splitting_edits(token: str, forms: Sequence[str]) -> list[Edit]:
    """The edits that turn `token` into its words. An unsplit token is its own form."""
    if len(forms) == 1:
        return [COPY] * len(token)
    edits: list[Edit] = []
    leading = ""
    for index, (form, (start, end)) in enumerate(zip(forms, word_spans(token, forms), strict=True)):
        if edits:
            hidden = form if start == end else ""
            edits[-1] = edits[-1]._replace(after=edits[-1].after + BOUNDARY + hidden)
        elif start == end:
            leading += forms[index] + BOUNDARY
        if start < end:
            edits += rewriting_edits(token[start:end], form)
    edits[0] = edits[0]._replace(before=leading + edits[0].before)
    return edits


def plan_words(edits: Sequence[Edit]) -> tuple[WordPlan, ...]:
    """The words that `edits` make. They tile the token, and none is empty."""
    words: list[WordPlan] = []
    parts: list[str | int] = []
    start = 0

    def write(text: str, position: int) -> None:
        nonlocal start
        for index, piece in enumerate(text.split(BOUNDARY)):
            if index and parts:
                words.append(WordPlan(start, position, tuple(parts)))
                parts.clear()
                start = position
            if piece:
                parts.append(piece)

    for position, edit in enumerate(edits):
        write(edit.before, position)
        if not edit.drops:
            parts.append(position)
        write(edit.after, position + 1)
    write(BOUNDARY, len(edits))
    if len(words) < 2:
        return (WordPlan(0, len(edits), tuple(range(len(edits)))),)
    return (*words[:-1], words[-1]._replace(end=len(edits)))


_EDGE = -1
_ALWAYS_ALLOWED = [(_EDGE, 0), (0, 0), (0, _EDGE)]
_EDITS_TRIED = 5

_Path = tuple[float, tuple[int, ...]]
# The edits that a letter may get, each behind its score.
_Options = list[tuple[float, int]]


class EditSet:
    """Edit 0 is `COPY`. An edit may follow another only if it did in training (`pairs`, -1 for a token's
    edge), and drops only the letter it dropped there. So half of one rewrite never meets half of another."""

    def __init__(self, edits: Sequence[Edit], pairs: Iterable[tuple[int, int]]) -> None:
        self.edits = list(edits)
        self.pairs = {*pairs, *_ALWAYS_ALLOWED}
        self._id_of = {edit: index for index, edit in enumerate(self.edits)}
        self._follows = np.zeros((len(edits) + 1, len(edits) + 1), bool)
        self._follows[tuple(zip(*self.pairs, strict=True))] = True
        self._before = [set[int]() for _ in self._follows]
        for earlier, later in self.pairs:
            self._before[later].add(earlier)
        self._needs = np.array([0 if e.drops in ("", ANY_LETTER) else ord(e.drops) for e in edits], np.uint32)

    @classmethod
    def fit(cls, sequences: Sequence[Sequence[Edit]], *, most: int, least_count: int) -> "EditSet":
        counts = Counter(edit for sequence in sequences for edit in sequence if edit != COPY)
        counts = Counter({edit: n for edit, n in counts.items() if not is_private(edit.before + edit.after)})
        edits = [COPY, *(edit for edit, count in counts.most_common(most - 1) if count >= least_count)]
        ids = cls(edits, []).ids
        pairs = {pair for sequence in sequences for pair in pairwise([_EDGE, *ids(sequence), _EDGE])}
        return cls(edits, (pair for pair in pairs if MISSING not in pair))

    def to_dict(self) -> dict[str, Any]:
        return {"edits": [list(edit) for edit in self.edits], "pairs": sorted(self.pairs)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "EditSet":
        return cls([COPY, *(Edit(*edit) for edit in saved["edits"][1:])], map(tuple, saved["pairs"]))

    def inherit(self, base: "EditSet") -> "EditSet":
        """These edits, and those of `base` that add no other letters than these do."""
        letters = self.added_letters()
        kept = [edit for edit in base.edits if letters.issuperset(edit.before + edit.after)]
        id_of = {edit: index for index, edit in enumerate(dict.fromkeys(self.edits + kept))}
        renamed = [*map(id_of.get, base.edits), _EDGE]  # A token's edge reads the last item.
        pairs: Any = {(renamed[first], renamed[second]) for first, second in base.pairs}
        return EditSet(list(id_of), self.pairs | {pair for pair in pairs if None not in pair})

    def added_letters(self) -> set[str]:
        return {letter for edit in self.edits for letter in edit.before + edit.after}

    def row_keys(self) -> list[list[Hashable]]:
        """An edit that differs only in the marks that join a treebank's words starts from the old one."""
        return [[e, ("bare", e._replace(before=bare(e.before), after=bare(e.after)))] for e in self.edits]

    def __len__(self) -> int:
        return len(self.edits)

    def ids(self, edits: Iterable[Edit]) -> list[int]:
        return [self._id_of.get(edit, MISSING) for edit in edits]

    def allows(self, ids: Sequence[int]) -> bool:
        return self.pairs.issuperset(pairwise([_EDGE, *ids, _EDGE]))

    def best(self, scores: Array, letters: Array, lengths: Array) -> tuple[Array, Array]:
        """The best allowed edits, (letters,), and each sequence's log-probability.

        `scores` is (letters, edits), and `letters` are lower-case code points.
        """
        ids = scores.argmax(axis=1)
        starts = starts_of(lengths)
        lasts = starts + lengths - 1
        previous = np.concatenate([[_EDGE], ids[:-1]])
        previous[starts] = _EDGE
        needs = self._needs[ids]
        allowed = self._follows[previous, ids] & ((needs == 0) | (needs == letters))
        allowed[lasts] &= self._follows[ids[lasts], _EDGE]
        if not allowed.all():
            is_wrong = ~np.logical_and.reduceat(allowed, starts)
            rows = is_wrong.repeat(lengths)
            found = self.ranked_each(scores[rows], letters[rows], lengths[is_wrong], 1)
            ids[rows] = [edit for paths in found for edit in paths[0][1]]
        return ids, np.add.reduceat(scores[np.arange(len(ids)), ids], starts)

    def ranked(self, scores: Array, letters: Array, count: int, *, floor: float = -np.inf) -> list[_Path]:
        """One token's `count` best allowed sequences with log-probabilities over `floor`, best first."""
        scores = self._applicable(scores, letters)
        best = scores.max(axis=1, keepdims=True)
        # An edit is out if it ends under the floor even beside every other letter's best.
        options = _options(scores, scores > best + (floor - best.sum()), np.array([len(scores)]))
        return [path for path in self._search(options, count) if path[0] > floor]

    def ranked_each(self, scores: Array, letters: Array, lengths: Array, count: int) -> list[list[_Path]]:
        """`ranked` for tokens of these `lengths`, which lie end to end."""
        scores = self._applicable(scores, letters)
        options = _options(scores, scores > -np.inf, lengths)
        return [self._search(each, count) for each in regroup(options, lengths)]

    def _applicable(self, scores: Array, letters: Array) -> Array:
        return np.where((self._needs == 0) | (self._needs == letters[:, None]), scores, -np.inf)

    def _search(self, options: list[_Options], count: int) -> list[_Path]:
        """This runs for every token that is to have alternatives, so it is kept flat."""
        ending_in: list[tuple[int, list[_Path]]] = [(_EDGE, [(0.0, ())])]
        for choices in (*options, [(0.0, _EDGE)]):
            earlier, ending_in = ending_in, []
            for score, edit in choices:
                allowed, leading = self._before[edit], []
                for last, paths in earlier:
                    if last in allowed:
                        leading += paths
                if leading:
                    leading.sort(reverse=True)
                    ending_in.append(
                        (edit, [(total + score, (*path, edit)) for total, path in leading[:count]])
                    )
        return [(total, path[:-1]) for _, paths in ending_in for total, path in paths]


def _options(scores: Array, kept: Array, lengths: Array) -> list[_Options]:
    """The `kept` edits of each letter, or only its best ones in a token that has many."""
    is_crowded = np.add.reduceat(kept.sum(axis=1), starts_of(lengths)) > lengths * _EDITS_TRIED
    if is_crowded.any():
        least = np.where(is_crowded.repeat(lengths), np.sort(scores)[:, -_EDITS_TRIED], -np.inf)
        kept[:, 1:] &= (
            scores[:, 1:] >= least[:, None]
        )  # Copying is never cut, so that some path gets through.
    rows, edits = np.divmod(np.flatnonzero(kept), kept.shape[1])
    pairs = list(zip(scores[rows, edits].tolist(), edits.tolist(), strict=True))
    return regroup(pairs, np.bincount(rows, minlength=len(scores)))


@dataclass(frozen=True, eq=False, slots=True)
class Layout:
    """`table` holds three int64 a word: its first and last character, and its role."""

    plans: tuple[WordPlan, ...]
    table: bytes

    @classmethod
    def of(cls, plans: tuple[WordPlan, ...], insertions: Mapping[str, int]) -> "Layout":
        """A role tells what the word adds to its own letters, and whether it opens or closes its token."""
        last = plans[-1].end - 1
        rows = [
            (
                min(plan.start, last),
                max(plan.end - 1, 0),
                PLACES * insertions.get(plan.inserted, 0) + 2 * (index == 0) + (index == len(plans) - 1),
            )
            for index, plan in enumerate(plans)
        ]
        return cls(plans, np.array(rows, np.int64).tobytes())


def word_inputs(layouts: Sequence[Layout], starts: Array, rows: Array) -> tuple[Array, Array]:
    """The tagger's `words` and each token's number of them, given its first character and context row."""
    counts = np.array([len(layout.plans) for layout in layouts])
    table = np.frombuffer(b"".join([layout.table for layout in layouts]), np.int64).reshape(-1, 3)
    words = np.empty((4, len(table)), np.int64)
    words[:3] = table.T
    words[:2] += starts.repeat(counts)
    words[3] = rows.repeat(counts)
    return words, counts


def bare(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, "_+-#")))
