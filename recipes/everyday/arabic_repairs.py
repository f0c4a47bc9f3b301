"""Repairs to a model's labels in the everyday scheme, made once for each distinct word."""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise

from recipes.everyday.arabic_readings import Analyser, Reading
from recipes.everyday.arabic_words import NAME_TAG, bare, features, fold

# A word's lemma, UPOS, XPOS and features.
Labels = tuple[str, str, str, str]
_MASKED: Labels = ("_", "_", "_", "_")
_OPEN = ("NOUN", "ADJ", "VERB", "X")
_MENTION = re.compile(r"NER=([BIES])-(\w+)")
_SETTLED = 0.7


class Repairer:
    def __init__(self, analyser: Analyser) -> None:
        self.analyser = analyser
        self.lemmas = {letters for letters, upos in analyser.lexicon.entries if upos != "PROPN"}
        self.labels = cache(self._labels)

    def repair(self, block: str) -> str:
        rows = [line.split("\t") for line in block.split("\n")]
        words = [row for row in rows if row[0].isdigit()]
        for row, after in pairwise([*words, [""]]):
            if row[3] in _OPEN:
                is_name = row[3] != "VERB" and _is_named(row[-1], after[-1])
                labels = _name(row[1]) if is_name else self.labels(*row[1:6])
                row[2:6] = labels if row[4] != "_" else (*labels[:2], "_", labels[3])
        return "\n".join(map("\t".join, rows))

    def _labels(self, form: str, lemma: str, upos: str, xpos: str, feats: str) -> Labels:
        given, letters = (lemma, upos, xpos, feats), bare(form)
        if upos == "X":
            return given if "Abbr" in feats else _name(form) if letters.isalpha() else _MASKED
        readings = [each for each in self.analyser.whole(letters) if _fits(each, letters, upos, feats)]
        if not letters.isalpha() or any(bare(each.lemma) == bare(lemma) for each in readings):
            return given
        is_known = bare(lemma) in self.lemmas
        # The lexicon has every active form of a verb, but not every plural.
        is_doubted = not is_known or (upos == "VERB" and "Pass" not in feats) or "Plur" not in feats
        if is_doubted and "Pass" not in feats and (best := _settled(readings, upos)):
            if upos != "VERB" and best.xpos[7] == "P" and "Number=Sing" in feats:
                xpos = f"{xpos[:7]}P{xpos[8:]}"
                feats = feats.replace("Number=Sing", "Number=Plur")
            return best.lemma, upos, xpos, feats
        return given if is_known or _is_spelt_in(lemma, letters, upos) else ("_", upos, xpos, feats)


def _name(form: str) -> Labels:
    return bare(form) or form, "PROPN", NAME_TAG, features(NAME_TAG)


def _is_named(misc: str, next_misc: str) -> bool:
    """Whether the word is in a person's name, or is alone the name of a place or an organisation."""
    if not (mention := _MENTION.search(misc)):
        return False
    after = _MENTION.search(next_misc)
    is_alone = mention[1] in "BS" and not (after and after[1] in "IE")
    return mention[2] == "PER" or (is_alone and mention[2] in ("LOC", "ORG"))


def _fits(reading: Reading, letters: str, upos: str, feats: str) -> bool:
    """A writer drops hamzas, but adds none."""
    if letters not in (fold(letters), reading.form):
        return False
    if upos == "VERB":
        return reading.xpos[0] == "V" and (reading.xpos[1] == "P") == ("Perf" in feats)
    return reading.xpos[0] in "NA"


def _settled(readings: list[Reading], upos: str) -> Reading | None:
    readings = [each for each in readings if each.upos == upos] or readings
    weights: dict[str, float] = defaultdict(float)
    for each in readings:
        weights[bare(each.lemma)] += each.weight
    best = max(readings, key=lambda each: each.weight, default=None)
    return best if best and weights[bare(best.lemma)] > _SETTLED * sum(weights.values()) else None


def _is_spelt_in(lemma: str, letters: str, upos: str) -> bool:
    """Whether an unknown lemma is its word without the regular affixes."""
    stem = fold(lemma).removesuffix("ة")
    return upos != "VERB" and bool(
        re.fullmatch(f"(ال)?{re.escape(stem)}(|ة|ه|ا|ات|ت?[اي]ن|ون)", fold(letters))
    )
