"""Finds the names in a sentence of PADT, which tags them X or as common words."""

import re
from collections import Counter
from itertools import pairwise

from recipes.everyday.arabic_readings import Analyser, Reading
from recipes.everyday.arabic_words import Word, bare, fold

# Frequent words that PADT never analyses, or whose commonest reading is another.
UNANALYSED = {
    "لقد": ("لَقَد", "PART", "F---------"),
    "ايها": ("أَيُّهَا", "PART", "F---------"),
    "لاسيما": ("سِيَّمَا", "ADV", "D---------"),
    "نحن": ("هُوَ", "PRON", "SP---1MP1-"),
    "انا": ("هُوَ", "PRON", "SP---1MS1-"),
    "هما": ("هُوَ", "PRON", "SP---3MD1-"),
    "انت": ("هُوَ", "PRON", "SP---2MS1-"),
    "انتم": ("هُوَ", "PRON", "SP---2MP1-"),
}
_TITLES = set(
    fold("""رئيس دكتور دكتورة سيد سيدة شيخ أمير أميرة ملك ملكة مهندس لواء أستاذ نائب وزير سفير زعيم عميد
    عقيد جنرال فريق مستشار قاضي بابا مطران بطريرك إمام لاعب كاتب شاعر فنان محامي زميل راحل د""").split()
)
# The word after one of these is part of the name.
_BINDERS = {"عبد", "ابو", "بن", "ابن", "ابي"}
_ENDINGS = ("الله", "الدين")
_COMMON_RATE, LEAST_RATE = 8, 0.01
# An unknown word with one of these affixes is seldom a name.
_NATIVE = re.compile("^[وب]?ال|^لل|.{3}(ة|ات)$")


def is_open(word: Word) -> bool:
    """Whether the treebank left it unanalysed, or took it for foreign."""
    return word.xpos[0] in "UX"


class NameFinder:
    def __init__(self, analyser: Analyser) -> None:
        self.analyser, self.lexicon = analyser, analyser.lexicon
        self.usual_names: set[str] = set()
        votes: Counter[str] = Counter()
        for sentence in self.lexicon.treebank:
            words = sentence.words
            names = self.find(words)
            for word in filter(is_open, words):
                votes[word.form] += 3 if word in names else -2
        # An unanalysed word that its neighbours often show to be a name is one elsewhere too.
        self.usual_names = {form for form, count in votes.items() if count > 0}

    def find(self, words: list[Word]) -> set[Word]:
        """Those that are names anywhere, and then their neighbours."""
        names = set(filter(self._is_name_anywhere, words))
        for _ in range(2):
            for before, after in pairwise(words):
                first = fold(before.form)
                binds = first == "عبد" or (first in _BINDERS and (before in names or is_open(before)))
                if binds and (is_open(after) or after.xpos[0] in "NA"):
                    names |= {before, after}
                elif self._goes_on(before, after, names):
                    names.add(after)
                if self._begins(before, after, names):
                    names.add(before)
        return names

    def _goes_on(self, before: Word, word: Word, names: set[Word]) -> bool:
        first = fold(before.form)
        if before in names and fold(word.form) in _ENDINGS and first not in self.lexicon.places:
            return True
        is_title = before.upos != "VERB" and first.removeprefix("ال") in _TITLES and first[0] in "اد"
        is_described = is_open(word) and before.upos == "ADJ" and self._share_of_name(word) > 0.1
        return self._may_be_person(word) and (self._is_person(before, names) or is_title or is_described)

    def _begins(self, word: Word, after: Word, names: set[Word]) -> bool:
        if not self._may_be_person(word):
            return False
        if not is_open(word):
            return self._is_person(after, names) and self._share_of_name(word) > 0.3
        is_pair = is_open(after) and self._may_be_person(after)
        return self._is_person(after, names) or is_pair or fold(after.form) in _ENDINGS

    def readings(self, word: Word) -> list[Reading]:
        """The treebank's analyser seldom failed on a known word with clitics."""
        return [
            each._replace(weight=each.weight / 10) if each.suffix or each.prefix else each
            for each in self.analyser.readings(word.form)
        ]

    def _weights(self, word: Word) -> tuple[float, float]:
        """How often its letters are a name, and how often another word."""
        readings = self.readings(word)
        name = sum(each.weight for each in readings if each.upos == "PROPN")
        return name, sum(each.weight for each in readings) - name

    def _is_name_anywhere(self, word: Word) -> bool:
        if word.xpos[0] in "XZ":
            return any(map(str.isalpha, word.form))
        if word.form.isascii():
            return is_open(word) and word.form[0].isupper()
        letters = bare(word.form)
        if is_open(word):
            name, common = self._weights(word)
            is_unknown = common < LEAST_RATE and not _NATIVE.search(letters) and len(letters) > 1
            name += letters in self.usual_names and 2 * common + 1
            return fold(letters) not in UNANALYSED and letters.isalpha() and (is_unknown or name > common)
        return word.xpos[0] in "NA" and self.lexicon.is_name(word)

    def _may_be_person(self, word: Word) -> bool:
        letters = fold(word.form)
        if not is_open(word):
            is_plain = word.xpos[0] in "NA" and word.xpos[7] == "S" and word.xpos[9] != "D"
            return is_plain and letters in self.lexicon.people and self._share_of_name(word) > 0.15
        if letters in UNANALYSED or not letters.isalpha() or len(letters) < 2:
            return False
        readings = self.analyser.readings(word.form)
        if letters != "علي" and readings and readings[0].xpos[0] in "CDFPQS" and readings[0].weight > 100:
            return False
        is_listed = letters.removeprefix("ال") in self.lexicon.people
        return is_listed or self._weights(word)[1] < _COMMON_RATE

    def _share_of_name(self, word: Word) -> float:
        name, common = self._weights(word)
        return name / (name + common + 1e-9)

    def _is_person(self, word: Word, names: set[Word]) -> bool:
        letters = fold(word.form).removeprefix("ال")
        return word in names and (letters in self.lexicon.people or letters not in self.lexicon.places)
