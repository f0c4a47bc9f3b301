"""A Hebrew word's last apostrophe is a geresh (ג'ורג', וכו'), unless it closes a quotation."""

import re

from hf_mrl.text.characters import APOSTROPHES, INVISIBLE, POINTS
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitting.atoms import atom_spans

may_close_quotation = re.compile(f"[א-ת\ufb1d-\ufb4f{POINTS}{INVISIBLE}][{APOSTROPHES}](?![א-ת])").search
# No geresh follows these letters inside a word, so they are prefixes on a quotation.
_opens_after_prefix = re.compile("[ובלמהשכ]{1,3}'[א-ת]{2}").match
_ends_in_apostrophe = re.compile(".*[א-ת]'").fullmatch


def cut_closing_quotes(
    tokens: list[str], starts: list[int], normalizer: Normalizer
) -> tuple[list[str], list[int]]:
    """Of one sentence."""
    parts: list[str] = []
    places: list[int] = []
    is_open = False
    for index, plain in enumerate(normalizer.normalize_all(tokens)):
        token, start = tokens[index], starts[index]
        if plain == "'":
            is_open = not is_open and starts[index + 1 : index + 2] == [start + len(token)]
        elif _opens_after_prefix(plain):
            is_open = True
        if is_open and _ends_in_apostrophe(plain):
            *_, (cut, _) = atom_spans(token)
            if cut:
                parts.append(token[:cut])
                places.append(start)
            token, start, is_open = token[cut:], start + cut, False
        parts.append(token)
        places.append(start)
    return parts, places
