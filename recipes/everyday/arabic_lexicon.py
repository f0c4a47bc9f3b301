"""What the recipe knows of Arabic words: from PADT's train, Camel Morph, Arramooz and raw text.

Arramooz is under the GPL, so it only ranks readings and suggests words that the raw text has. Its vowels
are never written out.
"""

import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from recipes.everyday.arabic_verbs import Conjugator, camel_lemma, table
from recipes.everyday.arabic_words import (
    Sentence,
    Word,
    as_lemma,
    bare,
    fold,
    from_buckwalter,
    read_blocks,
    read_text,
)

TRAIN = "ud-later/UD_Arabic-PADT/ar_padt-ud-train.conllu"
CAMEL = "lexicons/camel-morph"
_CLASSES = {"noun": "NOUN", "adj": "ADJ", "adj_comp": "ADJ", "verb": "VERB", "noun_prop": "PROPN"}
# What one occurrence is worth, in occurrences a million words.
_IN_TREEBANK, _IN_ARRAMOOZ, _IN_TABLES = 2.0, 0.001, 0.02
# Names that the word counts take for common nouns, as they are written, and the lemmas of the reverse.
_NAMES = set(
    fold("""السعودية الجزائر اليابان البحرين الإمارات سورية غزة عمان هولندا الفيليبين الفلبين الفلوجة سامراء
    جدة اللاذقية الإسكندرية القيروان طشقند القليوبية دبي مكة الله الأستانة""").split()
)
_NOT_NAMES = set(
    fold("""يناير فبراير مارس أبريل مايو يونيو يونيه يوليو يوليه أغسطس سبتمبر أكتوبر نوفمبر ديسمبر شباط آذار
    نيسان أيار حزيران تموز آب أيلول تشرين كانون رمضان يورو إسلام إنترنت خليج هلال
    فحم دين كرم جمال تل""").split()
)


@dataclass
class Entry:
    """`rate` is in occurrences a million words. `plurals` and `feminine` are the irregular ones.

    A noun that `is_person` has the sound masculine plural.
    """

    lemma: str
    upos: str
    rate: float = 0
    in_treebank: int = 0
    plurals: list[str] = field(default_factory=list)
    feminine: str | None = None
    is_person: bool = False


def _arramooz(name: str, query: str) -> list[tuple[str, ...]]:
    with closing(sqlite3.connect(str(files("arramooz") / "data" / f"{name}.sqlite"))) as database:
        return database.execute(query).fetchall()


def lemma_rates() -> dict[tuple[str, str], float]:
    """By vocalised lemma and tag, with the commonest first, and 0 for any other."""
    rates: dict[tuple[str, str], float] = defaultdict(float)
    query = "select vocalized, word_type, freq from wordfreq order by freq desc"
    for lemma, kind, count in _arramooz("wordfreq", query):
        rates[as_lemma(lemma), _CLASSES.get(kind, kind)] += int(count) * _IN_ARRAMOOZ
    return rates


def shippable_lemmas(data: Path) -> list[tuple[str, str]]:
    """Each of Camel Morph's lemmas, with its tag."""
    tables = {"Verb-LEX-PV": "VERB", "Adj-LEX": "ADJ", "Adj-Comp-LEX": "ADJ", "Adj-Num-LEX": "ADJ"}
    tables |= {"Noun-Quant-LEX": "NOUN", "Noun-Prop-LEX": "PROPN"}
    rows = ((camel_lemma(row), upos) for name, upos in tables.items() for row in table(data / CAMEL, name))
    return [row for row in dict.fromkeys(rows) if re.fullmatch("[ء-ي]{2,}", bare(row[0]))]


class Lexicon:
    """Nouns, adjectives, verbs and names, by their letters and tag."""

    def __init__(self, data: Path) -> None:
        self.treebank = [Sentence.parse(block) for block in read_blocks(data / TRAIN)]
        self.conjugator = Conjugator(data / CAMEL)
        self.entries: dict[tuple[str, str], Entry] = {}
        self.written: Counter[str] = Counter()
        for path in sorted((data / "text/ar").glob("wikipedia*")):
            self.written.update(re.findall("[ء-ي]+", re.sub("[\u064b-\u0652\u0640]", "", read_text(path))))
        self.rates = lemma_rates()
        names = table(data / CAMEL, "Noun-Prop-LEX")
        self.people = {fold(camel_lemma(row)) for row in names if "rat:i" not in row["FEAT"]}
        self.places = {fold(camel_lemma(row)) for row in names if "rat:i" in row["FEAT"]}
        self._add_treebank()
        for lemma, upos in sorted(shippable_lemmas(data), key=lambda row: -self.rates[row]):
            self._entry(lemma, upos).rate += _IN_TABLES
        words = (word for each in self.treebank for word in each.words if word.xpos[0] in "NA")
        forms = ((bare(word.form).removeprefix("ال"), word) for word in words)
        inflected = {(form, word.upos) for form, word in forms if fold(form) != fold(word.lemma)}
        for (lemma, upos), rate in (each for each in self.rates.items() if each[1]):
            letters = bare(lemma)
            is_written = letters in self.written or f"ال{letters}" in self.written
            # What the treebank takes for a form of another lemma is no lemma.
            is_new = upos in ("NOUN", "ADJ", "PROPN") and is_written and (letters, upos) not in inflected
            if (letters, upos) in self.entries or is_new:
                kind = "NOUN" if upos == "PROPN" and fold(letters) in _NOT_NAMES else upos
                self._entry(letters, kind).rate += rate
        self._add_irregular_forms(data)

    def is_name(self, word: Word) -> bool:
        """Whether a noun or an adjective of the treebank is a name wherever it stands."""
        letters = fold(word.form)
        if word.xpos[0] == "A":
            return letters in _NAMES and word.deprel not in ("amod", "conj", "_")
        if letters in _NAMES or fold(word.lemma) in _NOT_NAMES:
            return letters in _NAMES
        common = self.rates[word.lemma, "NOUN"] + self.rates[word.lemma, "ADJ"]
        return word.xpos[7] in "S-" and self.rates[word.lemma, "PROPN"] > 2 * common + _IN_TABLES

    def _entry(self, lemma: str, upos: str) -> Entry:
        """The first spelling to come is kept."""
        return self.entries.setdefault((bare(lemma), upos), Entry(lemma, upos))

    def _class_of(self, word: Word) -> str:
        if word.xpos[0] == "X" or (word.xpos[0] == "N" and self.is_name(word)):
            return "PROPN"
        return "VERB" if word.upos == "AUX" else word.upos

    def _add_treebank(self) -> None:
        words = [word for each in self.treebank for word in each.words if word.xpos[0] in "NAVX"]
        counts = Counter((word.lemma, self._class_of(word)) for word in words)
        for (lemma, upos), count in counts.most_common():
            entry = self._entry(lemma, upos)
            entry.rate += count * _IN_TREEBANK
            entry.in_treebank += count
        for word in words:
            form = bare(word.form).removeprefix("ال")
            if word.xpos[0] in "NA" and word.xpos[7] == "P" and word.xpos[8] != "4" and self.written[form]:
                self._add_plural(bare(word.lemma), word.upos, form)
            elif word.xpos[:8] == "A-----FS" and word.lemma[0] in "أآ" and form.endswith(("ى", "يا")):
                entry = self.entries[bare(word.lemma), "ADJ"]
                entry.feminine = entry.feminine or (form if self.written[form] > 20 else None)

    def _add_irregular_forms(self, data: Path) -> None:
        for (letters, upos), noun in self.entries.items():
            plural = re.sub("\u0650ي$", "", noun.lemma) + "ون"
            if upos == "NOUN" and re.fullmatch("م...+|.ا..|..ا.|...+ي", letters):
                noun.is_person = self.written[f"ال{bare(plural)}"] > 0
        for row in table(data / CAMEL, "Adj-LEX"):
            form = bare(from_buckwalter(row["FORM"])) + "ء" * ("#A'" in row["COND-S"])
            entry = self.entries.get((bare(camel_lemma(row)), "ADJ"))
            if entry and row["COND-T"].startswith("MS") and row["COND-S"].strip("#A'-wdip _") == "":
                if row["NUM"] == "p" and self.written[f"ال{form}"] > 1:
                    self._add_plural(bare(entry.lemma), "ADJ", form)
                elif row["GEN"] == "f":
                    entry.feminine = form
        query = "select vocalized, broken_plural from nouns where number = 'مفرد' and broken_plural != ''"
        for single, plurals in _arramooz("arabicdictionary", query):
            if not self.rates[as_lemma(single.rstrip("\u064c\u064f")), "NOUN"]:
                continue
            for plural in re.findall("[ء-ي]{3,}", bare(plurals)):
                # Many a rare plural is spelt like a common singular.
                is_singular = any((plural, upos) in self.entries for upos in ("NOUN", "ADJ"))
                if self.written[f"ال{plural}"] + self.written[plural] > 1 and not is_singular:
                    self._add_plural(bare(single), "NOUN", plural)

    def _add_plural(self, letters: str, upos: str, plural: str) -> None:
        entry = self.entries.get((letters, upos))
        stem = fold(letters[:-1]) + ("ت?" if letters[-1] == "ة" else ".?")
        is_regular = re.fullmatch(f"{stem}(ات|ان|ون|ين|و|ي)", fold(plural))
        is_related = len(set(fold(plural)) & set(fold(letters)) - {"ا"}) > 1
        is_new = entry and plural != letters and fold(plural) not in map(fold, entry.plurals)
        if entry and is_new and is_related and (not is_regular or plural in ("بلدان", "إخوان")):
            entry.plurals.append(plural)

    def of_class(self, upos: str) -> list[Entry]:
        """The commonest come first."""
        found = (each for each in self.entries.values() if each.upos == upos)
        return sorted(found, key=lambda each: (-each.rate, each.lemma))
