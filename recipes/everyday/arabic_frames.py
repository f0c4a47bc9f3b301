"""Fills the frames of arabic_frames.txt.

A frame is tokens between spaces, and a token is words between plus signs. A word is one of these:

    في  ما=F  هذا:4    a closed-class word, perhaps with the first letter of its tag, or with its case
    N:4I  الطلب:4      any noun, or this one, with PADT's case (1, 2, 4) and state (I, R, D)
    Nf  Nm  Nl         a feminine or a masculine singular, or a noun that starts with a lam
    A  A:1  قادم:A     an adjective that agrees with the last noun, or a predicate in this case
    أقرب:a2R           this very form of an adjective
    V:P1  T:I2  ود:I1  any verb, a transitive one or this one, with one of `TENSES` and a person
    P:1  g:2  o        a pronoun: independent, genitive or accusative
    PER  FAMILY  LOC  ORG  NUM
    $name              one of the alternatives that the file lists under that name

A person is 1, 2 or 3, one such as 3FS, * for any, = for the subject's, or 3~ for the last noun's. A verb or a
pronoun that is no possessor or object sets the subject, unless ! follows. After a verb, / makes it passive.
"""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path

from recipes.everyday.arabic_inflection import nominal, nominal_options, personal_pronoun, verb, written
from recipes.everyday.arabic_vocabulary import Vocabulary
from recipes.everyday.arabic_words import Token, Word

_LINES = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
LISTS = {line.split()[0][1:]: line.split()[1:] for line in _LINES if line.startswith("@")}
_MACROS = {m[1]: m[2].split(" | ") for line in _LINES if (m := re.match(r"\$(\w+) = (.*)", line))}
FRAMES = [line for line in _LINES if line and line[0] not in "#@" and " = " not in line]
LISTS["literals"] = re.findall("[ء-ي]+", " ".join([*FRAMES, *map(str, _MACROS.values())]))

_PERSON_WEIGHTS = {"1MS": 14, "1MP": 6, "2MS": 7, "2FS": 4, "2MP": 6, "2MD": 1, "2FP": 1}
_PERSON_WEIGHTS |= {"3MS": 3, "3FS": 3, "3MP": 4, "3MD": 1, "3FD": 0, "3FP": 1}
_PASSIVES = {"وجد": "يوجد", "رجا": "يرجى"}
# إنني and لكنني are as often written إني and لكني. PADT gives both the same words.
_ONE_NUN_SHARE = 0.6
_TRIES = 12


class Unfilled(Exception):
    """No word was found that reads as the frame means it."""


@dataclass
class Filling:
    """One sentence in the making. `noun` is the last that an adjective or a verb may agree with."""

    vocabulary: Vocabulary
    draw: random.Random
    subject: str = ""
    noun: str = "MS1I"
    tokens: list[Token] = field(default_factory=list)

    def fill(self, frame: str) -> list[Token]:
        while "$" in frame:
            frame = re.sub(r"\$(\w+)", lambda found: self.draw.choice(_MACROS[found[1]]), frame)
        for item in frame.split():
            self.tokens.append(self._token(item.split("+")))
        return self.tokens

    def _token(self, parts: list[str]) -> Token:
        state = self.subject, self.noun
        for _ in range(_TRIES):
            self.subject, self.noun = state
            words = [self._word(part, parts[:place]) for place, part in enumerate(parts)]
            if all(words):
                token = Token(written(found := [each for each in words if each]), found)
                if found[-2:][0].xpos[0] == "C" and self.draw.random() < _ONE_NUN_SHARE:
                    token.text = re.sub("نني$", "ني", token.text)
                is_drawn = any(re.match("(N[fml]?|[AVT])(:|$)", part) for part in parts)
                if not is_drawn or self.vocabulary.reads_as_meant(token):
                    return token
        raise Unfilled

    def _word(self, part: str, earlier: list[str]) -> Word | None:
        name, _, spec = part.partition(":")
        if name in ("N", "Nf", "Nm", "Nl"):
            return self._noun(name, spec)
        if name in ("P", "g", "o"):
            return self._pronoun(name, spec, earlier)
        if name == "A" or spec.startswith("A"):
            return self._adjective(name, spec.removeprefix("A"))
        if spec[:1].isupper():
            return self._verb(name, spec)
        if name == "NUM":
            digits = str(self.draw.choice((self.draw.randint(3, 10), self.draw.randint(3, 99999))))
            return Word(digits).label(digits, "NUM", "Q---------")
        if name in LISTS:
            return self.vocabulary.name(name, self.draw, after_lam=earlier[-1:] == ["ل"])
        word = self.vocabulary.literal(name, spec)
        if word.upos == "NOUN":
            self._agree_with(word)
        return word

    def _person(self, spec: str, *, unlike: str = "") -> str:
        if spec == "=" and self.subject:
            return self.subject
        if spec == "3~":
            return f"3{self.noun[:2]}"
        options = [each for each in _PERSON_WEIGHTS if each.startswith(spec.strip("*="))]
        options = [each for each in options if each[0] != unlike] or options
        return self.draw.choices(options, [_PERSON_WEIGHTS[each] + 0.2 for each in options])[0]

    def _pronoun(self, name: str, spec: str, earlier: list[str]) -> Word:
        host = earlier[-1] if earlier else ""
        is_object = name == "o" and ":" in host and not host.startswith("أمكن")
        person = self._person(spec, unlike=self.subject[:1].strip("3") if is_object else "")
        if name == "P" or (name == "o" and not is_object) or (spec[:1] in ("1", "2") and not self.subject):
            self.subject = person
        if name == "P" or (name == "o" and not is_object):
            self.noun = f"{person[1:]}1I"
        return personal_pronoun(person, {"P": "1", "g": "2", "o": "4"}[name])

    def _verb(self, name: str, spec: str) -> Word | None:
        person = self._person(spec[1:].rstrip("!/"))
        if not spec.endswith("!") and not (name not in "VT" and person == "3MS"):
            self.subject = person
            if name in ("كان", "ليس"):
                self.noun = f"{person[1:]}1I"
        word = verb(self.vocabulary.lexicon, self.vocabulary.verb(name, self.draw), spec[0], person)
        if word and spec.endswith("/"):
            return Word(_PASSIVES[name]).label(word.lemma, "VERB", word.xpos.replace("A", "P"))
        return word

    def _noun(self, name: str, spec: str) -> Word | None:
        entry = self.vocabulary.noun(name[1:], self.draw)
        options = self.vocabulary.attested(entry, nominal_options(entry, spec[0]))
        options = options[:1] if name in ("Nf", "Nm") else options
        form, start, _ = self.draw.choices(options, [share**0.8 for *_, share in options])[0]
        word = nominal(entry, form, start, spec[0], spec[1])
        self._agree_with(word)
        return word

    def _agree_with(self, noun: Word) -> None:
        """A plural of things takes the feminine singular."""
        gender, number = "F" if noun.lemma.endswith("ة") else "M", noun.xpos[7]
        is_people = noun.form.endswith(("ون", "ين"))
        kind = gender + number if number != "P" else "MP" if is_people else "FS"
        self.noun = kind + noun.xpos[8] + noun.xpos[9].replace("R", "D")

    def _adjective(self, name: str, case: str) -> Word | None:
        entry = self.vocabulary.adjective(name, self.draw)
        case, state = (case, "I") if case else self.noun[2:]
        options = [each for each in nominal_options(entry, case) if each[1][6:8] == self.noun[:2]]
        return nominal(entry, *options[-1][:2], case, state) if options else None
