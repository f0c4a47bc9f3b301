"""Draws lemmas and inflects them, as a token's text with its words in one scheme."""

import re
import zlib
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from pathlib import Path
from random import Random

from hf_mrl.languages.record import words
from recipes.everyday.hebrew_paradigms import Cell, Paradigms, Reading, with_final
from recipes.everyday.hebrew_schemes import PRONOUNS, Person, Scheme, Word, by_person

FRAMES = Path(__file__).with_name("hebrew_frames.txt")
Inflected = tuple[str, list[Word]]

LEAST_COUNT = 1.2
DEFECTIVE_SHARE = 0.12
_SHORT = by_person("י ך ך ו ה נו כם כן ם ן")
_LONG = by_person("יי/יי/י יך ייך/ייך/יך יו יה ינו יכם יכן יהם יהן")
_WHOLE = {
    "ל": by_person("לי לך לך לו לה לנו לכם לכן להם להן"),
    "ב": by_person("בי בך בך בו בה בנו בכם בכן בהם בהן"),
    "של": by_person("שלי שלך שלך שלו שלה שלנו שלכם שלכן שלהם שלהן"),
    "את": by_person("אותי אותך אותך אותו אותה אותנו אתכם אתכן אותם אותן"),
    "מ": by_person("ממני ממך ממך ממנו ממנה מאיתנו/מאתנו מכם מכן מהם מהן"),
    "כמו": by_person("כמוני כמוך כמוך כמוהו כמוה כמונו כמוכם כמוכן כמוהם כמוהן"),
    "בין": by_person("ביני בינך בינך בינו בינה בינינו ביניכם ביניכן ביניהם ביניהן"),
}
_SHORT_STEMS = {"עם": "אית אית אית אית את עמ עימ"} | {
    lemma: lemma for lemma in ("אצל", "בשביל", "עבור", "בגלל", "מול", "נגד", "ליד")
}
_LONG_STEMS = {"על": "על", "אל": "אל"} | {
    lemma: lemma[:-1] for lemma in ("לפני", "אחרי", "לגבי", "כלפי", "בלעדי", "מאחורי")
}
# The commoner ones stand several times.
PREPOSITIONS = [*"ללבממ", *["עם", "אל", "על"] * 2, "כמו", *_SHORT_STEMS, *_LONG_STEMS]
_OTHER_WORDS = words("לכן מכן אתם אתן אתה עמה אלי לפני אחרי לגבי כלפי בלעדי מאחורי")
_REFLEXIVES = by_person("עצמי עצמך עצמך עצמו עצמה עצמנו עצמכם עצמכן עצמם עצמן")
_NEGATIONS = by_person("איני/אינני אינך אינך אינו אינה איננו אינכם אינכן אינם אינן")
_MODALS = {"יכול": "יכול", "צריך": "צריכ", "חייב": "חייב"}
_DEFECTIVE = (("יי", "י"), ("(?<=.)וו", "ו"), ("^(.)י(?=...)", r"\1"), ("^(.)ו(?=...)", r"\1"))


class Unfit(Exception):
    """The form does not exist, or is far more often another word."""


@cache
def _framed() -> frozenset[str]:
    return frozenset(re.findall("[א-ת]+", FRAMES.read_text(encoding="utf-8")))


def is_held_out(lemma: str) -> bool:
    """A tenth of the lemmas are never inflected for training."""
    return zlib.crc32(lemma.encode()) % 10 == 0 and lemma not in _framed()


class Inflector:
    """A method raises `Unfit` where its form should not be taught.

    Args:
        paradigms: Hspell's forms.
        scheme: How words are written.
        random: The source of every choice.
        held_out: Whether to draw only the lemmas that training never sees, or only the others.
    """

    def __init__(self, paradigms: Paradigms, scheme: Scheme, random: Random, held_out: bool = False) -> None:
        self.paradigms, self.scheme, self.random = paradigms, scheme, random
        lexemes = [
            lexeme
            for lexeme, count in sorted(paradigms.lexeme_counts.items())
            if count >= LEAST_COUNT and is_held_out(lexeme[0]) == held_out and self._shares_lemma(*lexeme)
        ]
        self._pools: dict[str, tuple[list[str], list[float]]] = {}
        tests: dict[str, tuple[str, Callable[[str, Cell], bool]]] = {
            "V": ("VERB", lambda _, cell: cell.state == "Inf"),
            "T": ("VERB", lambda lemma, cell: cell.state == "Inf" and self._is_transitive(lemma)),
            "O": ("VERB", lambda _, cell: cell.state == "Inf" and bool(cell.suffix)),
            "D": ("VERB", lambda lemma, _: paradigms.binyan(lemma) in ("PUAL", "HUFAL", "NIFAL")),
            "N": ("NOUN", lambda _, cell: bool(cell.gender)),
            "A": ("ADJ", lambda _, cell: cell.gender == "Fem"),
        }
        for kind, (upos, test) in tests.items():
            lemmas = [
                lemma
                for lemma, tag in lexemes
                if tag == upos and any(test(lemma, cell) for cell in paradigms.forms[lemma, tag])
            ]
            weights = (paradigms.lexeme_counts[lemma, upos] ** 0.6 for lemma in lemmas)
            self._pools[kind] = lemmas, list(accumulate(weights))

    def _is_transitive(self, lemma: str) -> bool:
        takes_suffix = Cell("VERB", "Inf", suffix="2mp") in self.paradigms.forms[lemma, "VERB"]
        return takes_suffix or self.paradigms.binyan(lemma) in ("PIEL", "HIFIL")

    def _shares_lemma(self, lemma: str, upos: str) -> bool:
        """Whether the treebank does not file the word elsewhere, as it does ילדה under ילד."""
        if lemma in ("היה", "יכל", "הוכל", "שונות", *_MODALS) or not lemma.isalpha():
            return False
        forms = {form for forms in self.paradigms.forms[lemma, upos].values() for form in forms}
        votes = [
            count if theirs == lemma else -count
            for form in forms & self.scheme.labels.keys()
            for (theirs, tag, _), count in self.scheme.labels[form].items()
            if tag == upos and (theirs == lemma or theirs not in dict(self.paradigms.entries[form]))
        ]
        return sum(votes) >= 0

    def draw(self, kind: str) -> str:
        """A noun `N`, adjective `A`, or verb: active `V`, transitive `T`, suffixed `O` or passive `D`."""
        lemmas, weights = self._pools[kind]
        return self.random.choices(lemmas, cum_weights=weights)[0]

    def someone(self, persons: str) -> Person:
        person = self.random.choice(persons)
        number = "Sing" if self.random.random() < (0.75 if person == "1" else 0.68) else "Plur"
        feminine = self.random.random() < (0.45 if number == "Sing" else 0.12)
        return Person(person, "Fem" if feminine else "Masc", number)

    def _spell(self, lemma: str, cell: Cell, prefix: str | None) -> str:
        """A prefix of None takes the form on trust."""
        forms = self.paradigms.forms.get((lemma, cell.upos), {}).get(cell)
        if not forms:
            raise Unfit(lemma, cell)
        form = max(forms, key=self.paradigms.counts.__getitem__)
        if prefix is None:
            return form
        weight = self.paradigms.everyday_weight(Reading(prefix, lemma, cell))
        if self.random.random() < DEFECTIVE_SHARE:
            form = self._defective(form, lemma, cell)
        token = prefix + form
        rivals = (each for each in self.paradigms.readings(token) if each.lemma != lemma)
        seen = self.scheme.token_lemmas.get(token)
        if (
            any(self.paradigms.everyday_weight(rival) > 5 * weight for rival in rivals)
            or self.paradigms.counts[token] ** 0.6 > 2 + 40 * weight
            or (seen and lemma not in seen)
        ):
            raise Unfit(lemma, cell)
        return form

    def _defective(self, form: str, lemma: str, cell: Cell) -> str:
        """The form without one of the vowel letters that pointed spelling lacks."""
        binyan = self.paradigms.binyan(lemma) if cell.upos == "VERB" else ""
        patterns = list(_DEFECTIVE[:2])
        if (binyan, cell.state) == ("PIEL", "Past") or (not binyan and re.fullmatch(".י.ו.", lemma)):
            patterns.append(_DEFECTIVE[2])
        if (binyan, cell.state) == ("PUAL", "Past") or (not binyan and re.fullmatch(".ו..(ה|ן|ית)", lemma)):
            patterns.append(_DEFECTIVE[3])
        spellings = [re.sub(old, new, form, count=1) for old, new in patterns]
        return self.random.choice([spelling for spelling in spellings if spelling != form] or [form])

    def verb(
        self, lemma: str, state: str, who: Person, prefix: str | None, whom: Person | None = None
    ) -> Inflected:
        if lemma in _MODALS and state == "Part":
            ending = {"MS": "", "FS": "ה", "MP": "ים", "FP": "ות"}[who.gender[0] + who.number[0]]
            text = with_final(_MODALS[lemma] + ending).replace("חייבה", "חייבת")
            return text, [self.scheme.auxiliary(text, lemma, state, who)]
        gender = "" if who.person == "1" else who.gender
        if who.number == "Plur" and state in ("Fut", "Imp") and gender:
            gender = "Masc"
        cell = Cell("VERB", state, who.person, gender, who.number)
        if state == "Part":
            cell = Cell("VERB", state, "", who.gender, who.number)
        elif state == "Inf":
            cell = Cell("VERB", state, suffix=whom.code if whom else "")
        text = self._spell("יכל" if lemma == "יכול" else lemma, cell, prefix)
        if lemma in ("היה", "יכול"):
            return text, [self.scheme.auxiliary(text, lemma, state, who)]
        verb = self.scheme.verb(text, lemma, self.paradigms.binyan(lemma), state, who)
        return text, self.scheme.with_object(verb, whom) if whom else [verb]

    def gender(self, lemma: str) -> str:
        return next((cell.gender for cell in self.paradigms.forms.get((lemma, "NOUN"), ())), "")

    def noun(
        self, lemma: str, number: str, prefix: str | None, state: str = "", owner: Person | None = None
    ) -> Inflected:
        cell = Cell("NOUN", state, "", self.gender(lemma), number, owner.code if owner else "")
        text = self._spell(lemma, cell, prefix)
        if owner and not text.endswith(tuple(_SHORT[owner.code])):
            raise Unfit(lemma, cell)
        return text, self.scheme.nominal(text, lemma, cell, owner)

    def adjective(self, lemma: str, who: Person, prefix: str | None) -> Inflected:
        cell = Cell("ADJ", "", "", who.gender, who.number)
        text = self._spell(lemma, cell, prefix)
        return text, self.scheme.nominal(text, lemma, cell)

    def preposition(self, lemma: str, who: Person) -> Inflected:
        choice = self.random.choice
        if lemma in _WHOLE:
            text = choice(_WHOLE[lemma][who.code])
            stem = {"ממנ": "ממנ", "אות": "אות"}.get(text[:3], "")
            named = {"ממ": "מן", "מא": "מאת"}.get(text[:2], "את!" if lemma == "את" else lemma)
        elif lemma in _LONG_STEMS:
            stem, named = _LONG_STEMS[lemma], lemma
            text = stem + choice(_LONG[who.code])
        else:
            stem = choice(_SHORT_STEMS[lemma].split())
            text = stem + _SHORT[who.code][0]
            named = "את" if stem in ("אית", "את") else lemma
        if text in _OTHER_WORDS or (text, lemma) == ("אתכם", "עם"):
            raise Unfit(text)
        return text, self.scheme.preposition(text, named, stem, who)

    def pronoun(self, kind: str, who: Person) -> Inflected:
        """A personal pronoun, or `SELF` for a reflexive one, or `NOT` for the negative copula."""
        text = self.random.choice({"": PRONOUNS, "SELF": _REFLEXIVES, "NOT": _NEGATIONS}[kind][who.code])
        if kind == "NOT":
            return text, [self.scheme.auxiliary(text, "אינו", "Part", who)]
        word = self.scheme.pronoun(text, who, "Reflex=Yes" if kind else "")
        word.lemma = "עצמו" if kind else word.lemma
        return text, [word]
