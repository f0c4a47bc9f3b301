"""Which templates suit a body, going by its spelling alone. A whole batch is looked up at once."""

from collections.abc import Sequence

import numpy as np

from hf_mrl.nn.characters import code_points
from hf_mrl.nn.ragged import Array, lengths_of, positions, ranges, starts_of

_LONGEST_ENDING = 7
_TEMPLATES_A_CUE = 12
# The weight below which vaguer cues are not worth reading.
_LEAST_WEIGHT = 0.0005

# A body's traits are its shape, its size, its first two letters, and its last ones from the end backwards.
_SHAPE, _SIZE, _FIRST, _SECOND, _LAST = range(5)
_TRAITS = _LAST + _LONGEST_ENDING
# Two chains of cues, most telling first: the endings, and the frames that root patterns leave.
_ENDINGS = [[_SHAPE, *range(_LAST, _LAST + size)] for size in range(_LONGEST_ENDING, -1, -1)]
_FRAMES = [
    [_SHAPE, _FIRST, _SECOND, _LAST, _LAST + 1],
    [_SHAPE, _SIZE, _FIRST, _LAST, _LAST + 1],
    [_SHAPE, _SIZE, _FIRST, _LAST],
    [_SHAPE, _FIRST],
]
_FACTORS = [pow(0x9E3779B97F4A7C15, trait + 1, 2**64) for trait in range(_TRAITS)]
# A body's traits times this matrix are the hashes of its cues.
_HASHING = np.array(
    [[factor * (trait in cue) for cue in _ENDINGS + _FRAMES] for trait, factor in enumerate(_FACTORS)],
    np.uint64,
)


class CueTable:
    """Each cue's commonest templates, learned from bodies that each have one of `templates`."""

    def __init__(self, bodies: Sequence[str], lowered: Sequence[str], templates: Array) -> None:
        hashes = _cues(bodies, lowered)
        owners, _ = hashes.nonzero()
        self._hashes, cues, totals = np.unique(hashes[hashes != 0], return_inverse=True, return_counts=True)
        width = templates.max() + 1
        pairs, firsts, _, counts = group(cues * width + templates[owners])
        cues = pairs // width
        variety = np.bincount(cues)
        kept = np.lexsort((firsts, -counts, cues))[positions(variety)["before"] < _TEMPLATES_A_CUE]
        self._templates, self._shares = pairs[kept] % width, counts[kept] / totals[cues[kept]]
        self._sizes = variety.clip(max=_TEMPLATES_A_CUE)
        self._starts = starts_of(self._sizes)
        self._trust = totals / (totals + 4 * variety)

    def votes(self, bodies: Sequence[str], lowered: Sequence[str]) -> tuple[Array, Array, Array]:
        """For each vote, the index of its body, its template and its weight."""
        hashes = _cues(bodies, lowered)
        cues = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        trust = self._trust[cues] * (self._hashes[cues] == hashes)
        weights = np.hstack([_weigh(chain) for chain in np.hsplit(trust, [len(_ENDINGS)])])
        counted = weights.nonzero()
        cues = cues[counted]
        sizes = self._sizes[cues]
        rows = ranges(self._starts[cues], sizes)
        weights = weights[counted].repeat(sizes) * self._shares[rows]
        return counted[0].repeat(sizes), self._templates[rows], weights


def group(keys: Array) -> tuple[Array, Array, Array, Array]:
    """All that `np.unique` gives, without the stable sort that makes its first indices so slow."""
    found, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    firsts = np.full(len(found), len(keys))
    np.minimum.at(firsts, inverse, np.arange(len(keys)))
    return found, firsts, inverse, counts


def _weigh(trust: Array) -> Array:
    """Witten-Bell: each cue of a chain takes its share, and leaves the rest to the vaguer ones."""
    left = np.hstack([np.full((len(trust), 1), 0.5), 1 - trust[:, :-1]]).cumprod(axis=1)
    return left * trust * (left > _LEAST_WEIGHT)


def _cues(bodies: Sequence[str], lowered: Sequence[str]) -> Array:
    """Hashes, (bodies, cues), which are 0 for an ending that is longer than its body."""
    points, sizes = code_points("".join(lowered)), lengths_of(lowered)[:, None]
    back = np.arange(_LONGEST_ENDING)
    offsets = np.hstack([np.zeros_like(sizes), np.ones_like(sizes), sizes - 1 - back])
    letters = points.take(starts_of(sizes[:, 0])[:, None] + offsets, mode="clip")
    shapes = list(map(_shape, bodies, lowered))
    traits = np.column_stack([shapes, sizes, letters * ((offsets >= 0) & (offsets < sizes))])
    hashes = traits.astype(np.uint64) @ _HASHING
    hashes[:, :_LONGEST_ENDING] *= back[::-1] < sizes
    return hashes


def _shape(body: str, lowered: str) -> int:
    kind = 1 if body.isalpha() else 2 if body[0].isdigit() else 3 if body[0].isalpha() else 4
    return kind + 4 * (body[0] != lowered[0])
