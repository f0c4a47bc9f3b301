"""From PADT's scheme to the everyday one: names are PROPN, and every word that can be is analysed."""

import re

from recipes.everyday.arabic_names import LEAST_RATE, UNANALYSED, NameFinder, is_open
from recipes.everyday.arabic_readings import Analyser, Reading, proclitic, pronoun
from recipes.everyday.arabic_words import NAME_TAG, Sentence, Token, Word, bare, features, fold

_BEFORE_ACCUSATIVE = {"ان", "لان", "لكن", "كان", "ليت", "لعل"}
_MOODS = {"لم": "J", "لن": "S", "ان": "S", "ل": "S", "كي": "S", "لكي": "S", "حتي": "S"}
_CASES = {"nsubj": "1", "nsubj:pass": "1", "root": "1", "obj": "4", "iobj": "4", "xcomp": "4", "obl": "4"}
# A reading settles a word when it has this share of the weight.
_SETTLED = 0.75


class Mender:
    def __init__(self, analyser: Analyser) -> None:
        self.analyser, self.lexicon = analyser, analyser.lexicon
        self.names = NameFinder(analyser)

    def mend(self, sentence: Sentence) -> Sentence:
        words = sentence.words
        names = self.names.find(words)
        for token in sentence.tokens:
            if token.words[-1].upos == "PRON":
                names -= {word for word in token.words if not is_open(word)}
            for word in list(token.words):
                if word in names:
                    self._name(word, token)
                elif is_open(word):
                    self._analyse(word, token, words)
        return sentence

    def _name(self, word: Word, token: Token) -> None:
        """A name's lemma is the name as it is written, with its article."""
        if len(token.words) == 1 and (prefix := self._prefix_of_name(word)):
            word.form = word.form[len(prefix) :]
            token.words[:0] = [proclitic(letter, word if word.deprel != "_" else None) for letter in prefix]
        letters = bare(word.form)
        article = "اَل" * (letters.startswith("ال") and fold(word.lemma) == fold(letters[2:]))
        if word.xpos[0] != "U" and fold(article + word.lemma) == fold(letters):
            lemma = article + word.lemma
        else:
            known = (each for each in self.analyser.readings(letters) if each.upos == "PROPN")
            whole = (each.lemma for each in known if fold(each.lemma) == fold(letters))
            lemma = next(whole, letters)
        word.label(lemma, "PROPN", NAME_TAG)

    def _prefix_of_name(self, word: Word) -> str:
        """The clitics that were left on a name."""
        form, written = word.form, self.lexicon.written
        if word.xpos[0] == "X":
            prefix = form[: max(0, len(bare(form)) - len(bare(word.lemma)))]
            return prefix if prefix in ("و", "ب", "ل", "ف") and fold(form[1:]) == fold(word.lemma) else ""
        if word.xpos[0] != "U" or len(form) < 4 or form[0] not in "وبل":
            return ""
        readings = [each for each in self.analyser.readings(form) if each.upos == "PROPN"]
        if any(not each.prefix for each in readings):
            return ""
        is_joined = form[0] == "و" and (word.deprel == "conj" or form[1:3] == "ال")
        is_attested = len(form) > 4 and written[form[1:]] > 3 * written[form] + 1
        return form[0] if is_joined or (is_attested and (form[0] == "و" or bool(readings))) else ""

    def _analyse(self, word: Word, token: Token, words: list[Word]) -> None:
        if fold(word.form) in UNANALYSED:
            word.label(*UNANALYSED[fold(word.form)])
            return
        readings = self.names.readings(word)
        place = words.index(word)
        before = words[place - 1] if place else Word("")
        if before.upos == "ADP" and before.form != "ل":
            readings = [each for each in readings if each.upos != "VERB"]
        elif word.deprel in ("nmod", "nsubj", "obj", "obl"):
            readings = _reweighted(readings, "VERB", 0.3)
        reading = _settled(readings, is_attribute=_is_attribute(word, before))
        if reading is None or reading.upos == "PROPN" or not re.fullmatch("[ء-ْ]{2,}", word.form):
            word.label()
            return
        word.label(reading.lemma, reading.upos, _completed(reading, word, words, place))
        if reading.prefix or reading.suffix:
            _split(word, reading, token)
        if word.upos == "ADJ" and word.deprel == "nmod" and _is_attribute(word, before):
            word.deprel = "amod"


def _reweighted(readings: list[Reading], upos: str, factor: float) -> list[Reading]:
    return [each._replace(weight=each.weight * factor) if each.upos == upos else each for each in readings]


def _is_attribute(word: Word, before: Word) -> bool:
    """Whether it stands where an adjective would: after a noun that governs nothing, and agreeing with it."""
    state = "D" if word.form.startswith("ال") else "I"
    return before.upos in ("NOUN", "ADJ") and before.xpos[9] == state


def _settled(readings: list[Reading], *, is_attribute: bool) -> Reading | None:
    readings = _reweighted(readings, "ADJ", 5 if is_attribute else 0.3)
    if not readings:
        return None

    def key(each: Reading) -> tuple[str, ...]:
        return bare(each.lemma), each.upos, each.prefix, each.suffix

    best = max(readings, key=lambda each: each.weight)
    support = sum(each.weight for each in readings if key(each) == key(best))
    if (best.prefix or best.suffix) and support < LEAST_RATE / 3:
        return None
    return best if support > _SETTLED * sum(each.weight for each in readings) else None


def _completed(reading: Reading, word: Word, words: list[Word], place: int) -> str:
    """The tag with what only the sentence shows: a verb's mood, or a noun's case and state."""
    xpos, before = reading.xpos, words[place - 1] if place else Word("")
    governor = reading.prefix.lstrip("وف") or fold(before.form)
    if xpos.startswith("VII"):
        return f"VI{_MOODS.get(governor, 'I')}{xpos[3:]}"
    if xpos[0] not in "NA" or len(xpos) == 10:
        return xpos
    if reading.prefix.lstrip("وف") or before.upos == "ADP" or before.xpos[9:] == "R":
        case = "2"
    elif reading.upos == "ADJ" and _is_attribute(word, before):
        case = before.xpos[8]
    elif governor in _BEFORE_ACCUSATIVE and before.upos != "AUX":
        case = "4"
    elif word.deprel == "conj" and word.head and word.head.xpos[0] in "NA":
        case = word.head.xpos[8]
    else:
        case = _CASES.get(word.deprel, "2")
    if xpos[8:] == "1" or (xpos[8:] and case == "1"):
        case = xpos[8]
    after = words[place + 1] if place + 1 < len(words) else Word("")
    is_governed = after.upos in ("NOUN", "PRON", "PROPN", "X") and (after.head is word or after.deprel == "_")
    state = "D" if reading.form.startswith("ال") else "R" if reading.suffix or is_governed else "I"
    return xpos[:8] + case + state


def _split(word: Word, reading: Reading, token: Token) -> None:
    host = word if word.deprel != "_" else None
    parts = [*(proclitic(letter, host) for letter in reading.prefix), word]
    if reading.suffix:
        is_object = word.upos == "VERB"
        parts.append(pronoun(reading.suffix, "4" if is_object else "2"))
        if host:
            parts[-1].head, parts[-1].deprel = host, "obj" if is_object else "nmod"
    word.form, word.feats = reading.form, features(word.xpos)
    place = token.words.index(word)
    token.words[place : place + 1] = parts
