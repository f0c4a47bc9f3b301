"""What is known about particular languages before any treebank is read."""

import re
from os import PathLike
from pathlib import PurePath

from hf_mrl.errors import HfMrlError

DOTLESS_I = frozenset({"az", "crh", "gag", "ota", "qtd", "tr"})
POINTS_ARE_SPELLING = frozenset({"hbo", "yi"})
# Elsewhere a zero-width joiner after an Arabic or Indic letter is spelling, as in Persian.
WITHOUT_JOINERS = frozenset({"ar", "he", "tr"})
DOTTED_ORDINALS = frozenset({"tr"})
# After a year and its era, as in "1990 م.", these carry the sentence on.
CONTINUATIONS = frozenset({"إلى", "الى", "حتى", "في", "من", "على", "أو", "-", "—", "/", ")", "،", ","})

# ISO 639-1 in full. Any three letters pass for one of the thousands of longer codes.
_ISO_639 = re.compile(
    "[a-z]{3}|a[abefkmnrsvyz]|b[aeghimnors]|c[aehorsuvy]|d[aevz]|e[elnostu]|f[afijory]|g[adlnuv]|h[aeiortuyz]"
    "|i[adegikostu]|j[av]|k[agijklmnorsuvwy]|l[abginotuv]|m[ghiklnrsty]|n[abdeglnorvy]|o[cjmrs]|p[ailst]|qu"
    "|r[mnouw]|s[acdegiklmnoqrstuvw]|t[aeghiklnorstwy]|u[gkrz]|v[eio]|w[ao]|xh|y[io]|z[ahu]"
)
# The rules above go by the shortest code.
_SHORTER_CODES = {"ara": "ar", "arb": "ar", "aze": "az", "heb": "he", "tur": "tr", "yid": "yi"}
_CODES_OF_NAMES = {
    "amharic": "am",
    "ancient hebrew": "hbo",
    "arabic": "ar",
    "azerbaijani": "az",
    "english": "en",
    "finnish": "fi",
    "french": "fr",
    "german": "de",
    "hebrew": "he",
    "hungarian": "hu",
    "iw": "he",
    "korean": "ko",
    "maltese": "mt",
    "persian": "fa",
    "russian": "ru",
    "spanish": "es",
    "turkish": "tr",
    "urdu": "ur",
    "uyghur": "ug",
    "yiddish": "yi",
}

_UD_FILE_NAME = re.compile(r"([a-z]{2,3})_[a-z0-9]+-ud-")


def language_code(language: str) -> str:
    """The code by which rules know `language`, which must be an ISO 639 code, as the Hub demands."""
    if _ISO_639.fullmatch(language):
        return _SHORTER_CODES.get(language, language)
    name = language.lower().replace("_", " ")
    meant = _CODES_OF_NAMES.get(name, re.split("[- ]", name)[0])
    advice = f"use {meant}" if _ISO_639.fullmatch(meant) else "use one such as he, ar or tr"
    raise HfMrlError(f"the language {language!r} is not an ISO 639 code; {advice}")


def language_of_file(path: str | PathLike[str] | None) -> str | None:
    """The language in a file name such as `tr_imst-ud-train.conllu`, or None if UD did not name the file."""
    named = _UD_FILE_NAME.match(PurePath(path or "").name)
    return named[1] if named else None


_HEBREW_PREFIXES = re.compile("ו?(?:ש|כש|לכש|מש)?(?:[בלמ]?כ|[בלמ]|[כמ]?ה|כ[בל])?")


def is_hebrew(word: str) -> bool:
    return "א" <= word[-1:] <= "ת"


def is_hebrew_prefix(word: str) -> bool:
    return bool(word and _HEBREW_PREFIXES.fullmatch(word))
