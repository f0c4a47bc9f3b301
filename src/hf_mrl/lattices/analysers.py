"""Outside analysers, which list what a token could be. Hspell is AGPL, so it is called and never bundled."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Protocol

from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.textfile import PathLike
from hf_mrl.lattices import Morpheme, Path, read_lexicon

_TURKISH_CAPITALS = str.maketrans("İI", "iı")

_ENCODING = "iso-8859-8"
_ASCII_QUOTES = str.maketrans("׳״", "'\"")
_ONE_WORD = re.compile("[א-ת][א-ת'\"]{0,28}")
# Hspell prints nothing for a word it does not know, so a numeral after each token marks where its lines end.
_MARKER = 'תתקצ"ט'
_MARKER_LINE = f"גימטריה: {_MARKER}=999\n"
_PARTICLE = re.compile("לכש|כש|מש|.")
_PARTICLE_TAGS = {"ו": "CCONJ", "ה": "DET", '"': "PUNCT", "'": "PUNCT"} | dict.fromkeys("בכלמ", "ADP")
_NO_LEMMA = "שונות"
_TAGS = {"ע": "NOUN", "פ": "VERB", "ת": "ADJ", "x": "X"}
_FEATURES = {
    "ז": ("Gender", "Masc"),
    "נ": ("Gender", "Fem"),
    "יחיד": ("Number", "Sing"),
    "רבים": ("Number", "Plur"),
    "1": ("Person", "1"),
    "2": ("Person", "2"),
    "3": ("Person", "3"),
    "עבר": ("Tense", "Past"),
    "עתיד": ("Tense", "Fut"),
    "הווה": ("VerbForm", "Part"),
    "מקור": ("VerbForm", "Inf"),
    "ציווי": ("Mood", "Imp"),
    "סמיכות": ("Definite", "Cons"),
    "ב": ("HebGerund", "Yes"),
}


class Analyser(Protocol):
    def analyse(self, tokens: Sequence[str]) -> list[list[Path]]:
        """The distinct candidate analyses of each normalised token; none for a token it does not know."""


class Lexicon:
    """A token gets its own entries and those of its lower-case spellings."""

    def __init__(self, path: PathLike) -> None:
        self._entries: dict[str, list[Path]] = {}
        for entry in read_lexicon(path):
            if entry.text != "_":
                self._entries.setdefault(entry.text, []).extend(entry.paths())
        if not self._entries:
            raise FileError(path, None, "the lexicon has no entries")

    def analyse(self, tokens: Sequence[str]) -> list[list[Path]]:
        return [self._look_up(token) for token in tokens]

    def _look_up(self, token: str) -> list[Path]:
        # `I` is `i` in most languages and `ı` in Turkish.
        spellings = dict.fromkeys([token, token.translate(_TURKISH_CAPITALS).lower(), token.lower()])
        return list(dict.fromkeys(path for each in spellings for path in self._entries.get(each, ())))


class Hspell:
    """Prefixes are words of their own. A pronoun suffix is `[psor]` features, or `[obj]` ones on a verb."""

    def __init__(self) -> None:
        program = shutil.which("hspell")
        if program is None:
            raise HfMrlError("hspell is not on PATH; on Debian and Ubuntu, run `apt install hspell`")
        self._program = program

    def analyse(self, tokens: Sequence[str]) -> list[list[Path]]:
        spelt = [token.translate(_ASCII_QUOTES) for token in tokens]
        words = [word for word in dict.fromkeys(spelt) if _ONE_WORD.fullmatch(word) and _MARKER not in word]
        found = {
            word: list(dict.fromkeys(_candidates(word, report)))
            for word, report in zip(words, self._reports(words), strict=True)
        }
        return [found.get(word, []) for word in spelt]

    def _reports(self, words: Sequence[str]) -> list[str]:
        text = "".join(f"{word} {_MARKER}\n" for word in words)
        # -H allows the interrogative ה.
        run = subprocess.run([self._program, "-l", "-H"], input=text, capture_output=True, encoding=_ENCODING)
        reports = run.stdout.split(_MARKER_LINE)[:-1]
        if run.returncode or len(reports) != len(words):
            raise HfMrlError(f"`hspell -l` failed: {run.stderr.strip() or 'its output is incomplete'}")
        return reports


def _candidates(word: str, report: str) -> Iterator[Path]:
    """Read headings (`kind: prefix+base`), each followed by indented readings (`lemma(codes)`)."""
    prefix = base = ""
    for line in report.splitlines():
        if line.startswith("\t"):
            lemma, _, codes = line.strip().removesuffix(")").partition("(")
            yield _candidate(prefix, base, lemma, codes)
        elif line.startswith("גימטריה"):
            yield (Morpheme(word, word, "NUM"),)
        else:
            prefix, _, base = line.partition(": ")[2].rpartition("+")
            if not base:
                yield _particles(prefix)


def _candidate(prefix: str, base: str, lemma: str, codes: str) -> Path:
    upos, feats = _labels(codes)
    if "VerbForm=Inf" in feats and prefix.endswith("ל"):
        prefix, base = prefix[:-1], f"ל{base}"
    if lemma == _NO_LEMMA and (upos in ("X", "PROPN") or base != _NO_LEMMA):
        lemma = base
    return (*_particles(prefix), Morpheme(base, lemma, upos, None, feats))


@cache
def _particles(prefix: str) -> Path:
    forms = _PARTICLE.findall(prefix)
    return tuple(Morpheme(form, form, _PARTICLE_TAGS.get(form, "SCONJ")) for form in forms)


@cache
def _labels(codes: str) -> tuple[str, str]:
    own, _, suffix = (part.split(",") for part in codes.partition("כינוי/"))
    upos = "PROPN" if "פרטי" in own else _TAGS.get(own[0], "X")
    values: dict[str, list[str]] = {}
    for layer, part in (("", own), ("[obj]" if upos == "VERB" else "[psor]", suffix)):
        for name, value in filter(None, map(_FEATURES.get, part)):
            values.setdefault(name + layer, []).append(value)
    return upos, "|".join(f"{name}={','.join(sorted(values[name]))}" for name in sorted(values))


def open_analyser(spec: str) -> Analyser:
    """Open `"hspell"`, or the CoNLL-UL lexicon at a path."""
    return Hspell() if spec == "hspell" else Lexicon(spec)
