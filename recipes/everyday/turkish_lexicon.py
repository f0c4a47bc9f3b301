"""Zemberek's stems, the readings that they give a written word, and how often raw text uses each."""

import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from recipes.everyday.turkish_grammar import (
    VOWELS,
    WISHES,
    Inflection,
    Stem,
    attach,
    before_vowel,
    inflect,
    lower,
    noun_paradigm,
    syllables,
    verb_paradigm,
)

Reading = tuple[Stem, Inflection]

WITHOUT_CIRCUMFLEX = str.maketrans("âîûÂÎÛ", "aiuAİU")
IN_ASCII = str.maketrans("çğıöşüâîûÇĞİÖŞÜÂÎÛ", "cgiosuaiuCGIOSUAIU")
_SKELETON = str.maketrans("eıuütç", "aiiidc")
_TAGS = {"Noun": "NOUN", "Adj": "ADJ", "Adv": "ADV", "Verb": "VERB", "Interj": "INTJ", "Conj": "CCONJ"}
_TAGS |= {
    "Postp": "ADP",
    "Pron": "PRON",
    "Det": "DET",
    "Num": "NUM",
    "Dup": "X",
    "Ques": "AUX",
    "Punc": "PUNCT",
}
# Zemberek leaves these derivations to its rules, and the treebanks keep them in the lemma.
_FROM_NOUNS = dict.fromkeys(("lIk", "CI", "CIlIk", "sIzlIk", "lIlIk"), "NOUN")
_FROM_NOUNS |= dict.fromkeys(("lI", "sIz", "sAl"), "ADJ") | dict.fromkeys(("lAş", "lAn"), "VERB")
_DERIVATIONS = {"NOUN": _FROM_NOUNS, "ADJ": _FROM_NOUNS, "VERB": {"(y)IcI": "NOUN", "(y)Iş": "NOUN"}}
_RARE_SUFFIX = 0.05
_INFLECTED = ("NOUN", "ADJ", "VERB")


def _entries(path: Path) -> Iterator[tuple[str, dict[str, list[str]]]]:
    for line in path.read_text("utf-8").splitlines():
        word, _, notes = (part.strip() for part in line.partition("["))
        if word.isalpha():
            fields: dict[str, list[str]] = defaultdict(list)
            for key, values in re.findall(r"(\w+)\s*:([^;\]]*)", notes):
                fields[key] += values.replace(",", " ").split()
            yield word, fields


def regular_stem(lemma: str, upos: str, attributes: frozenset[str] = frozenset()) -> Stem:
    """Add the attributes that Zemberek leaves unsaid: a long noun voices, and a short verb takes -Ar."""
    if upos == "VERB":
        implied = {"Aorist_A"} if syllables(lemma) == 1 and "Aorist_I" not in attributes else set()
    else:
        stop = lemma[-1] in "pçtk" and syllables(lemma) > 1 and "InverseHarmony" not in attributes
        implied = (
            {"Voicing"} if (stop or lemma.endswith(("nk", "og"))) and "NoVoicing" not in attributes else set()
        )
    return Stem(lemma, upos, attributes | implied)


def _common_stems(folder: Path) -> list[Stem]:
    stems, compounds = [], []
    for name in ("master-dictionary", "non-tdk"):
        for word, fields in _entries(folder / f"{name}.dict"):
            if word != lower(word):
                continue
            infinitive = word.endswith(("mak", "mek")) and len(word) > 4
            upos = _TAGS.get(fields["P"][0], "NOUN") if fields["P"] else "VERB" if infinitive else "NOUN"
            stem = regular_stem(
                word[:-3] if upos == "VERB" and infinitive else word, upos, frozenset(fields["A"])
            )
            if "CompoundP3sg" in stem.attributes and fields["Roots"] and upos != "VERB":
                compounds.append((stem, fields["Roots"][0].split("-")))
            else:
                stems.append(stem)
    nouns = {stem.lemma: stem for stem in reversed(stems) if stem.upos == "NOUN"}
    for stem, roots in compounds:
        last = nouns.get(roots[-1]) or regular_stem(roots[-1], "NOUN")
        compound = Stem(stem.lemma, stem.upos, last.attributes, "".join(roots))
        stems.append(compound if inflect(compound, Inflection(possessor="3s"))[0] == stem.lemma else stem)
    plain = [
        stem._replace(
            lemma=stem.lemma.translate(WITHOUT_CIRCUMFLEX), root=stem.root.translate(WITHOUT_CIRCUMFLEX)
        )
        for stem in stems
    ]
    return list(dict.fromkeys(stems + plain))


@cache
def _endings(verbal: bool) -> dict[str, list[Inflection]]:
    """Map each ending, with its harmony taken out, to the inflections that may spell it."""
    endings: dict[str, dict[Inflection, None]] = defaultdict(dict)
    for lemma in ("yaz", "kazan", "azal", "oku") if verbal else ("ev", "oda"):
        stem = regular_stem(lemma, "VERB" if verbal else "NOUN")
        for wanted in verb_paradigm() if verbal else noun_paradigm():
            ending = "".join(inflect(stem, wanted))[len(lemma) :]
            endings[ending.translate(_SKELETON)][wanted] = None
    return {ending: list(inflections) for ending, inflections in endings.items()}


class Lexicon:
    """The stems of `data`/lexicons/zemberek, and the words that `data`/text/tr derives from them."""

    def __init__(self, data: Path) -> None:
        self._folder = data / "lexicons" / "zemberek"
        self.words: Counter[str] = Counter()
        for path in sorted((data / "text" / "tr").glob("*.txt.xz")):
            if not path.name.startswith(("xquad", "wikiner")):  # they hold test sentences
                text = lzma.decompress(path.read_bytes()).decode()
                self.words.update(re.findall(r"(?<![\w'’])[a-zçğıöşüâîû]{2,}(?![\w'’])", text))
        self.listed = _common_stems(self._folder)
        # Of two stems that are spelt alike (kaydı, kayıtı), the one that the text uses comes first.
        self.stems = sorted(
            self.listed + self._derived_stems(), key=lambda stem: -self.words[before_suffix(stem)]
        )
        self.by_lemma: dict[str, list[Stem]] = defaultdict(list)
        self._by_spelling: dict[str, list[Stem]] = defaultdict(list)
        for stem in self.stems:
            self.by_lemma[stem.lemma].append(stem)
            if stem.upos in _INFLECTED:
                for spelling in self._spellings(stem):
                    self._by_spelling[spelling].append(stem)

    def _derived_stems(self) -> list[Stem]:
        """Return the regular derivations that the text uses and Zemberek does not list."""
        listed = {(stem.lemma, stem.upos == "VERB") for stem in self.listed}
        derived = []
        for stem in self.listed:
            for suffix, upos in _DERIVATIONS.get(stem.upos, {}).items() if len(stem.lemma) > 1 else ():
                word = attach(stem.root or stem.lemma, suffix, stem)
                signs = (
                    [attach(word, ending) for ending in ("DI", "mAsI", "(y)An")] if upos == "VERB" else [word]
                )
                if (word, upos == "VERB") not in listed and any(sign in self.words for sign in signs):
                    derived.append(regular_stem(word, upos))
        return list(dict.fromkeys(derived))

    @staticmethod
    def _spellings(stem: Stem) -> set[str]:
        spellings = {stem.root or stem.lemma, before_vowel(stem)}
        if stem.upos == "VERB" and stem.lemma[-1] in VOWELS:
            spellings.add(inflect(stem, Inflection(form="prog"))[0].removesuffix("yor"))
        if stem.upos == "VERB" and "LastVowelDrop" in stem.attributes:
            spellings.add(stem.lemma[:-2] + stem.lemma[-1])
        return spellings | ({"suy"} if stem.lemma == "su" else set())

    def names(self, dictionary: str) -> list[str]:
        """Return the capitalised entries of one of Zemberek's files, such as "person-names"."""
        return sorted(
            {word for word, _ in _entries(self._folder / f"{dictionary}.dict") if word != lower(word)}
        )

    def readings(self, word: str) -> list[Reading]:
        """Return every stem and inflection that spell the lower-case `word`, the longest stems first."""
        found = []
        for cut in range(len(word), 1, -1):
            for stem in self._by_spelling.get(word[:cut], ()):
                for wanted in _endings(stem.upos == "VERB").get(word[cut:].translate(_SKELETON), ()):
                    if (wanted.possessor or not stem.root) and "".join(inflect(stem, wanted)) == word:
                        found.append((stem, wanted))
        return found

    def likelihood(self, reading: Reading) -> float:
        """Weigh a reading by its stem's count, less for rare suffixes: girişim is seldom giriş+im."""
        wanted = reading[1]
        rare = wanted.possessor[:1] in ("1", "2") or wanted.copula == "is" or wanted.form in WISHES
        return (self.counts[key_of(reading)] + 0.5) * (_RARE_SUFFIX if rare else 1)

    @cached_property
    def counts(self) -> Counter[tuple[str, bool, str]]:
        """Estimate how often the text has each (lemma, whether it is a verb, voice).

        An ambiguous word is shared out by the evidence of each stem's other words.
        """
        options = {
            word: list(dict.fromkeys(key_of(reading) for reading in self.readings(word)))
            for word, count in self.words.items()
            if count > 1
        }
        evidence: dict[tuple[str, bool, str], float] = defaultdict(float)
        for keys in options.values():
            for rank, key in enumerate(keys):
                evidence[key] += 1 if len(keys) == 1 else 0.5 if rank == 0 else 0.02
        counts: Counter[tuple[str, bool, str]] = Counter()
        for word, keys in options.items():
            total = sum(evidence[key] for key in keys)
            counts.update({key: round(self.words[word] * evidence[key] / total) for key in keys})
        return counts


def before_suffix(stem: Stem) -> str:
    """Return the word that shows how `stem` changes before a vowel."""
    return attach(stem.root or stem.lemma, "(y)I", stem)


def key_of(reading: Reading) -> tuple[str, bool, str]:
    """Return the key of `Lexicon.counts` that a reading falls under."""
    return reading[0].lemma, reading[0].upos == "VERB", reading[1].voice
