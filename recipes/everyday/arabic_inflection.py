"""Words in the form that a sentence needs, and the token that several of them are written as."""

import re
from dataclasses import dataclass

from recipes.everyday.arabic_lexicon import Entry, Lexicon
from recipes.everyday.arabic_readings import SUFFIXES, nominal_forms, pronoun
from recipes.everyday.arabic_verbs import PERSONS, verb_tag
from recipes.everyday.arabic_words import Word, bare

# Verbs that have one tense only, which the tables leave out.
_DEFECTIVE = {
    "ليس": ("لَيس", "لست لسنا لست لست لستما لستم لستن ليس ليست ليسا ليستا ليسوا لسن"),
    "تعال": ("تَعَالَى", "- - تعال تعالي تعاليا تعالوا تعالين - - - - - -"),
}
_ALONE = "أنا نحن أنت أنت أنتما أنتم أنتن هو هي هما هما هم هن"
_INDEPENDENT = dict(zip(PERSONS, _ALONE.split(), strict=True))
_COPULAS = ("كان", "ليس")


@dataclass(eq=False)
class Inflected(Word):
    """`bound` is how a verb is written before a pronoun."""

    bound: str | None = None


def verb(lexicon: Lexicon, lemma: str, tense: str, person: str) -> Word | None:
    # Nothing in writing tells the feminine of this person from the masculine.
    person = "2MS" if (tense, person) == ("P", "2FS") else person
    if lemma in _DEFECTIVE:
        lemma, forms = _DEFECTIVE[lemma]
        form = bound = forms.split()[PERSONS.index(person)]
    else:
        form = lexicon.conjugator.form(lemma, tense, person) or ""
        bound = lexicon.conjugator.form(lemma, tense, person, before_pronoun=True) or ""
    upos = "AUX" if bare(lemma) in _COPULAS else "VERB"
    return Inflected(form, bound=bound).label(lemma, upos, verb_tag(tense, person)) if len(form) > 1 else None


def personal_pronoun(person: str, case: str) -> Word:
    """The nominative stands alone, and the other cases are suffixes."""
    person = "3MD" if person == "3FD" else "2MS" if person == "2FS" and case != "1" else person
    form = _INDEPENDENT[person] if case == "1" else SUFFIXES[person]
    return pronoun("ني" if (person, case) == ("1MS", "4") else form, case, person)


def nominal_options(entry: Entry, case: str) -> list[tuple[str, str, float]]:
    """The forms of a noun or an adjective that can have this case."""
    ending = "1" if case == "1" else "2"
    return [each for each in nominal_forms(entry) if each[1][8:] in ("", ending)]


def nominal(entry: Entry, form: str, start: str, case: str, state: str) -> Word:
    """`form` and `start` are from `nominal_options`."""
    is_plural = start[7] == "P"
    if start[8:]:
        form = form[:-1] if state == "R" else form
    elif state == "I" and case == "4":
        is_diptote = (is_plural and re.match("..ا..", form)) or (
            entry.upos == "ADJ" and re.match("أ...$", form)
        )
        takes_alif = not (is_diptote or form.endswith(("ة", "ى", "ا", "اء", "أ")))
        form += "ا" * (takes_alif and not (is_plural and form.endswith("ات")))
    elif state == "I" and not is_plural and entry.lemma.endswith("\u0650ي") and form.endswith("ي"):
        form = form[:-1] if len(form) % 2 else form
    return Word("ال" * (state == "D") + form).label(entry.lemma, entry.upos, start[:8] + case + state)


def written(words: list[Word]) -> str:
    """The token. As in PADT, a preposition's form changes with it, and a noun's or a verb's does not."""
    text = ""
    for word, after in zip(words, [*words[1:], None], strict=True):
        letters = _before_pronoun(word, after) if after and after.upos == "PRON" else word.form
        if text.endswith("ل") and len(text) < 3 and letters.startswith("ال"):
            letters = letters[2:] if letters.startswith("الل") else letters[1:]
        text += letters
    return text


def _before_pronoun(word: Word, suffix: Word) -> str:
    form = word.form
    if isinstance(word, Inflected) and word.bound:
        return word.bound
    if word.upos == "ADP":
        word.form = form = re.sub("ى$", "ي", form)
        if form in ("من", "عن") and suffix.xpos[5] == "1":
            suffix.form = "نا" if suffix.form == "نا" else "ني"
            return form[:-1]
        return form[:-1] if form.endswith("ي") and suffix.form == "ي" else form
    if word.upos not in ("NOUN", "ADJ"):
        return form
    if form.endswith("اء"):
        return form[:-1] + ("ئ" if suffix.form == "ي" else {"1": "ؤ", "2": "ئ"}.get(word.xpos[8], "ء"))
    if suffix.form == "ي" and form.endswith("ي"):
        return form[:-1]
    return re.sub("ة$", "ت", re.sub("ى$", "ا", form))
