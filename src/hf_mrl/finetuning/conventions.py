"""Which of a base model's outputs a new treebank could have written too.

A small treebank lacks most feature bundles and rare splits, so it cannot vouch for each one. But it shows the
pieces that they are made of: tags, single features, and the letters that words add to their token. An old
output stays if the new treebank has all its pieces.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from hf_mrl.edits import Edit

Key = TypeVar("Key", bound=Hashable)

# Homographs and slips make even two halves of one treebank disagree on a few lemmas.
_LEAST_AGREEMENT = 0.9


def label_pieces(labels: Iterable[str | None]) -> set[str]:
    return {piece for label in labels for piece in (label or "").split("|")}


def added_letters(edits: Iterable[Edit]) -> set[str]:
    return {letter for edit in edits for letter in edit.before + edit.after}


def lemmas_agree(old: Mapping[Key, str | None], new: Mapping[Key, str | None]) -> bool:
    same = [old[key] == new[key] for key in old.keys() & new.keys()]
    return bool(same) and sum(same) >= _LEAST_AGREEMENT * len(same)
