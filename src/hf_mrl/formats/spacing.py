"""The whitespace around tokens, as CoNLL-U's MISC column spells it."""

import re
from functools import lru_cache

from hf_mrl.documents import parse_pairs

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_CHARACTERS = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\(?:[strnp\\]|u[0-9A-Fa-f]{4})")
_NEEDS_ESCAPE = re.compile(r"[\s|\\]")


def escape(value: str) -> str:
    """A value as it can stand in MISC."""
    return _NEEDS_ESCAPE.sub(lambda match: _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04X}", value)


def unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: _CHARACTERS.get(match[0]) or chr(int(match[0][2:], 16)), value)


@lru_cache(maxsize=4096)
def read_spacing(misc: str | None) -> tuple[str, str | None]:
    """The whitespace before and after a token. None after it is the default: one space, if more follows."""
    pairs = parse_pairs(misc)
    before = unescape(pairs.get("SpacesBefore", ""))
    if "SpacesAfter" in pairs:
        return before, unescape(pairs["SpacesAfter"])
    return before, "" if pairs.get("SpaceAfter") == "No" else None


def spacing_after(gap: str) -> str:
    """The MISC item for the whitespace after a token."""
    return f"SpacesAfter={escape(gap)}" if gap else "SpaceAfter=No"
