"""Telling whether lattices are of the kind that a model was trained on."""

from collections import Counter
from collections.abc import Sequence

from hf_mrl.errors import CheckpointError
from hf_mrl.lattices import Lattice
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.text.token_kinds import count_scripts

_SHIPPED = {
    ("ud", "HEBREW"): "ptrnet-hebrew",
    ("spmrl", "HEBREW"): "ptrnet-hebrew-spmrl",
    ("ud", "LATIN"): "ptrnet-turkish if they are Turkish",
}
_SPMRL_TAGS = frozenset({"NN", "NNT", "NNP", "VB", "JJ", "DEF", "PREPOSITION", "yyDOT", "yyCM"})
# A model of the right scheme knows nearly all tags and letters, and one of another scheme nearly none.
_LEAST_KNOWN = 0.3
# Fewer Latin letters than this may be a quotation.
_LONGEST_QUOTATION = 300


def check_scheme(lattices: Sequence[Lattice], processor: PtrNetProcessor) -> None:
    """Refuse lattices whose tags or letters are not the model's, and name a model that suits them."""
    tokens = [token for lattice in lattices for token in lattice.tokens]
    tags = [edge.morpheme.upos for token in tokens for edge in token.edges if edge.morpheme.upos]
    known_tags = processor.analyser.tags | processor.lattice_map.tags.keys()
    letters = count_scripts(Counter(token.text for token in tokens))
    script = max(letters, key=letters.__getitem__, default="")
    native = [each in processor.scripts.names for each in letters.elements()]
    is_short, looks_turkish = len(native) <= _LONGEST_QUOTATION, any("ı" in token.text for token in tokens)
    if _is_foreign([tag in known_tags for tag in tags]):
        cause = f"their tags, such as {next(t for t in tags if t not in known_tags)}, are of another scheme"
    elif _is_foreign(native) and not (script == "LATIN" and is_short and not looks_turkish):
        cause = "their text is in another script"
    else:
        return
    right = _SHIPPED.get(("spmrl" if _SPMRL_TAGS.intersection(tags) else "ud", script))
    name = processor.about.get("name") or "this model"
    advice = (
        f"use {right}"
        if right and right.split()[0] != name
        else "train one for them with `hf-mrl train ptrnet`"
    )
    place = f"{lattices[0].file}: " if lattices[0].file else ""
    raise CheckpointError(f"{place}{name} cannot read these lattices, since {cause}; {advice}")


def _is_foreign(known: Sequence[bool]) -> bool:
    return sum(known) < _LEAST_KNOWN * len(known)
