"""Corrects labels that Hspell's paradigms rule out. A token's words, tags and tree stay as they are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from recipes.everyday.hebrew_paradigms import Cell, Paradigms, Reading, with_final, without_final
from recipes.everyday.hebrew_schemes import ENDINGS, PRONOUNS, Person, Scheme, Word, feature, features

# Form, lemma, UPOS and features.
Labels = tuple[str, str, str, str]

# Lemmas that IAHLT's annotators give in two ways, by UPOS.
IAHLT_SLIPS = {("יכל", "AUX"): "יכול", ("יכל", "VERB"): "יכול"}
# A treebank's lemma that is not Hspell's counts as a convention once it is this frequent.
CONVENTION = 3
_OPEN = ("NOUN", "VERB", "ADJ")
_SUFFIXES = {ending for endings in ENDINGS.values() for ending in endings}
_SURE_ENDINGS = {
    "כם": Person("2", "Masc", "Plur"),
    "כן": Person("2", "Fem", "Plur"),
    "ך": Person("2", "Masc", "Sing"),
    "י": Person("1", "Masc", "Sing"),
}


def _consonants(word: str) -> str:
    return re.sub("[וי]", "", without_final(word))


def _replace(word: Word, **named: str) -> None:
    kept = [pair for pair in word.feats.split("|") if pair.partition("=")[0] not in named]
    word.feats = features(*kept, **named)


class Mender:
    def __init__(self, paradigms: Paradigms, scheme: Scheme) -> None:
        self.paradigms, self.scheme = paradigms, scheme
        self._lemmas: Counter[tuple[str, str]] = Counter()
        # How often the treebank gives its own lemma where Hspell offers only others, by those others.
        self._instead: dict[tuple[str, str], Counter[str]] = {}
        for form, labels in scheme.labels.items():
            for (lemma, upos, _), count in labels.items():
                self._lemmas[lemma, upos] += count
                for offered, cell in paradigms.entries.get(form, ()):
                    if cell.upos == upos:
                        self._instead.setdefault((offered, upos), Counter())[lemma] += count
        self._token = cache(self._mend_token)

    def mend(self, lines: Iterable[str]) -> Iterator[str]:
        """The lines of a CoNLL-U file, corrected."""
        rows: list[list[str]] = []
        text, size = "", 1
        for line in lines:
            row = line.split("\t")
            if not line[0].isdigit() or not row[0].isdigit():
                if line[0].isdigit() and "-" in row[0]:
                    first, last = row[0].split("-")
                    text, size = row[1], int(last) - int(first) + 1
                yield line
                continue
            rows.append(row)
            if len(rows) == size:
                mended = self._token(text or row[1], tuple((*each[1:4], each[5]) for each in rows))
                for each, labels in zip(rows, mended, strict=True):
                    each[1], each[2], each[3], each[5] = labels
                    yield "\t".join(each)
                rows, text, size = [], "", 1

    def _mend_token(self, text: str, labels: tuple[Labels, ...]) -> tuple[Labels, ...]:
        words = [Word(*each) for each in labels]
        last = words[-1]
        has_suffix = len(words) > 1 and last.upos == "PRON" and "PronType=Prs" in last.feats
        has_suffix &= last.form.startswith("_") if self.scheme.htb else last.form in _SUFFIXES
        for place, word in enumerate(words):
            if word.lemma == "_":
                continue
            if not self.scheme.htb:
                word.lemma = IAHLT_SLIPS.get((word.lemma, word.upos), word.lemma)
            if word.form.isascii() and any(map(str.isalnum, word.form)):
                word.lemma = word.form
            elif word.upos in _OPEN and (word is last or has_suffix):
                prefix = "".join(each.form for each in words[:place] if each.form != "ה_")
                self._mend_word(word, text.removeprefix(prefix), has_suffix)
        if has_suffix:
            self._mend_suffix(last, text)
        return tuple((word.form, word.lemma, word.upos, word.feats) for word in words)

    def _mend_suffix(self, pronoun: Word, text: str) -> None:
        pronoun.lemma = "הוא"
        written = text if self.scheme.htb else pronoun.form
        who = next((who for ending, who in _SURE_ENDINGS.items() if written.endswith(ending)), None)
        # In HTB the token is all there is, and a noun's own כ may stand before ם or ן.
        if (
            who
            and feature(pronoun, "Person") != who.person
            and not (self.scheme.htb and who.number == "Plur")
        ):
            _replace(pronoun, **dict(pair.split("=") for pair in self.scheme.agreement(who).split("|")))
            pronoun.form = f"_{PRONOUNS[who.code][0]}" if self.scheme.htb else pronoun.form

    def _mend_word(self, word: Word, written: str, has_suffix: bool) -> None:
        entries = self.paradigms.entries
        listed = entries.get(written) or (entries.get(written[1:], []) if written[:2] == "וו" else [])
        offered = [
            (lemma, cell)
            for lemma, cell in listed
            if cell.upos == word.upos and bool(cell.suffix) == has_suffix
        ]
        if not any(lemma == word.lemma for lemma, _ in listed) and not self._is_fair(word, written, offered):
            if offered:
                self._take_lemma(word, offered)
            elif word.lemma != word.form and (with_final(word.lemma), word.upos) in self.paradigms.forms:
                word.lemma = with_final(word.lemma)
            if self.scheme.htb and word.form.endswith("_"):
                word.form = f"{word.lemma}_"
        finite = [cell for lemma, cell in offered if lemma == word.lemma and cell.person]
        if word.upos == "VERB" and finite and feature(word, "Person") and "VerbForm" not in word.feats:
            self._mend_person(word, finite)

    def _is_fair(self, word: Word, written: str, offered: list[tuple[str, Cell]]) -> bool:
        """Whether the lemma is a treebank's convention, or that of a fuller or leaner spelling."""
        if any(
            self._instead.get((lemma, word.upos), {}).get(word.lemma, 0) >= CONVENTION for lemma, _ in offered
        ):
            return True
        is_listed = self._lemmas[word.lemma, word.upos] >= CONVENTION or word.lemma in self.paradigms.entries
        if word.upos == "NOUN" and word.lemma.endswith("י") and written == f"{word.lemma}ם":
            return is_listed
        if written == word.lemma and word.upos == "NOUN" and written.endswith(("יים", "ין")):
            return True
        if self._lemmas[word.lemma, word.upos] >= CONVENTION and word.upos != "VERB":
            variants = {_consonants(re.sub("[אה]", "", lemma)) for lemma, _ in offered}
            if written == word.lemma or _consonants(re.sub("[אה]", "", word.lemma)) in variants:
                return True
        if (word.lemma, word.upos) not in self.paradigms.forms:
            return word.lemma == "שונות" or "Mod" in word.feats or "Abbr" in word.feats
        if word.upos == "NOUN" and written == f"{without_final(word.lemma)}י" and "Cons" in word.feats:
            return True
        if word.upos == "NOUN" and re.fullmatch(
            f"{re.escape(without_final(word.lemma))}י?(ה|ת|ות).*", written
        ):
            return True
        forms = (form for each in self.paradigms.forms[word.lemma, word.upos].values() for form in each)
        return any(len(form) > len(written) and _consonants(form) == _consonants(written) for form in forms)

    def _take_lemma(self, word: Word, offered: list[tuple[str, Cell]]) -> None:
        def fit(entry: tuple[str, Cell]) -> float:
            lemma, cell = entry
            agreed = sum(
                f"={value}" in word.feats for value in (cell.state, cell.person, cell.number) if value
            )
            return self.paradigms.weight(Reading("", lemma, cell)) * 10**agreed

        lemma, _ = max(offered, key=fit)
        usual, count = (self._instead.get((lemma, word.upos)) or Counter([lemma])).most_common(1)[0]
        is_convention = count >= CONVENTION and not self._lemmas[lemma, word.upos] and word.upos == "NOUN"
        word.lemma = usual if is_convention and without_final(usual) in lemma else lemma
        if word.upos == "VERB" and feature(word, "HebBinyan"):
            right = self.scheme.verb(
                word.form, lemma, self.paradigms.binyan(lemma), "Inf", Person("", "", "")
            )
            if feature(right, "HebBinyan") not in ("", feature(word, "HebBinyan")):
                _replace(word, HebBinyan=feature(right, "HebBinyan"), Voice=feature(right, "Voice"))

    def _mend_person(self, word: Word, cells: list[Cell]) -> None:
        if any(
            (cell.person, cell.number) == (feature(word, "Person"), feature(word, "Number")) for cell in cells
        ):
            return
        state = feature(word, "Tense") or feature(word, "Mood")
        fitting = [cell for cell in cells if cell.state == state]
        if fitting:
            cell = max(
                fitting, key=lambda cell: (cell.person == feature(word, "Person"), cell.gender == "Masc")
            )
            one_form = cell.number == "Plur" and (state != "Past" or cell.person == "3")
            right = self.scheme.agreement(Person(cell.person, cell.gender or "Masc", cell.number), one_form)
            _replace(word, **dict(pair.split("=") for pair in right.split("|")))
