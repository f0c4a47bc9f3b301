"""The words that fill a frame: drawn by their frequency, and only where they read as they are meant."""

import math
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Generic, TypeVar

from recipes.everyday.arabic_lexicon import Entry
from recipes.everyday.arabic_readings import Analyser, Reading
from recipes.everyday.arabic_words import NAME_TAG, Token, Word, bare, fold

Item = TypeVar("Item")
Option = tuple[str, str, float]

# Closed-class words that the treebank lacks, or that it spells like a commoner one.
_CLOSED = {
    "لقد": ("لَقَد", "PART", "F---------"),
    "أيها": ("أَيُّهَا", "PART", "F---------"),
    "هيا": ("هَيَّا", "INTJ", "I---------"),
    "مرحبا": ("مَرحَبًا", "INTJ", "I---------"),
    "أن": ("أَن", "SCONJ", "C---------"),
    "إن": ("إِن", "SCONJ", "C---------"),
    "ليت": ("لَيتَ", "PART", "F---------"),
    "كأنّ": ("كَأَنَّ", "CCONJ", "C---------"),
    "بعد=D": ("بَعدُ", "ADV", "D---------"),
    "ما=F": ("مَا", "PART", "F---------"),
    "البارحة": ("بَارِحَة", "NOUN", "N------S4D"),
    "أ": ("أَ", "AUX", "F---------"),
    "الله": ("اَللّٰه", "PROPN", NAME_TAG),
}
_EVERYDAY_SHARE, _OWN_NAME_SHARE = 0.4, 0.6
_LEAST_RATE, _MOST_RATE = 0.15, 60
# A drawn word gives way to a reading that is this many times as common: of its own class, or of another.
_OWN_CLASS_MARGIN, _OTHER_CLASS_MARGIN = 1.5, 12
_SURE_SHARE, _QUERY_MARGIN = 0.75, 20


class Pool(Generic[Item]):
    """Rare words are drawn far more often than a text has them."""

    def __init__(self, rates: Sequence[tuple[Item, float]], everyday: Sequence[Item]) -> None:
        self.items, self.everyday = [item for item, _ in rates], everyday
        self.sums = list(accumulate(min(rate, _MOST_RATE) ** 0.35 for _, rate in rates))

    def draw(self, draw: random.Random) -> Item:
        if self.everyday and draw.random() < _EVERYDAY_SHARE:
            return draw.choice(self.everyday)
        return draw.choices(self.items, cum_weights=self.sums)[0]


class Vocabulary:
    """`lists` are the everyday words and names. `held_out` draws the lemmas that training lacks."""

    def __init__(self, analyser: Analyser, lists: Mapping[str, list[str]], *, held_out: bool = False) -> None:
        self.analyser, self.lexicon, self.lists = analyser, analyser.lexicon, lists
        lexicon, conjugator = self.lexicon, self.lexicon.conjugator
        by_rate = sorted(conjugator.stems, key=lambda lemma: lexicon.rates[lemma, "VERB"])
        self.verb_lemmas = {bare(lemma): lemma for lemma in by_rate}
        self.listed = {each.partition("/")[0] for words in lists.values() for each in words}
        self.everyday = set() if held_out else self.listed

        def is_drawn(lemma: str, rate: float) -> bool:
            is_held = self.is_held_out(lemma)
            return (
                rate > _LEAST_RATE and is_held == held_out and len(bare(lemma)) > 1 and bare(lemma).isalpha()
            )

        def own(kind: str) -> list[str]:
            return [] if held_out else lists[kind]

        verbs = [(each, rate) for each in by_rate if is_drawn(each, rate := lexicon.rates[each, "VERB"])]
        usual = [self.verb_lemmas[each] for each in own("verbs")]
        takes_object = conjugator.is_transitive
        self.verbs = {
            "V": Pool(verbs, usual),
            "T": Pool([each for each in verbs if takes_object(each[0])], list(filter(takes_object, usual))),
        }
        nouns, adjectives = (
            [(each, each.rate) for each in lexicon.of_class(upos) if is_drawn(each.lemma, each.rate)]
            for upos in ("NOUN", "ADJ")
        )
        nouns = [each for each in nouns if not bare(each[0].lemma).startswith("ال")]
        common = [self._entry(each, "NOUN") for each in own("nouns")]
        self.nouns = {
            kind: Pool(
                [each for each in nouns if _is_of(kind, each[0])], [e for e in common if _is_of(kind, e)]
            )
            for kind in ("", "f", "m", "l")
        }
        self.adjectives = Pool(adjectives, [self._entry(each, "ADJ") for each in own("adjectives")])
        self.queries = Pool([each for each in self._queries() if is_drawn(each[0].lemma, math.inf)], [])
        self.names = {kind: self._listed_names(kind) for kind in ("PER", "FAMILY", "LOC", "ORG")}
        self.closed = Counter(
            (bare(word.form), word.lemma, word.upos, word.xpos)
            for sentence in lexicon.treebank
            for word in sentence.words
            if word.xpos[0] in "CDFPSGI"
        ).most_common()
        self._labels = cache(self._labels_of)

    def is_held_out(self, lemma: str) -> bool:
        """A tenth of all lemmas are, but none that a frame or a list has."""
        return zlib.crc32(bare(lemma).encode()) % 10 == 0 and bare(lemma) not in self.listed

    def _entry(self, item: str, upos: str) -> Entry:
        letters, *plurals = item.split("/")
        known = self.lexicon.entries.get((letters, upos), Entry(letters, upos))
        return replace(known, plurals=plurals)

    def _queries(self) -> Iterator[tuple[Reading, float]]:
        """The words that the raw text has behind an article. Alone, each is read as it is there."""
        for text, count in self.lexicon.written.items():
            if count < 2 or not text.startswith("ال") or not (readings := self.analyser.readings(text)):
                continue
            best, total = readings[0], sum(each.weight for each in readings)
            own = sum(each.weight for each in readings if bare(each.lemma) == bare(best.lemma))
            is_article = fold(best.lemma).startswith("ال") == fold(text[2:]).startswith("ال")
            if best.xpos[0] not in "NA" or best.suffix or best.form != text or not is_article:
                continue
            rivals = [
                each
                for each in self.analyser.readings(text[2:])
                if bare(each.lemma) != bare(best.lemma) or each.xpos[0] in "CDFPS"
            ]
            if own > _SURE_SHARE * total and sum(each.weight for each in rivals) < _QUERY_MARGIN * own:
                is_hard = bool(rivals) or text[2] in "وفبلكس" or best.xpos[7] == "P"
                yield best._replace(form=text[2:]), count if is_hard else count / 30

    def _listed_names(self, kind: str) -> list[str]:
        """Camel Morph's, where no other word has their letters. It does not tell a firm from a place."""
        people, places = self.lexicon.people, self.lexicon.places
        wanted = people - places if kind in ("PER", "FAMILY") else places - people
        names = (bare(each.lemma) for each in self.lexicon.of_class("PROPN") if fold(each.lemma) in wanted)
        return [
            name
            for name in names
            if len(name) > 2 and all(each.upos == "PROPN" for each in self.analyser.readings(name)[:2])
        ]

    def verb(self, name: str, draw: random.Random) -> str:
        if name in self.verbs:
            return self.verbs[name].draw(draw)
        return name if name in ("ليس", "تعال") else self.verb_lemmas[name]

    def noun(self, kind: str, draw: random.Random) -> Entry:
        return self.nouns[kind].draw(draw)

    def adjective(self, name: str, draw: random.Random) -> Entry:
        return self.adjectives.draw(draw) if name == "A" else self._entry(name, "ADJ")

    def name(self, kind: str, draw: random.Random, *, after_lam: bool) -> Word:
        """Its MISC has its class, or a question mark where that is unsure."""
        is_own = draw.random() < _OWN_NAME_SHARE
        names = self.lists[kind] if is_own else self.names[kind]
        if after_lam and draw.random() < 0.3:
            names = [each for each in names if each.startswith("ل")] or names
        form = draw.choice(names)
        known = self.lexicon.entries.get((form, "PROPN"))
        category = "PER" if kind in ("PER", "FAMILY") else kind if is_own else "?"
        return Word(form, misc=category).label(known.lemma if known else form, "PROPN", NAME_TAG)

    def attested(self, entry: Entry, options: list[Option]) -> list[Option]:
        """A noun has no sound plural but those that the raw text shows."""
        written = self.lexicon.written
        return [
            (form, start, share)
            for form, start, share in options
            if start[7] != "P"
            or form in entry.plurals
            or written[form] + written[f"ال{form}"] > 1
            or (entry.lemma.endswith("ة") and not entry.plurals)
        ]

    def literal(self, text: str, spec: str) -> Word:
        return Word(bare(text.partition("=")[0])).label(*self._labels(text, spec))

    def _labels_of(self, text: str, spec: str) -> tuple[str, str, str]:
        if text in _CLOSED:
            return _CLOSED[text]
        form, _, kind = bare(text).partition("=")
        if len(spec) < 2:
            for (letters, lemma, upos, xpos), _ in self.closed:
                if letters == form and xpos.startswith(kind) and ("\u0651" not in text or "\u0651" in lemma):
                    return lemma, upos, f"{xpos[:8]}{spec}-" if spec else xpos
        upos, spec = ("ADJ", spec[1:]) if spec.startswith("a") else ("NOUN", spec)
        for each in self.analyser.readings(form):
            if each.upos == upos and not each.prefix and not each.suffix:
                return each.lemma, upos, each.xpos[:8] + spec.ljust(2, "D")
        raise ValueError(f"a frame has a word that the lexicon lacks: {text}:{spec}")

    def reads_as_meant(self, token: Token) -> bool:
        """False where readers would take the token for a commoner word, as عربي is never "my Arabs"."""
        place, host = next((n, each) for n, each in enumerate(token.words) if each.xpos[0] in "NAV")
        meant = bare(host.lemma), place, place + 1 < len(token.words)
        weights: dict[tuple[bool, bool], float] = defaultdict(float)
        for each in self.analyser.readings(token.text):
            is_meant = (bare(each.lemma), len(each.prefix), bool(each.suffix)) == meant
            is_same_class = (each.upos == "VERB") == (host.upos == "VERB")
            weights[is_meant and each.upos == host.upos, is_same_class] += each.weight
        # The counts are of news, where everyday words are rare.
        own = (weights[True, True] + 1e-4) * (8 if bare(host.lemma) in self.everyday else 1)
        return (
            weights[False, True] < _OWN_CLASS_MARGIN * own
            and weights[False, False] < _OTHER_CLASS_MARGIN * own
        )


def _is_of(kind: str, noun: Entry) -> bool:
    is_feminine = noun.lemma.endswith("ة")
    return {"": True, "f": is_feminine, "m": not is_feminine, "l": noun.lemma.startswith("ل")}[kind]
