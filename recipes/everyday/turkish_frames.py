"""Fill the frames of turkish_frames.txt.

A frame is tokens between spaces. A token without a dot is annotated as the treebank mostly has it. Any other
is a stem and its suffixes, such as `fatura.pl.p1s.acc` or `gel-.neg.past.2p`, with turkish_grammar's names:

- A verb ends in a hyphen, `.a` marks an adjective, and `.n` a bare noun. Another stem often takes its
  place, unless it has `.=`. `N`, `V-`, `A`, `COMPOUND`, `CHANGING` (burun, burnu), `NAME`, `SURNAME`,
  `CITY`, `BRAND` and `NUM` are slots, and `PRON`, `mi` and `değil` inflect in their own ways.
- `me`, `you` and `x` are a first, a second and any person, each the same throughout a sentence. A `p`
  before a person makes it the possessor.
- `a/b` is one of the two and `a?` is there or not. `fin` is any tense, `conv` any converb, `cop` any
  copula, `case` any case, and `any` is any number, possessor and case.
"""

import random
import re
from pathlib import Path
from typing import Any, NamedTuple

from hf_mrl.languages.record import words
from recipes.everyday import turkish_schemes as schemes
from recipes.everyday.turkish_grammar import (
    CASES,
    CONVERBS,
    COPULAS,
    PERSONS,
    VERB_SUFFIXES,
    WISHES,
    Inflection,
    Stem,
    attach,
    lower,
)
from recipes.everyday.turkish_lexicon import regular_stem
from recipes.everyday.turkish_schemes import Word
from recipes.everyday.turkish_vocabulary import Vocabulary

FRAMES = [
    line.split()
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    if not line.startswith("#")
]
FRAME_LEMMAS = {token.split(".")[0].rstrip("-") for frame in FRAMES for token in frame}

_CHOICES = {
    "fin": "past past past prog prog prog fut fut aor aor narr nec nec prog.was narr.was "
    "aor.was fut.was nec.was prog.said aor.said fut.said",
    "conv": " ".join(CONVERBS) + " aor.while",
    "cop": "is is is was was said dir",
    "voice": "pass pass cau",
    "case": "acc acc acc dat dat loc abl ins",
    "any": "case case pl.case pl?.pany.case pany.case pany.case",
    "pany": "p1s p1s p1s p3s p3s p1p p2p p2p",
}
_ENTITIES = {"NAME": "PER", "SURNAME": "PER", "CITY": "GPE", "BRAND": "ORG"}
_SLOTS = {"NOUN": "N", "VERB": "V", "ADJ": "A"}
_REPLACED = 0.45
# Chat words that a treebank lacks, or mostly has in another sense.
_TAGS = dict.fromkeys(words("merhaba selam hadi vallahi inşallah hayır evet tamam lütfen"), "INTJ")
_TAGS |= dict.fromkeys(
    words("hâlâ önce geç erken çabuk geri sürekli iyi eskiden meğer bari maalesef keşke sakın"), "ADV"
)
_TAGS |= dict.fromkeys(words("sayın ilgili"), "ADJ")
_XPOS = {"boun": {"ADJ": "Adj"}, "imst": {"ADJ": "Adj", "ADV": "Adverb", "INTJ": "Interj"}}


class Filled(NamedTuple):
    """A token's words, its entity label, and the stem and inflection that made it, if any did."""

    words: list[Word]
    entity: str = "O"
    source: tuple[Stem, Inflection] | None = None


def inflection(tags: list[str], persons: dict[str, str], chance: random.Random) -> Inflection:
    """Settle the choices among a token's `tags`. `persons` says who `me`, `you` and `x` are."""
    fields: dict[str, Any] = {}
    tags = tags[::-1]
    while tags:
        tag = chance.choice(tags.pop().split("/"))
        if tag.endswith("?") and chance.random() > 0.3:
            continue
        tag = persons.get(tag.rstrip("?"), tag.rstrip("?"))
        if tag in _CHOICES:
            tags += chance.choice(_CHOICES[tag].split()).split(".")[::-1]
        elif tag[0] == "p" and persons.get(tag[1:], tag[1:]) in PERSONS:
            fields.setdefault("possessor", persons.get(tag[1:], tag[1:]))
        elif tag in ("pl", "neg", "able", "ki"):
            fields[{"pl": "plural", "neg": "negative"}.get(tag, tag)] = True
        elif tag not in ("a", "n", "="):
            tables = {"person": PERSONS, "case": CASES, "copula": COPULAS, "voice": ("pass", "cau")}
            tables["form"] = (*VERB_SUFFIXES, *WISHES)
            fields[next(field for field, table in tables.items() if tag in table)] = tag
    return Inflection(**fields)


def completed(stem: Stem, wanted: Inflection) -> Inflection:
    """Supply what goes without saying: the third person, the nominative, a compound's possessive."""
    finite = wanted.form and wanted.form not in (*CONVERBS, "inf", "ma", "dik", "acak", "an")
    person = (wanted.person or "3s") if (finite or wanted.copula) and wanted.copula != "while" else ""
    copula = "is" if wanted.copula == "dir" and person != "3s" else wanted.copula
    possessor = wanted.possessor or ("3s" if stem.root else "")
    return wanted._replace(
        able=wanted.able and wanted.form not in ("nec", "des") and wanted.copula != "if",
        person=person,
        copula=copula,
        possessor=possessor,
        plural=wanted.plural or (possessor == "3p" and bool(wanted.case or not wanted.form)),
        case=wanted.case or ("nom" if wanted.form in ("", "inf", "ma") else ""),
    )


class Filler:
    """Fills frames with the stems of `vocabulary`, annotated in `scheme`."""

    def __init__(self, scheme: str, vocabulary: Vocabulary, chance: random.Random) -> None:
        self._scheme, self._vocabulary, self._chance = scheme, vocabulary, chance

    def fill(self, frame: list[str]) -> list[Filled]:
        """Return one sentence made from `frame`."""
        pick = self._chance.choice
        persons = {
            "me": pick(("1s", "1s", "1p")),
            "you": pick(("2s", "2p")),
            "x": pick((*PERSONS, "1s", "2s", "2p")),
        }
        filled: list[Filled] = []
        for token in frame:
            head, *tags = token.split(".") if token != "." else ["."]
            before = "".join(word.form for word in filled[-1].words) if filled else ""
            filled.append(self._token(head, tags, inflection(tags, persons, self._chance), lower(before)))
        return filled

    def _token(self, head: str, tags: list[str], wanted: Inflection, before: str) -> Filled:
        predicate = wanted._replace(copula=wanted.copula or "is", person=wanted.person or "3s")
        if head == "PRON":
            return Filled([schemes.pronoun(wanted.person, wanted.case or "nom")])
        if head == "mi":
            return Filled([schemes.question(self._scheme, attach(before, "mI")[-2:], predicate)])
        if head == "değil":
            return Filled([schemes.negation(self._scheme, predicate)])
        if head == "NUM":
            number = self._chance.choice(("iki", "üç", "dört", "2", "3"))
            return Filled([Word(number, number, "NUM", "ANum", "NumType=Card")], "B-CARDINAL")
        if head in _ENTITIES:
            return self._name(head, wanted)
        if not tags:
            return Filled(self._plain(attach(before, "dA")[-2:] if head == "de" else lower(head)))
        stem, wanted = self._stem(head, tags, wanted)
        return Filled(schemes.annotate(self._scheme, stem, wanted), source=(stem, wanted))

    def _plain(self, form: str) -> list[Word]:
        if form in _TAGS:
            seen = self._vocabulary.usage.analysis.get(form)
            if not seen or seen[0].lemma != form or seen[0].upos not in ("ADV", "INTJ", "CCONJ", "SCONJ"):
                return [Word(form, form, _TAGS[form], _XPOS[self._scheme].get(_TAGS[form], "_"), "_")]
        return self._vocabulary.usage.analysis[form]

    def _name(self, slot: str, wanted: Inflection) -> Filled:
        name, _, sound = self._chance.choice(self._vocabulary.names[slot]).partition(":")
        spoken = Stem(sound or lower(name), "PROPN")
        first, *others = schemes.annotate(self._scheme, spoken, completed(spoken, wanted))
        ending = first.form[len(spoken.lemma) :]
        apostrophe = self._chance.choices(("'", "’", ""), (8, 1, 1))[0] if ending else ""
        first = first._replace(form=name + apostrophe + ending, lemma=name)
        if slot == "CITY" and self._scheme == "boun":
            first = first._replace(xpos="Place")
        return Filled([first, *others], f"{'I' if slot == 'SURNAME' else 'B'}-{_ENTITIES[slot]}")

    def _stem(self, head: str, tags: list[str], wanted: Inflection) -> tuple[Stem, Inflection]:
        upos = "VERB" if head.endswith("-") else "ADJ" if "a" in tags else "NOUN"
        lemma, vocabulary = head.rstrip("-"), self._vocabulary
        slot = lemma if lemma.isupper() else _SLOTS[upos]
        own = [
            stem
            for stem in vocabulary.lexicon.by_lemma.get(lemma, ())
            if (stem.upos == "VERB") == (upos == "VERB")
        ]
        stem = (own[0] if own else regular_stem(lemma, upos))._replace(upos=upos)
        kept = not lemma.isupper() and (
            "=" in tags or (self._chance.random() > _REPLACED and vocabulary.is_safe(stem))
        )
        while not kept:
            stem = vocabulary.draw(slot, self._chance)
            kept = vocabulary.is_clear(stem, completed(stem, wanted))
        return stem, completed(stem, wanted)


def has_time_word(filled: list[Filled]) -> bool:
    """Tell whether WikiNER might see a date in the sentence, which frames do not label."""
    return any(
        re.fullmatch("dün|bugün|yarın|gün|ay|yıl|hafta|sabah|akşam|gece|yaz|kış", f.words[0].lemma)
        for f in filled
    )
