"""Model-labelled sentences that teach whole paradigms: filled frames, and bits of PADT with new words."""

import random
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from recipes.everyday.arabic_frames import FRAMES, Filling, Unfilled
from recipes.everyday.arabic_inflection import nominal, nominal_options, personal_pronoun, verb, written
from recipes.everyday.arabic_verbs import PERSONS
from recipes.everyday.arabic_vocabulary import Vocabulary
from recipes.everyday.arabic_words import Sentence, Token, Word, bare

_QUERY_SHARE, _STRETCH_SHARE, _REPLACED_SHARE, _NEW_SUFFIX_SHARE = 0.45, 0.2, 0.55, 0.15
_JOINED_SHARE, _CONJUNCTION_SHARE, _STOPLESS_SHARE = 0.15, 0.08, 0.4
# The share of sentences that are typed with each habit.
_HAMZALESS_SHARE, _HA_SHARE, _MAQSURA_SHARE = 0.22, 0.1, 0.05


def sentences(vocabulary: Vocabulary, treebank: list[Sentence], seed: int = 1) -> Iterator[Sentence]:
    """Without end. They have no trees. `treebank` is in the scheme that is wanted."""
    draw = random.Random(seed)
    while True:
        with suppress(Unfilled):
            if draw.random() < _QUERY_SHARE:
                tokens = _query(vocabulary, draw)
            elif draw.random() < _STRETCH_SHARE:
                tokens = _stretch(vocabulary, draw.choice(treebank), draw)
            else:
                tokens = framed(vocabulary, draw)
            _mistype(tokens, vocabulary, draw)
            tokens[-1].space_after = True
            sentence = Sentence(tokens)
            sentence.comments = [f"# text = {sentence.text}"]
            yield sentence


def _query(vocabulary: Vocabulary, draw: random.Random) -> list[Token]:
    reading, state = vocabulary.queries.draw(draw), draw.choice("IID")
    form, case = "ال" * (state == "D") + reading.form, reading.xpos[8:9] or "1"
    return [Token(form, [Word(form).label(reading.lemma, reading.upos, reading.xpos[:8] + case + state)])]


def framed(vocabulary: Vocabulary, draw: random.Random) -> list[Token]:
    frame = draw.choice(FRAMES)
    if frame.endswith(".") and draw.random() < _JOINED_SHARE and (second := draw.choice(FRAMES))[-1] in ".؟!":
        frame = f"{frame[:-1]} {draw.choice(('، ', '، و+', 'و+'))}{second}"
    elif draw.random() < _CONJUNCTION_SHARE and not frame.startswith(("و+", "ف+")):
        frame = f"{draw.choice('وووف')}+{frame}"
    if draw.random() < _STOPLESS_SHARE:
        frame = frame.rstrip(".؟!")
    tokens = Filling(vocabulary, draw).fill(re.sub(r"و\+(?=[وف]\+)", "", frame))
    for token, after in pairwise(tokens):
        token.space_after = after.words[0].upos != "PUNCT"
    words = [word for token in tokens for word in token.words]
    if not any(word.xpos[0] == "V" and word.xpos[5:8] in ("2FS", "-FS") for word in words):
        # Nothing shows that the one addressed is a woman.
        for word in (each for each in words if each.xpos.startswith("SP---2FS")):
            word.label(word.lemma, word.upos, word.xpos.replace("F", "M"))
    _label_names(words)
    return tokens


def _label_names(words: list[Word]) -> None:
    categories = [word.misc for word in words]
    for word, category, before in zip(words, categories, ["_", *categories], strict=False):
        label = "O" if category == "_" else f"{'I' if before == category else 'B'}-{category}"
        word.misc = "_" if "?" in categories else f"NER={label}"


def _stretch(vocabulary: Vocabulary, sentence: Sentence, draw: random.Random) -> list[Token]:
    start = draw.randrange(len(sentence.tokens))
    tokens = []
    for token in sentence.tokens[start : start + draw.randint(5, 12)]:
        words = [replace(word, head=None, deprel="_") for word in token.words]
        new = _replaced(vocabulary, words, draw) if draw.random() < _REPLACED_SHARE else None
        tokens.append(replace(new or Token(token.text, words), space_after=token.space_after))
    if len(tokens) < 4 or tokens[0].words[0].upos == "PUNCT":
        raise Unfilled
    return tokens


def _replaced(vocabulary: Vocabulary, words: list[Word], draw: random.Random) -> Token | None:
    """The token with another lemma in the same form, which may take a pronoun in place of its article."""
    place = next((n for n, word in enumerate(words) if word.upos in ("NOUN", "ADJ", "VERB")), None)
    if place is None:
        return None
    xpos, suffixes = words[place].xpos, words[place + 1 :]
    if xpos[0] == "V":
        lemma = vocabulary.verb("T" if suffixes else "V", draw)
        tense, is_plain = "P" if xpos[1] == "P" else xpos[2], xpos[3] == "A" and xpos[5:8] in PERSONS
        new = verb(vocabulary.lexicon, lemma, tense, xpos[5:8]) if is_plain and tense in "PISJ" else None
    elif xpos[8] in "124" and xpos[9] in "DIR":
        is_noun, state = xpos[0] == "N", xpos[9]
        if is_noun and state == "D" and draw.random() < _NEW_SUFFIX_SHARE:
            state, suffixes = "R", [personal_pronoun(draw.choice(PERSONS), "2")]
        gender = "f" if words[place].lemma.endswith("ة") else "m"
        entry = vocabulary.noun(gender, draw) if is_noun else vocabulary.adjective("A", draw)
        options = vocabulary.attested(entry, nominal_options(entry, xpos[8]))
        options = [each for each in options if each[1][:8] == xpos[:8]]
        new = nominal(entry, *draw.choice(options)[:2], xpos[8], state) if options else None
    else:
        return None
    if new is None or any(len(bare(word.form)) > 1 for word in words[:place]):
        return None
    words = [*words[:place], new, *suffixes]
    token = Token(written(words), words)
    return token if vocabulary.reads_as_meant(token) else None


def _mistype(tokens: list[Token], vocabulary: Vocabulary, draw: random.Random) -> None:
    """As in PADT, the words of a split token keep their right spelling."""
    drops_hamza, writes_ha = draw.random() < _HAMZALESS_SHARE, draw.random() < _HA_SHARE
    writes_maqsura = draw.random() < _MAQSURA_SHARE
    for token in tokens:
        text, last = token.text, token.words[-1]
        if drops_hamza:
            text = re.sub("[أإآ]", "ا", text)
        if writes_maqsura and last.upos != "VERB":
            text = re.sub("(?<=.)ي$", "ى", text)
        if writes_ha and text.endswith("ة"):
            misspelt = f"{text[:-1]}ه"
            # Without an article, the letter may well be a pronoun.
            rival = sum(each.weight for each in vocabulary.analyser.readings(misspelt))
            own = sum(each.weight for each in vocabulary.analyser.readings(text))
            text = misspelt if rival <= own / 20 or last.upos == "PROPN" else text
        if text != token.text and (
            last.upos in ("PROPN", "ADJ", "NOUN") or _stays_clear(text, token, vocabulary)
        ):
            token.text = text


def _stays_clear(text: str, token: Token, vocabulary: Vocabulary) -> bool:
    has_verb = any(word.upos == "VERB" for word in token.words)
    return not has_verb or vocabulary.reads_as_meant(replace(token, text=text))


def held_out(vocabulary: Vocabulary, draw: random.Random) -> Iterator[tuple[str, str, str, str | None]]:
    """Without end: see `arabic.held_out`. The person is a verb's own, or a noun's possessor's."""
    while True:
        with suppress(Unfilled):
            sentence = Sentence(framed(vocabulary, draw))
            texts = [token.text for token in sentence.tokens]
            for token in sentence.tokens:
                for word in token.words:
                    if (
                        word.xpos[0] in "NAV"
                        and vocabulary.is_held_out(word.lemma)
                        and texts.count(token.text) == 1
                    ):
                        person = (word if word.upos == "VERB" else token.words[-1]).xpos[5]
                        yield sentence.text, token.text, word.lemma, person if person.isdigit() else None
