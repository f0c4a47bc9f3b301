"""A layout is one way to split a token: its words' plans, and what the word heads read of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hf_mrl.edits import WordPlan
from hf_mrl.inputs.ragged import Array, Arrays, owners_of, positions, ranges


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
                4 * insertions.get(plan.inserted, 0) + 2 * (index == 0) + (index == len(plans) - 1),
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


def lemma_inputs(words: Array, sizes: Array, labels: Array) -> Arrays:
    """The lemmatiser's inputs for the tagger's `words`, of `sizes` letters. `labels`: (columns, words)."""
    given = np.concatenate([words[2:3], labels])
    return {
        "letters": ranges(words[0], sizes),
        "owners": owners_of(sizes),
        "words": given,
        **positions(sizes),
    }
