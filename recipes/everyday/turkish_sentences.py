"""Sentences that teach Turkish paradigms: filled frames, and a treebank's sentences with words changed."""

import random
import re
from collections.abc import Iterator

from recipes.everyday.turkish_frames import FRAMES, Filled, Filler, completed, has_time_word, inflection
from recipes.everyday.turkish_grammar import PERSONS, TENSES, Inflection, attach, capitalised, lower
from recipes.everyday.turkish_lexicon import IN_ASCII, Reading
from recipes.everyday.turkish_schemes import Word, annotate
from recipes.everyday.turkish_treebank import Sentence, Token, make_token
from recipes.everyday.turkish_vocabulary import Vocabulary

_FROM_TREEBANK, _TYPED_IN_ASCII, _TYPED_IN_LOWER_CASE = 0.22, 0.12, 0.08
_SPELT_AS_SPOKEN = 0.3  # of the casual sentences
_FUTURE = re.compile("(?P<stem>.+[^y])[ae]c(?P<vowel>[ae])(?:ğ[ıi](?P<first>[mz])|(?P<rest>k.*))")
_LONGEST_FRAME = 14


def _finished(tokens: list[Token], in_ascii: bool) -> Sentence:
    """Number the words and write the text."""
    Sentence([], tokens).renumber()
    for row in (row for token in tokens if in_ascii for row in [token.row, *token.rows]):
        row[1:3] = row[1].translate(IN_ASCII), row[2].translate(IN_ASCII)
    text = "".join(token.row[1] + " " * ("SpaceAfter=No" not in token.row[9]) for token in tokens)
    return Sentence([f"# text = {text.strip()}"], tokens)


def _capitalised(words: list[Word]) -> list[Word]:
    return [words[0]._replace(form=capitalised(words[0].form)), *words[1:]]


def _as_spoken(filled: Filled) -> Filled:
    """Spell a verb as chats do: geliyom, geliyosun, gelicem."""
    first, *others = filled.words
    form = first.form
    if filled.source and filled.source[1].form == "prog":
        form = re.sub("yor(?:u(?=[mz]$))?(?!.*yor)", "yo", form)
    elif filled.source and filled.source[1].form == "fut" and (found := _FUTURE.fullmatch(form)):
        form = attach(found["stem"], "Ic") + found["vowel"] + (found["first"] or found["rest"])
    return filled._replace(words=[first._replace(form=form), *others])


def from_frame(filled: list[Filled], capital: bool, in_ascii: bool) -> Sentence:
    """Write a filled frame as a sentence without a tree."""
    tokens = []
    with_entities = not has_time_word(filled)
    for index, (words, entity, _) in enumerate(filled):
        joined = index + 1 < len(filled) and filled[index + 1].words[0].upos == "PUNCT"
        misc = "|".join([f"NER={entity}"] * with_entities + ["SpaceAfter=No"] * joined) or "_"
        tokens.append(make_token(_capitalised(words) if capital and not index else words, str(index), misc))
    sentence = _finished(tokens, in_ascii)
    if filled[-1].words[0].upos != "PUNCT":
        sentence.comments.append(
            "# spacing = guessed"
        )  # nothing shows where it ends, so it must not teach that
    return sentence


class Rewriter:
    """Changes the stems and suffixes of a treebank's sentence, and keeps its tree."""

    def __init__(self, scheme: str, vocabulary: Vocabulary, chance: random.Random) -> None:
        self._scheme, self._vocabulary, self._chance = scheme, vocabulary, chance

    def _reading(self, token: Token) -> Reading | None:
        """Return the reading from which the scheme's rules give just what the treebank has."""
        gold = [word[1:] for word in token.words]
        for reading in self._vocabulary.lexicon.readings(lower(token.row[1])):
            if (
                reading[0].lemma == gold[0][0]
                and [word[1:] for word in annotate(self._scheme, *reading)] == gold
            ):
                return reading
        return None

    def _reinflected(self, wanted: Inflection, row: list[str], dependents: set[str]) -> Inflection:
        chance = self._chance
        if wanted.form in TENSES and row[7] == "root" and not dependents & {"aux:q", "aux", "cop"}:
            free = not dependents & {"nsubj", "csubj", "conj"} and wanted.voice != "pass"
            person = chance.choice(PERSONS) if free else wanted.person
            return inflection(["neg?", "able?", "fin", person], {}, chance)._replace(voice=wanted.voice)
        if (
            not wanted.form
            and not wanted.possessor
            and row[7] in ("obj", "obl", "nsubj")
            and chance.random() < 0.5
        ):
            case = "acc" if (row[7], wanted.case) == ("obj", "nom") else wanted.case
            second = "2s" if case in ("nom", "ins") else "2p"  # evini is his house as much as yours
            return wanted._replace(possessor=chance.choice(("1s", "1s", second, "1p", "2p")), case=case)
        return wanted

    def _changed(self, token: Token, sentence: Sentence) -> Token:
        own = [row[0] for row in token.rows]
        children = [
            row for other in sentence.tokens if other is not token for row in other.rows if row[6] in own
        ]
        misc = "SpaceAfter=No" if "SpaceAfter=No" in token.row[9] + token.rows[-1][9] else "_"
        first, dependents = token.rows[0], {row[7] for row in children}
        movable = first[6] not in own and all(row[6] == first[0] for row in children + token.rows[1:])
        reading = self._reading(token) if movable else None
        if reading:
            stem, wanted = reading[0], self._reinflected(reading[1], first, dependents)
            if self._chance.random() < 0.5 and not any(
                "compound" in relation for relation in (*dependents, first[7])
            ):
                stem = self._vocabulary.draw(stem.upos[0], self._chance)
            wanted = completed(stem, wanted)
            if self._vocabulary.offers(stem) and self._vocabulary.is_clear(stem, wanted):
                words = annotate(self._scheme, stem, wanted)
                words = _capitalised(words) if first[1][0].isupper() else words
                return make_token(words, first[0], misc, first[6], first[7])
        rows = [[*row[:8], "_", "_"] for row in token.rows]
        row = rows[0] if len(rows) == 1 else list(token.row)
        row[9] = misc
        return Token(row, rows)

    def rewritten(self, sentence: Sentence, in_ascii: bool) -> Sentence:
        """Return a new sentence with the tree of `sentence`."""
        return _finished([self._changed(token, sentence) for token in sentence.tokens], in_ascii)


def _is_frame(sentence: Sentence) -> bool:
    """Tell whether a treebank's sentence is short and whole, and its words spell its tokens."""
    tokens = sentence.tokens
    spelt = all(token.row[1] == "".join(row[1] for row in token.rows) for token in tokens)
    return spelt and 3 < len(tokens) <= _LONGEST_FRAME and tokens[-1].row[1] in (".", "?", "!")


def generate(
    scheme: str, vocabulary: Vocabulary, treebank: list[Sentence], tokens: int
) -> Iterator[Sentence]:
    """Yield sentences of every kind, in random order, until they have `tokens` tokens."""
    chance = random.Random(scheme)
    filler, rewriter = Filler(scheme, vocabulary, chance), Rewriter(scheme, vocabulary, chance)
    short = list(filter(_is_frame, treebank))
    weights = [
        3 if any(token.startswith(("V-", "N.", "COMPOUND")) for token in frame) else 1 for frame in FRAMES
    ]
    number = 0
    while tokens > 0:
        in_ascii = chance.random() < _TYPED_IN_ASCII
        if chance.random() < _FROM_TREEBANK:
            sentence = rewriter.rewritten(chance.choice(short), in_ascii)
        else:
            filled = filler.fill(chance.choices(FRAMES, weights)[0])
            casual = chance.random() < (0.5 if in_ascii else _TYPED_IN_LOWER_CASE)
            if casual and filled[-1].words[0].form == ".":
                filled.pop()
            if casual and chance.random() < _SPELT_AS_SPOKEN:
                filled = list(map(_as_spoken, filled))
            sentence = from_frame(filled, not casual, in_ascii)
        number += 1
        tokens -= len(sentence.tokens)
        yield Sentence([f"# sent_id = everyday-{scheme}-{number}", *sentence.comments], sentence.tokens)
