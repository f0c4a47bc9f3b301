"""Conjugation by the tables of Camel Morph, in the active voice."""

import csv
import lzma
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recipes.everyday.arabic_words import as_lemma, bare, from_buckwalter

PERSONS = ("1MS", "1MP", "2MS", "2FS", "2MD", "2MP", "2FP", "3MS", "3FS", "3MD", "3FD", "3MP", "3FP")
# The perfect, the imperfect's indicative, subjunctive and jussive, and the imperative.
TENSES = "PISJC"
_CAMEL_PERSONS = {"1MS": "1S", "1MP": "1P", "2MD": "2D"}
_STEM_TABLES = {"P": "PV", "I": "IV", "S": "IV", "J": "IV", "C": "CV"}


class Morph(NamedTuple):
    """It fits where one of each group of `needs` holds, and then `gives` hold too."""

    letters: str
    needs: tuple[frozenset[str], ...]
    gives: frozenset[str]

    def fits(self, conditions: frozenset[str]) -> bool:
        return all(group & conditions for group in self.needs)


def table(folder: Path, name: str) -> list[dict[str, str]]:
    with lzma.open(folder / f"MSA-{name}.csv.xz", "rt", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["DEFINE"] in ("LEXICON", "MORPH")]


def camel_lemma(row: dict[str, str]) -> str:
    return as_lemma(from_buckwalter(row["LEMMA"].partition("-")[0]))


def verb_tag(tense: str, person: str) -> str:
    """PADT gives an imperative no person."""
    if tense == "C":
        return f"VCJ---{person[1:]}--"
    return f"VP-A-{person}--" if tense == "P" else f"VI{tense}A-{person}--"


def _morph(row: dict[str, str]) -> Morph:
    needs = [each for each in row["COND-T"].split() if each not in ("else", "_") and each[0] != "!"]
    groups = tuple(frozenset(each.split("||")) for each in needs)
    return Morph(bare(from_buckwalter(row["FORM"].strip())), groups, frozenset(row["COND-S"].split()))


def _choose(morphs: Iterable[Morph], conditions: frozenset[str]) -> Morph:
    """The one that asks the most of those that fit, which is what the tables' `else` comes to."""
    fitting = (each for each in morphs if each.fits(conditions))
    return max(fitting, key=lambda each: len(each.needs), default=Morph("", (), frozenset()))


class Conjugator:
    def __init__(self, folder: Path) -> None:
        self.affixes: dict[str, list[Morph]] = defaultdict(list)
        for row in table(folder, "Verb-MORPH"):
            name = row["CLASS"].strip("[]")
            self.affixes[row["FUNC"] if name in ("PVSuff", "CVSuff") else name].append(_morph(row))
        self.stems: dict[str, dict[str, list[Morph]]] = defaultdict(lambda: defaultdict(list))
        for name in ("PV", "IV", "CV"):
            for row in table(folder, f"Verb-LEX-{name}"):
                if name == "CV" and row["PATTERN_ABSTRACT"] == ">a1o2a3":
                    # The tables give most imperatives of the fourth form the alif of the first.
                    row["FORM"] = re.sub(r"^(\{[iu]|(?![>|]))", ">a", row["FORM"])
                self.stems[camel_lemma(row)][name].append(_morph(row))
        self._around = cache(self._affixes_around)

    def is_transitive(self, lemma: str) -> bool:
        return any("intrans" not in stem.gives for stem in self.stems[lemma]["PV"])

    def form(self, lemma: str, tense: str, person: str, *, before_pronoun: bool = False) -> str | None:
        """The verb's letters, or None where it has no such form."""
        for stem in self.stems[lemma][_STEM_TABLES[tense]]:
            prefix, suffix, conditions = self._around(stem.gives, tense, person, before_pronoun)
            if stem.fits(conditions):
                return (prefix + stem.letters + suffix).replace("أا", "آ")
        return None

    def _affixes_around(
        self, conditions: frozenset[str], tense: str, person: str, before_pronoun: bool
    ) -> tuple[str, str, frozenset[str]]:
        name, person = _STEM_TABLES[tense], _CAMEL_PERSONS.get(person, person)
        conditions |= {"enc0"} if before_pronoun else set()
        prefix = ""
        if name == "IV":
            marker = _choose(self.affixes[f"IVPref.{person}"], conditions)
            prefix = marker.letters + _choose(self.affixes["IVPreBuff"], conditions | marker.gives).letters
            person = f"{tense}.{person}"
        ending = _choose(self.affixes[f"{name}Suff.{person}"], conditions)
        conditions |= ending.gives
        return prefix, _choose(self.affixes[f"{name}Buff"], conditions).letters + ending.letters, conditions
