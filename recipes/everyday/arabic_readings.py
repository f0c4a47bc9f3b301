"""An analyser: the ways to read a token as clitics and a word of the lexicon, each with a weight."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from recipes.everyday.arabic_lexicon import Entry, Lexicon
from recipes.everyday.arabic_verbs import PERSONS, verb_tag
from recipes.everyday.arabic_words import PRONOUN_LEMMA, Word, bare, fold

PROCLITICS = {
    "و": ("وَ", "CCONJ", "C---------", "cc"),
    "ف": ("فَ", "CCONJ", "C---------", "cc"),
    "ب": ("بِ", "ADP", "P---------", "case"),
    "ل": ("لِ", "ADP", "P---------", "case"),
    "ك": ("كَ", "ADP", "P---------", "case"),
    "س": ("سَ", "AUX", "F---------", "aux"),
}
_JOINED = "ي نا ك ك كما كم كن ه ها هما هما هم هن"
SUFFIXES = dict(zip(PERSONS, _JOINED.split(), strict=True))
_PERSON_OF = {suffix: person for person, suffix in reversed(SUFFIXES.items())} | {"ني": "1MS"}
_PREFIXES = [a + b for a, b in product(("", "و", "ف"), ("", "ب", "ل", "ك", "س"))]
# How much of a lemma's rate falls to each of its forms, and how much a clitic takes away.
_PERSON_SHARES = {"3MS": 0.25, "3FS": 0.15, "1MS": 0.03, "1MP": 0.03, "3MP": 0.02}
_RARE_PERSON_SHARE, _CLITIC_SHARE = 0.002, 0.05


class Reading(NamedTuple):
    """The `xpos` of a noun or an adjective stops before its case, unless its ending shows one."""

    form: str
    lemma: str
    upos: str
    xpos: str
    weight: float
    prefix: str = ""
    suffix: str = ""


def proclitic(letter: str, host: Word | None) -> Word:
    lemma, upos, xpos, deprel = PROCLITICS[letter]
    deprel = "mark" if host and deprel == "case" and host.upos == "VERB" else deprel
    return Word(letter, head=host, deprel=deprel if host else "_").label(lemma, upos, xpos)


def pronoun(form: str, case: str, person: str | None = None) -> Word:
    return Word(form).label(PRONOUN_LEMMA, "PRON", f"SP---{person or _PERSON_OF[form]}{case}-")


def nominal_forms(entry: Entry) -> Iterator[tuple[str, str, float]]:
    """Each form without the article, the start of its tag, and its share of the lemma's occurrences."""
    letters = bare(entry.lemma)
    stem = re.sub("ى$", "ي", letters.removesuffix("ة"))
    is_adjective = entry.upos == "ADJ"
    male, female = ("A-----M", "A-----F") if is_adjective else ("N------", "N------")
    yield letters, f"{male}S", 0.4 if is_adjective else 0.7
    if letters[-1] not in "ةىا":
        yield f"{letters}ا", f"{male}S4I", 0.02
    if is_adjective:
        yield entry.feminine or f"{stem}ة", f"{female}S", 0.4
        yield f"{stem}تان", f"{female}D1", 0.001
        yield f"{stem}تين", f"{female}D2", 0.002
    dual = stem + "ت" * letters.endswith("ة")
    yield f"{dual}ان", f"{male}D1", 0.002
    yield f"{dual}ين", f"{male}D2", 0.008
    yield f"{dual}ي", f"{male}D2R", 0.001
    yield f"{stem}ات", f"{female}P", 0.15 if letters.endswith("ة") else 0.02
    if not letters.endswith("ة") and (is_adjective or entry.is_person):
        short = re.sub("\u0650ي$|\u064eى$", "", entry.lemma)
        yield f"{bare(short)}ون", f"{male}P1", 0.01
        yield f"{bare(short)}ين", f"{male}P2", 0.03
    for plural in entry.plurals:
        yield plural, f"{male}P", 0.2
        if plural[-1] not in "ةىاء":
            yield f"{plural}ا", f"{male}P4I", 0.01


def _restored(stem: str) -> list[str]:
    """The words that may be spelt so before a pronoun."""
    last = {"ت": "ة", "ا": "ى", "ئ": "ء", "ؤ": "ء", "و": "وا"}.get(stem[-1])
    return [stem, stem[:-1] + last] if last else [stem]


class Analyser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.known: dict[str, list[Reading]] = defaultdict(list)
        for entry in lexicon.entries.values():
            for form, xpos, share in self._forms(entry):
                self.known[fold(form)].append(
                    Reading(form, entry.lemma, entry.upos, xpos, entry.rate * share)
                )
        words = [word for each in lexicon.treebank for word in each.words]
        closed = Counter((bare(w.form), w.lemma, w.upos, w.xpos) for w in words if w.xpos[0] in "CDFPQSI")
        closed.update((bare(w.form), w.lemma, w.upos, w.xpos) for w in words if w.xpos[:4:3] == "VP")
        closed.update((bare(w.form), w.lemma, w.upos, w.xpos) for w in words if w.lemma == "لَيس")
        for (form, lemma, upos, xpos), count in closed.items():
            self.known[fold(form)].append(Reading(form, lemma, upos, xpos, count * 4))
        self.readings = cache(self._readings)

    def _forms(self, entry: Entry) -> Iterator[tuple[str, str, float]]:
        if entry.upos == "PROPN":
            yield bare(entry.lemma), "Z", 1
        elif entry.upos != "VERB":
            yield from nominal_forms(entry)
        elif entry.rate > 0.1 and entry.lemma in self.lexicon.conjugator.stems:
            for person in PERSONS:
                seen = set()
                for tense in "PISJC" if person[0] == "2" else "PISJ":
                    form = self.lexicon.conjugator.form(entry.lemma, tense, person)
                    if form and form not in seen:
                        seen.add(form)
                        share = _PERSON_SHARES.get(person, _RARE_PERSON_SHARE)
                        yield form, verb_tag(tense, person), share / 5 if tense in "SJ" else share

    def _readings(self, token: str) -> list[Reading]:
        """The likeliest comes first."""
        token, found = bare(token), []
        for prefix in filter(token.startswith, _PREFIXES):
            rest = token[len(prefix) :]
            stems = [(rest, "")]
            if prefix.endswith("ل") and rest.startswith("ل"):
                stems += [(f"ا{rest}", ""), (f"ال{rest}", "")]
            for suffix in filter(rest.endswith, _PERSON_OF):
                if len(stem := rest[: -len(suffix)]) > 1:
                    stems += [(each, suffix) for each in _restored(stem)]
            for stem, suffix in stems:
                share = _CLITIC_SHARE ** (len(prefix) + bool(suffix))
                for each in self.whole(stem):
                    if _takes(each, prefix, suffix):
                        form = each.form if fold(each.form) != each.form and stem == fold(stem) else stem
                        # A writer drops hamzas, but adds none.
                        fit = 1 if stem in (fold(stem), each.form) else 0.02
                        weight = each.weight * share * fit
                        found.append(each._replace(form=form, weight=weight, prefix=prefix, suffix=suffix))
        return sorted(found, key=lambda each: -each.weight)

    def whole(self, stem: str) -> Iterator[Reading]:
        """The readings with no clitic."""
        yield from self.known.get(fold(stem), ())
        if stem.startswith("ال"):
            for each in self.known.get(fold(stem[2:]), ()):
                if each.xpos[0] in "NAZ" and not each.xpos.endswith(("4I", "2R")):
                    yield each._replace(form=f"ال{each.form}")


def _takes(reading: Reading, prefix: str, suffix: str) -> bool:
    kind, particle = reading.xpos[0], prefix.lstrip("وف")
    if kind in "CDFP" or reading.xpos[:2] == "SP":
        return not suffix and (not particle or (particle in "بلك" and fold(reading.form) in ("ان", "دون")))
    if kind == "V":
        fits_tense = not particle or (particle in "لس" and reading.xpos[1] == "I")
        return fits_tense and suffix != "ي"
    is_free = kind in "NA" and not reading.form.startswith("ال") and len(reading.xpos) < 10
    return particle != "س" and (not suffix or (is_free and suffix != "ني"))
