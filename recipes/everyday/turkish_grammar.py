"""Turkish inflection: a stem and an `Inflection` give a written word."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

VOWELS = "aeıioöuüâîû"
PERSONS = ("1s", "2s", "3s", "1p", "2p", "3p")
_HIGH = dict(zip(VOWELS, "ıiıiuüuüıiu", strict=True))
_FRONTED = dict(zip("aıouâû", "eiöüeü", strict=True))
_VOICED = {"p": "b", "ç": "c", "t": "d", "k": "ğ", "g": "ğ"}
_LAST_VOWEL = re.compile(f"([{VOWELS}])[^{VOWELS}]*$")

# A is a or e, I is one of ı i u ü, D is d or t, C is c or ç, and K is a k that softens before a vowel.
# A letter in brackets stands only where it keeps two vowels, or two consonants, apart.
POSSESSORS = dict(zip(PERSONS, ("(I)m", "(I)n", "(s)I", "(I)mIz", "(I)nIz", "lArI"), strict=True))
CASES = {"nom": "", "acc": "(y)I", "dat": "(y)A", "loc": "DA", "abl": "DAn", "gen": "(n)In", "ins": "(y)lA"}
COPULAS = {"is": "", "dir": "DIr", "was": "(y)DI", "said": "(y)mIş", "if": "(y)sA", "while": "(y)ken"}
TENSES = {
    "past": "DI",
    "narr": "mIş",
    "prog": "Iyor",
    "fut": "(y)AcAK",
    "aor": "",
    "nec": "mAlI",
    "des": "sA",
}
WISHES = {
    "imp": {"2s": "", "3s": "sIn", "2p": "(y)In", "3p": "sInlAr"},
    "opt": {"1s": "(y)AyIm", "1p": "(y)AlIm"},
    "polite": {"2p": "(y)InIz"},
}
VERBAL_NOUNS = {"inf": "mAk", "ma": "mA", "dik": "DIK", "acak": "(y)AcAK", "an": "(y)An"}
CONVERBS = {"ip": "(y)Ip", "arak": "(y)ArAk", "inca": "(y)IncA", "dikca": "DIkçA", "madan": "mAdAn"}
VERB_SUFFIXES = TENSES | {"makta": "mAktA"} | VERBAL_NOUNS | CONVERBS
_LONG_ENDINGS = dict(zip(PERSONS, ("(y)Im", "sIn", "", "(y)Iz", "sInIz", "lAr"), strict=True))
_SHORT_ENDINGS = dict(zip(PERSONS, ("m", "n", "", "k", "nIz", "lAr"), strict=True))


class Stem(NamedTuple):
    """A lemma, its tag, and Zemberek's attributes. A compound's `root` lacks its possessive: buzdolap."""

    lemma: str
    upos: str
    attributes: frozenset[str] = frozenset()
    root: str = ""


class Inflection(NamedTuple):
    """The suffixes of a word, named by the keys of the tables above, in the order that they are written."""

    voice: str = ""
    able: bool = False
    negative: bool = False
    form: str = ""
    plural: bool = False
    possessor: str = ""
    case: str = ""
    ki: bool = False
    copula: str = ""
    person: str = ""


def lower(text: str) -> str:
    """Return `text` in Turkish lower case."""
    return text.replace("I", "ı").replace("İ", "i").lower()


def capitalised(text: str) -> str:
    """Return `text` with a Turkish capital first."""
    return text[:1].replace("i", "İ").upper() + text[1:]


def syllables(word: str) -> int:
    """Count the vowels of `word`."""
    return sum(letter in VOWELS for letter in word)


def before_vowel(stem: Stem) -> str:
    """Spell `stem` as it is before a vowel: kitab, burn, hakk."""
    word = stem.root or stem.lemma
    if "Voicing" in stem.attributes and word[-1] in _VOICED:
        word = word[:-1] + ("g" if word.endswith("nk") else _VOICED[word[-1]])
    if "Doubling" in stem.attributes:
        word += word[-1]
    if "LastVowelDrop" in stem.attributes and stem.upos != "VERB":
        word = word[:-2] + word[-1]
    return word


def _harmony(word: str) -> str:
    found = _LAST_VOWEL.search(word)
    return found[1] if found else "e"


def attach(word: str, suffix: str, stem: Stem | None = None) -> str:
    """Add `suffix`, written as in the tables above, to `word`. Give `stem` when `word` is still bare."""
    if not suffix:
        return word
    open_ended = word[-1] in VOWELS
    if suffix[0] == "(":
        suffix = (suffix[1] if (suffix[1] == "I") != open_ended else "") + suffix[3:]
    if suffix == "Iyor" and open_ended:
        word = word[:-1] if syllables(word) > 1 else word[:-1] + "i"
        suffix = "yor" if word[-1] in VOWELS else suffix
    vowel = _harmony(word)
    if stem and "InverseHarmony" in stem.attributes:
        vowel = _FRONTED.get(vowel, vowel)
    if word[-1] == "K":
        word = word[:-1] + ("ğ" if suffix[0] in "AI" else "k")
    elif stem and suffix[0] in "AI" and not open_ended:
        word = before_vowel(stem)
    for letter in suffix:
        if letter == "A":
            letter = "a" if _HIGH[vowel] in "ıu" else "e"
        elif letter == "I":
            letter = _HIGH[vowel]
        elif letter in "DC":
            letter = {"D": "dt", "C": "cç"}[letter][word[-1] in "çfhkpsşt"]
        vowel = letter if letter in VOWELS else vowel
        word += letter
    return word


def _verb_suffixes(stem: Stem, wanted: Inflection) -> list[str]:
    last, suffixes = stem.lemma[-1], []
    if wanted.voice == "pass":
        suffixes.append("(I)n" if last in VOWELS + "l" else "Il")
    elif wanted.voice == "cau":
        suffixes.append("t" if last in VOWELS + "lr" and syllables(stem.lemma) > 1 else "DIr")
    if wanted.able:
        suffixes.append("(y)A" if wanted.negative else "(y)Abil")
    if wanted.negative:
        suffixes.append("mA")
    if wanted.form in WISHES:
        return [*suffixes, WISHES[wanted.form][wanted.person]]
    if wanted.form != "aor":
        return [*suffixes, VERB_SUFFIXES[wanted.form]]
    if wanted.negative:
        return [*suffixes, "" if wanted.person in ("1s", "1p") and not wanted.copula else "z"]
    return [
        *suffixes,
        "Ar" if not suffixes and last not in VOWELS and "Aorist_A" in stem.attributes else "(I)r",
    ]


def _noun_suffixes(stem: Stem, wanted: Inflection) -> list[str]:
    suffixes = ["lAr"] if wanted.plural and wanted.possessor != "3p" else []
    if wanted.possessor:
        suffixes.append(POSSESSORS[wanted.possessor])
    case = CASES[wanted.case or "nom"]
    if case and wanted.possessor in ("3s", "3p") and wanted.case != "ins":
        case = "n" + re.sub(r"\(.\)", "", case)
    suffixes.append(case)
    if stem.lemma == "su" and suffixes[0].startswith(("(I)", "(s)", "(n)")):
        suffixes[0] = "yI" + suffixes[0][3:].removeprefix("I")
    return suffixes


def _predicate_suffixes(wanted: Inflection) -> tuple[list[str], list[str]]:
    """Return the personal ending that stays on the host, and the suffixes of the copula."""
    if not wanted.person or wanted.form in WISHES:
        return [], [COPULAS.get(wanted.copula, "")]
    short = wanted.copula in ("was", "if") or (
        wanted.copula in ("", "dir") and wanted.form in ("past", "des")
    )
    short |= wanted.form == "aor" and wanted.negative and wanted.person == "1s" and not wanted.copula
    ending = (_SHORT_ENDINGS if short else _LONG_ENDINGS)[wanted.person]
    if not wanted.copula:
        return [ending], []
    if wanted.form and (wanted.person == "3p" or wanted.copula == "dir"):
        return [ending], [COPULAS[wanted.copula]]
    return [], [COPULAS[wanted.copula], ending]


def inflect(stem: Stem, wanted: Inflection) -> tuple[str, str, str]:
    """Return the word's host, its -ki and its copula, of which the last two may be empty."""
    bare = stem.root or stem.lemma
    suffixes = _verb_suffixes(stem, wanted) if stem.upos == "VERB" else []
    ending, copula = _predicate_suffixes(wanted)
    suffixes = [suffix for suffix in (*suffixes, *_noun_suffixes(stem, wanted), *ending) if suffix]
    word = bare
    if stem.upos == "VERB" and suffixes:
        if bare in ("de", "ye") and suffixes[0].startswith("(y)A" if bare == "de" else "(y)"):
            word = bare[0] + "i"
        elif wanted.voice == "pass" and "LastVowelDrop" in stem.attributes:
            word = bare[:-2] + bare[-1]
    for suffix in suffixes:
        word = attach(word, suffix, stem if word == bare else None)
    host = len(word)
    word += "ki" * wanted.ki
    for suffix in copula:
        word = attach(word, suffix, stem if word == bare else None)
    word = word.replace("K", "k")
    if (
        not suffixes
        and word.startswith(before_vowel(stem))
        and word[len(before_vowel(stem)) :][:1] in tuple(VOWELS)
    ):
        host = len(before_vowel(stem))
    return word[:host], "ki" * wanted.ki, word[host + 2 * wanted.ki :]


def _declensions() -> Iterator[Inflection]:
    for plural, possessor, case in product((False, True), ("", *PERSONS), CASES):
        if plural or possessor != "3p":
            yield Inflection(plural=plural, possessor=possessor, case=case)


def noun_paradigm() -> Iterator[Inflection]:
    """Yield the inflections of a noun or an adjective, the plainer ones first."""
    yield from _declensions()
    for declined in _declensions():
        if declined.case in ("loc", "gen"):
            yield declined._replace(ki=True)
        if declined.case in ("nom", "loc", "abl", "ins"):
            yield declined._replace(copula="while")
            yield declined._replace(copula="dir", person="3s")
            for copula, person in product(("is", "was", "said", "if"), PERSONS):
                if (copula, person) != ("is", "3s"):
                    yield declined._replace(copula=copula, person=person)


def _conjugations() -> Iterator[Inflection]:
    for form, person in product((*TENSES, "makta"), PERSONS):
        yield Inflection(form=form, person=person)
        for copula in {"past": ("if",), "des": ("was",), "nec": ("was", "said")}.get(
            form, ("was", "said", "if")
        ):
            yield Inflection(form=form, copula=copula, person=person)
    yield from (Inflection(form=form, copula="dir", person="3s") for form in ("narr", "fut", "nec", "makta"))
    yield from (Inflection(form=form, copula="while") for form in ("aor", "prog"))
    yield from (
        Inflection(form=form, person=person) for form, endings in WISHES.items() for person in endings
    )
    yield from (Inflection(form=form) for form in (*CONVERBS, "an", "acak"))
    yield from (Inflection(form=form, possessor=who) for form, who in product(("dik", "acak"), PERSONS))
    yield from (Inflection(form="inf", case=case) for case in ("nom", "loc", "abl", "ins"))
    yield Inflection(form="dik", case="abl")
    for form, declined in product(("ma", "dik", "acak", "an"), _declensions()):
        if form == "ma" or bool(declined.possessor) != (form == "an"):
            yield declined._replace(form=form)


def verb_paradigm() -> Iterator[Inflection]:
    """Yield the inflections of a verb, the plainer ones first."""
    conjugations = list(_conjugations())
    for voice, able, negative in product(("", "pass", "cau"), (False, True), (False, True)):
        for conjugated in conjugations:
            if not (able and conjugated.form in WISHES) and not (negative and conjugated.form == "madan"):
                yield conjugated._replace(voice=voice, able=able, negative=negative)
