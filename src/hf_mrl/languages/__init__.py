"""The languages that have rules of their own, and the codes by which they are known."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import PurePath

from hf_mrl.errors import HfMrlError
from hf_mrl.languages.arabic import ARABIC
from hf_mrl.languages.hebrew import HEBREW
from hf_mrl.languages.record import Language, words
from hf_mrl.languages.turkish import TURKISH

# The languages that have a module of their own.
SHIPPED = (HEBREW, ARABIC, TURKISH)
_OTHERS = (
    Language("az", "Azerbaijani", other_codes={"aze"}, dotless_i=True),
    Language("crh", "Crimean Tatar", dotless_i=True),
    Language("fa", "Persian", right_to_left=True),
    Language("gag", "Gagauz", dotless_i=True),
    Language("hbo", "Ancient Hebrew", right_to_left=True, keeps_points=True),
    Language("ota", "Ottoman Turkish", dotless_i=True),
    Language("qtd", "Turkish German", dotless_i=True),
    Language("ug", "Uyghur", right_to_left=True),
    Language("ur", "Urdu", right_to_left=True),
    Language("yi", "Yiddish", other_codes={"yid"}, right_to_left=True, keeps_points=True),
)
# The rules of any other language. Its words count in every language, since text quotes other languages.
DEFAULT = Language(
    None,
    "any language",
    may_end_sentence=TURKISH.may_end_sentence,
    before_numbers=words("no nr tel") | HEBREW.before_numbers,
    before_letter_labels=words("vitamin plan") | HEBREW.before_letter_labels | ARABIC.before_letter_labels,
)
# Read it as `LANGUAGES.get(code, DEFAULT)`, and add to it with `register_language`.
LANGUAGES: dict[str | None, Language] = {}

# ISO 639-1 in full. Any three letters pass for one of the thousands of longer codes.
_ISO_639 = re.compile(
    "[a-z]{3}|a[abefkmnrsvyz]|b[aeghimnors]|c[aehorsuvy]|d[aevz]|e[elnostu]|f[afijory]|g[adlnuv]|h[aeiortuyz]"
    "|i[adegikostu]|j[av]|k[agijklmnorsuvwy]|l[abginotuv]|m[ghiklnrsty]|n[abdeglnorvy]|o[cjmrs]|p[ailst]|qu"
    "|r[mnouw]|s[acdegiklmnoqrstuvw]|t[aeghiklnorstwy]|u[gkrz]|v[eio]|w[ao]|xh|y[io]|z[ahu]"
)
# Languages without rules, which users are still likely to call by name, and Hebrew's withdrawn code.
_CODES_OF_NAMES = {
    "amharic": "am",
    "english": "en",
    "finnish": "fi",
    "french": "fr",
    "german": "de",
    "hungarian": "hu",
    "iw": "he",
    "korean": "ko",
    "maltese": "mt",
    "russian": "ru",
    "spanish": "es",
}
_UD_FILE_NAME = re.compile(r"([a-z]{2,3})_[a-z0-9]+-ud-")


def language_code(language: str) -> str:
    """The code by which the rules know a language.

    Args:
        language: An ISO 639 code, as the Hub demands. Anything else raises `HfMrlError`.
    """
    if _ISO_639.fullmatch(language):
        return next(
            (code for code, each in LANGUAGES.items() if code and language in each.other_codes), language
        )
    name = language.lower().replace("_", " ")
    codes = _CODES_OF_NAMES | {each.name.lower(): code for code, each in LANGUAGES.items() if code}
    meant = codes.get(name, re.split("[- ]", name)[0])
    advice = f"use {meant}" if _ISO_639.fullmatch(meant) else "use one such as he, ar or tr"
    raise HfMrlError(f"the language {language!r} is not an ISO 639 code; {advice}")


def language_of_file(path: str | PathLike[str] | None) -> str | None:
    """The language in a file name such as `tr_imst-ud-train.conllu`, or None if UD did not name the file."""
    named = _UD_FILE_NAME.match(PurePath(path or "").name)
    return named[1] if named else None


def register_language(language: Language) -> None:
    """Make the models that this process trains or loads from now on follow a language's rules.

    Args:
        language: The rules. They replace any that its code had.
    """
    if language_code(language.code or "") != language.code:
        raise HfMrlError(f"{language.code} is a longer code of another language; use the shortest code")
    if any(len(letter) != 1 for pair in language.same_letters.items() for letter in pair):
        raise HfMrlError(f"same_letters of {language.name} must map single characters to single characters")
    LANGUAGES[language.code] = replace(
        language,
        may_end_sentence=language.may_end_sentence | DEFAULT.may_end_sentence,
        before_numbers=language.before_numbers | DEFAULT.before_numbers,
        before_letter_labels=language.before_letter_labels | DEFAULT.before_letter_labels,
    )


for _language in (*SHIPPED, *_OTHERS):
    register_language(_language)
