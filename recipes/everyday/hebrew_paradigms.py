"""Hspell's paradigms, weighed by raw text. They suggest forms to train on; no list of them is shipped."""

import gzip
import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hf_mrl.languages.hebrew import PREFIXES
from hf_mrl.lattices.analysers import Hspell

WORD_LIST = Path("/usr/share/hspell/hebrew.wgz")
TEXTS = ("knesset_committees_25", "knesset_plenary_committees", "paragraphs_wikipedia", "svlm_wikipedia")
# Chats are richer than those texts in the first and second persons.
PERSONAL_BOOST = 8
# What a word of the everyday lines adds to its count.
EVERYDAY_COUNT = 20
_TAKES_LAMED = 2
_PREFIX = re.compile(PREFIXES)
_FINALS, _MEDIALS = "ךםןףץ", "כמנפצ"


class Cell(NamedTuple):
    """A place in a paradigm. `state` is a tense, `Inf`, `Imp`, `Cons` or empty; `suffix` is like `2fs`."""

    upos: str
    state: str = ""
    person: str = ""
    gender: str = ""
    number: str = ""
    suffix: str = ""


class Reading(NamedTuple):
    prefix: str
    lemma: str
    cell: Cell


Lexeme = tuple[str, str]


def with_final(word: str) -> str:
    return word[:-1] + word[-1:].translate(str.maketrans(_MEDIALS, _FINALS))


def without_final(word: str) -> str:
    return word.translate(str.maketrans(_FINALS, _MEDIALS))


@cache
def _cell(upos: str, feats: str) -> Cell:
    named = dict(pair.split("=") for pair in feats.split("|") if pair)
    layer = "[obj]" if upos == "VERB" else "[psor]"
    suffix = "".join(named.get(name + layer, "")[:1] for name in ("Person", "Gender", "Number")).lower()
    states = [named[name] for name in ("Tense", "VerbForm", "Mood", "Definite", "HebGerund") if name in named]
    gender = named.get("Gender", "").split(",")[-1]
    return Cell(upos, "".join(states), named.get("Person", ""), gender, named.get("Number", ""), suffix)


def _listed_words() -> Iterator[str]:
    """The list stores each word as letters, then how many of them the next word drops."""
    word = ""
    listed = re.findall(r"(\D*)(\d*)", gzip.decompress(WORD_LIST.read_bytes()).decode("iso-8859-8"))
    allowed = gzip.decompress(WORD_LIST.with_suffix(".wgz.prefixes").read_bytes())
    for (added, dropped), prefixes in zip(listed, allowed, strict=False):
        word += added
        yield word
        if prefixes & _TAKES_LAMED and prefixes != 0x3F:
            yield f"ל{word}"
        word = word[: len(word) - int(dropped or 0)]


class Paradigms:
    """Every form that Hspell knows, with how likely each of its readings is.

    Args:
        data: The folder that holds `text/he`.
    """

    def __init__(self, data: Path) -> None:
        self.counts: Counter[str] = Counter()
        for name in TEXTS:
            with lzma.open(data / f"text/he/{name}.txt.xz", "rt", encoding="utf-8") as text:
                self.counts.update(re.findall("[א-ת]+(?:[\"'][א-ת]+)?", text.read()))
        own = re.findall("[א-ת]+", Path(__file__).with_name("hebrew.txt").read_text(encoding="utf-8"))
        self.counts.update(dict.fromkeys(own, EVERYDAY_COUNT))
        self.entries: dict[str, list[tuple[str, Cell]]] = defaultdict(list)
        self.forms: dict[Lexeme, dict[Cell, list[str]]] = defaultdict(dict)
        listed = list(_listed_words())
        self._add(listed, infinitives_only=False)
        # An infinitive that is spelt like another word behind its ל is listed under that word.
        self._add([f"ל{word}" for word in listed if f"ל{word}" in self.counts], True)
        self._rename()
        self.lexeme_counts: dict[Lexeme, float] = {}
        self._shares: dict[Cell | tuple[str, str], float] = {}
        self._weigh()

    def _add(self, words: list[str], infinitives_only: bool) -> None:
        for word, paths in zip(words, Hspell().analyse(words), strict=True):
            for only, *others in paths:
                cell = _cell(only.upos, only.feats or "")
                if others or (infinitives_only and cell.state != "Inf") or cell.upos == "NUM":
                    continue
                if only.form == word and (only.lemma, cell) not in self.entries[word]:
                    self.entries[word].append((only.lemma, cell))
                    self.forms[only.lemma, cell.upos].setdefault(cell, []).append(word)

    def _rename(self) -> None:
        """Hspell files ספרדי under ספרד, and a few infinitives under themselves."""
        for (lemma, upos), forms in list(self.forms.items()):
            if upos not in ("NOUN", "ADJ", "VERB") or any(
                lemma in each and (upos != "VERB" or cell.state != "Inf") for cell, each in forms.items()
            ):
                continue
            plain = [each[0] for cell, each in forms.items() if not cell.state and not cell.suffix]
            new = min(plain, key=lambda form: (len(form), not form.endswith("י")), default="")
            new = new[:-1] if new.endswith("ים") else new
            if upos == "VERB" and len(forms) > 1:
                continue
            del self.forms[lemma, upos]
            for cell, each in forms.items():
                for form in each:
                    self.entries[form].remove((lemma, cell))
                    self.entries[form] += [(new, cell)] * bool(new)
                if new:
                    self.forms[new, upos].setdefault(cell, []).extend(each)

    def readings(self, token: str) -> list[Reading]:
        found = []
        for cut in range(min(len(token) - 1, 5)):
            prefix, base = token[:cut], token[cut:]
            if prefix and not _PREFIX.fullmatch(prefix):
                continue
            entries = self.entries.get(base) or (self.entries.get(base[1:], []) if base[:2] == "וו" else [])
            found += [Reading(prefix, *entry) for entry in entries if _takes(prefix, entry[1])]
        return found

    def weight(self, reading: Reading) -> float:
        """How often raw text is expected to hold this reading."""
        prefix, lemma, cell = reading
        count = self.lexeme_counts.get((lemma, cell.upos), 0) + 0.3
        return count * self._shares.get(cell, 1e-5) * self._shares.get((prefix, cell.upos), 1e-5)

    def everyday_weight(self, reading: Reading) -> float:
        personal = (reading.cell.suffix or reading.cell.person)[:1] in ("1", "2")
        return self.weight(reading) * (PERSONAL_BOOST if personal else 1)

    def _weigh(self) -> None:
        """Expectation maximisation. Counts are damped, or one frequent homograph would do too much."""
        tokens = [(count**0.6, self.readings(token)) for token, count in self.counts.items() if count > 1]
        for _ in range(4):
            lexemes: dict[Lexeme, float] = defaultdict(float)
            parts: dict[Cell | tuple[str, str], float] = defaultdict(float)
            tags: dict[str, float] = defaultdict(float)
            for count, readings in tokens:
                weights = [self.weight(reading) for reading in readings]
                total = sum(weights)
                for (prefix, lemma, cell), weight in zip(readings, weights, strict=True):
                    share = count * weight / total
                    lexemes[lemma, cell.upos] += share
                    parts[cell] += share
                    parts[prefix, cell.upos] += share
                    tags[cell.upos] += share
            self.lexeme_counts = dict(lexemes)
            self._shares = {
                part: (count + 1) / tags[part.upos if isinstance(part, Cell) else part[1]]
                for part, count in parts.items()
            }

    def binyan(self, lemma: str) -> str:
        forms = self.forms[lemma, "VERB"]
        present = forms.get(Cell("VERB", "Part", "", "Masc", "Sing"), [""])[0]
        active = Cell("VERB", "Inf") in forms or any(cell.state == "Imp" for cell in forms)
        if not present.startswith("מ") or (lemma[0] == "מ" and not present.startswith("ממ")):
            return "NIFAL" if lemma[0] == present[:1] == "נ" and len(lemma) > 3 else "PAAL"
        if present[1:2] == "ה" or lemma[0] != "ה":
            return "PIEL" if active else "PUAL"
        if not active:
            return "HUFAL"
        reflexive = re.match("ה(ת|[סש]ת|צט|זד|י[דטת])..", lemma) and not re.fullmatch("ה..י.", lemma)
        return "HITPAEL" if reflexive else "HIFIL"


def _takes(prefix: str, cell: Cell) -> bool:
    if cell.state == "Yes":
        return prefix[-1:] in ("ב", "כ", "מ")
    if prefix.endswith("ה"):
        return not cell.suffix and cell.state in ("", "Part")
    if cell.state == "Imp":
        return prefix in ("", "ו")
    return cell.state not in ("Past", "Fut", "Inf") or prefix[-1:] in ("", "ו", "ש")
