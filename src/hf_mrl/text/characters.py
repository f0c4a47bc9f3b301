"""The kinds of character that text varies in. Upper-case names are the insides of regex classes."""

import unicodedata
from itertools import groupby

import regex

# Hebrew vowel points and accents, Arabic and Syriac vowel signs, and Quranic annotation.
POINTS = (
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670"
    "\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0730-\u074a\u08d3-\u08e1\u08e3-\u08ff\ufb1e"
)
# The soft hyphen, direction and zero-width marks, variation selectors and the byte-order mark.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
TATWEEL = "\u0640"
APOSTROPHES = "'`´ʹʼ׳‘’‚‛′‹›"
QUOTES = '"«»ʺ״“”„‟″'
HYPHENS = "-֊־‐‑−"
DASHES = "‒–—―"

ASCII_OF = {
    **dict.fromkeys(APOSTROPHES, "'"),
    **dict.fromkeys(QUOTES, '"'),
    **dict.fromkeys(HYPHENS + DASHES, "-"),
    **{"٫": ".", "٬": ",", "٪": "%"},
}

# A character with its marks, which a stray space may part from it; or two apostrophes, which stand for a
# quotation mark. The bound keeps Unicode's reordering of marks linear.
clusters = regex.compile(
    rf"(?s)[{APOSTROPHES}]{{2}}|^(?:[\p{{M}}{INVISIBLE}]\s?){{1,30}}"
    rf"|.(?:\s?[\p{{M}}{INVISIBLE}]|[{TATWEEL}\u1160-\u11ff\uff9e\uff9f]){{0,30}}"
).findall

_LONG_RUN_OF_MARKS = regex.compile(r"\p{M}{30,}")


def nfc(text: str) -> str:
    """Unicode's NFC. `unicodedata` alone takes quadratic time to put a long run of marks in order."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _LONG_RUN_OF_MARKS.sub(lambda run: _in_order(run[0]), text))


def _in_order(marks: str) -> str:
    decomposed = "".join([unicodedata.normalize("NFD", mark) for mark in marks])
    runs = groupby(decomposed, lambda mark: unicodedata.combining(mark) > 0)
    return "".join([mark for _, run in runs for mark in sorted(run, key=unicodedata.combining)])
