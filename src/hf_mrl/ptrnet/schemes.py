"""Telling whether lattices are of the kind that a model was trained on."""

from collections.abc import Sequence

from hf_mrl.analysers.treebank import script_of
from hf_mrl.errors import CheckpointError
from hf_mrl.lattices import Lattice
from hf_mrl.ptrnet.processor import PtrNetProcessor
from hf_mrl.text.languages import guess_language

_SHIPPED = {
    ("conllul", "he"): "ptrnet-hebrew",
    ("conllul", "tr"): "ptrnet-turkish",
    ("spmrl", "he"): "ptrnet-hebrew-spmrl",
}
_FORMAT_NAMES = {"conllul": "CoNLL-UL", "spmrl": "SPMRL"}
_SPMRL_TAGS = frozenset({"NN", "NNT", "NNP", "VB", "JJ", "DEF", "PREPOSITION", "yyDOT", "yyCM"})
# A model of the right scheme knows nearly all tags and letters, and one of another scheme nearly none.
_LEAST_KNOWN = 0.3


def check_scheme(lattices: Sequence[Lattice], processor: PtrNetProcessor) -> None:
    """Refuse lattices whose tags or letters are not the model's, and name a model that suits them."""
    tokens = [token for lattice in lattices for token in lattice.tokens]
    tags = [edge.morpheme.upos for token in tokens for edge in token.edges if edge.morpheme.upos]
    letters = filter(str.isalpha, "".join(token.text for token in tokens))
    known_tags = processor.analyser.tags | processor.lattice_map.tags.keys()
    if _is_foreign([tag in known_tags for tag in tags]):
        cause = (
            f"their tags, such as {next(tag for tag in tags if tag not in known_tags)}, are of another scheme"
        )
    elif _is_foreign([script_of(letter) == processor.analyser.script for letter in letters]):
        cause = "their text is in another script"
    else:
        return
    scheme = "spmrl" if _SPMRL_TAGS.intersection(tags) else "conllul"
    right = _SHIPPED.get(
        (scheme, guess_language((token.text for token in tokens), path=lattices[0].file) or "")
    )
    name = processor.about.get("name") or "this model"
    advice = (
        f"use {right}" if right and right != name else "train a model for them with `hf-mrl train ptrnet`"
    )
    what = lattices[0].file or f"{_FORMAT_NAMES[lattices[0].format]} lattices"
    raise CheckpointError(f"{what}: {name} cannot read these lattices, since {cause}; {advice}")


def _is_foreign(known: Sequence[bool]) -> bool:
    return sum(known) < _LEAST_KNOWN * len(known)
