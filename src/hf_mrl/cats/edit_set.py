"""The edits that a model can choose from, and the search for a token's best sequence of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hf_mrl.edits import ANY_LETTER, COPY, Edit
from hf_mrl.inputs.ragged import MISSING, Array, owners_of, starts_of
from hf_mrl.text.protected import is_private

_EDGE = -1
_ALWAYS_ALLOWED = [(_EDGE, 0), (0, 0), (0, _EDGE)]
_EDITS_TRIED = 5

_Path = tuple[float, tuple[int, ...]]


class EditSet:
    """Edit 0 is `COPY`. An edit may follow another only if it did in training (`pairs`, -1 for a token's
    edge), and drops only the letter it dropped there. So half of one rewrite never meets half of another."""

    def __init__(self, edits: Sequence[Edit], pairs: Iterable[tuple[int, int]]) -> None:
        self.edits = list(edits)
        self.pairs = {*pairs, *_ALWAYS_ALLOWED}
        self._id_of = {edit: index for index, edit in enumerate(self.edits)}
        self._follows = np.zeros((len(edits) + 1, len(edits) + 1), bool)
        self._follows[tuple(zip(*self.pairs, strict=True))] = True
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
            for owner in set(owners_of(lengths)[~allowed].tolist()):
                span = slice(starts[owner], lasts[owner] + 1)
                ids[span] = self.ranked(scores[span], letters[span], 1)[0][1]
        return ids, np.add.reduceat(scores[np.arange(len(ids)), ids], starts)

    def ranked(self, scores: Array, letters: Array, count: int, *, floor: float = -np.inf) -> list[_Path]:
        """One token's `count` best allowed sequences with log-probabilities over `floor`, best first."""
        scores = np.where((self._needs == 0) | (self._needs == letters[:, None]), scores, -np.inf)
        best = scores.max(axis=1, keepdims=True)
        # An edit is out if it ends under the floor even beside every other letter's best.
        kept = scores > best + (floor - best.sum())
        if kept.sum() > kept.shape[0] * _EDITS_TRIED:
            # Copying is never cut, so that some path gets through.
            kept[:, 1:] &= scores[:, 1:] >= np.sort(scores)[:, -_EDITS_TRIED, None]
        rows, columns = kept.nonzero()
        options: list[list[tuple[float, int]]] = [[] for _ in scores]
        for row, score, edit in zip(
            rows.tolist(), scores[rows, columns].tolist(), columns.tolist(), strict=True
        ):
            options[row].append((score, edit))
        paths: list[_Path] = [(0.0, (_EDGE,))]
        for choices in options:
            paths = [
                (total + score, (*path, edit))
                for score, edit in choices
                for total, path in self._leading_to(edit, paths, count)
            ]
        return [(total, path[1:]) for total, path in self._leading_to(_EDGE, paths, count) if total > floor]

    def _leading_to(self, edit: int, paths: list[_Path], count: int) -> list[_Path]:
        return sorted([each for each in paths if (each[1][-1], edit) in self.pairs], reverse=True)[:count]
