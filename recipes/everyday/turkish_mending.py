"""Correct the slips of a treebank or a teacher, where Zemberek's readings show them plainly."""

import math
import re

from recipes.everyday.turkish_boun import harmonised
from recipes.everyday.turkish_grammar import CASES, Inflection, attach, lower
from recipes.everyday.turkish_lexicon import WITHOUT_CIRCUMFLEX, Lexicon, Reading, key_of
from recipes.everyday.turkish_schemes import PRONOUNS, Word, annotate, negation, parse, pronoun, spell
from recipes.everyday.turkish_treebank import Sentence, Token, make_token

_OPEN_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
_PERSONAL = {
    word.form: word for person in PRONOUNS for case in CASES if (word := pronoun(person, case)).lemma != "o"
}
_BOUND_STEMS = ("üzer", "zorun", "peş", "i")  # hardly words by themselves, yet the treebanks' lemmas
_COMMONER, _FAR_COMMONER = 4, 25


def _plain(lemma: str) -> str:
    return lower(lemma).translate(WITHOUT_CIRCUMFLEX)


def _facts(words: list[Word]) -> set[tuple[str, str]]:
    return {("upos", words[0].upos), *(pair for word in words for pair in parse(word.feats).items())}


def _person(words: list[Word]) -> str | None:
    """Return the person of the token's predicate, which the last word that has one carries."""
    return next((person for word in words[::-1] if (person := parse(word.feats).get("Person"))), None)


def _recut(token: Token, words: list[Word], sentence: Sentence) -> Token:
    """Return the token with other words, of which the first takes the old ones' place in the tree."""
    own = [row[0] for row in token.rows]
    head, relation = next(row[6:8] for row in token.rows if row[6] not in own)
    for row in (row for other in sentence.tokens for row in other.rows if row[6] in own):
        row[6] = own[0]
    notes = dict.fromkeys(f"{token.rows[0][9]}|{token.row[9]}".split("|"))
    return make_token(words, own[0], "|".join(notes), head, relation)


class Mender:
    """Mends sentences that are annotated in `scheme`."""

    def __init__(self, scheme: str, lexicon: Lexicon) -> None:
        self._scheme, self._lexicon = scheme, lexicon
        self._seen: dict[tuple[str, ...], list[Word]] = {}
        predicates = [Inflection(copula="is", person=person) for person in PRONOUNS if person != "3s"]
        self._negations = {word.form: word for word in (negation(scheme, wanted) for wanted in predicates)}

    def mend(self, sentence: Sentence) -> Sentence:
        """Correct `sentence` in place, and return it. Its tree changes where a copula is cut or joined."""
        is_recut = False
        for index, token in enumerate(sentence.tokens):
            key = (token.row[1], *(column for row in token.rows for column in row[1:6]))
            if key not in self._seen:
                words = self._mended(token.row[1], token.words)
                self._seen[key] = (
                    harmonised(token.row[1], words, self._lexicon) if self._scheme == "boun" else words
                )
            words = self._seen[key]
            if len(words) == len(token.rows):
                for row, word in zip(token.rows, words, strict=True):
                    row[2:6] = word[1:]
            else:
                sentence.tokens[index], is_recut = _recut(token, words, sentence), True
        if is_recut:
            sentence.renumber()
        return sentence

    def _mended(self, text: str, words: list[Word]) -> list[Word]:
        first, *others = (self._tidied(word) for word in words)
        form = lower(first.form)
        name, apostrophe, _ = text.replace("’", "'").partition("'")
        if (
            first.upos == "PRON"
            and not others
            and form in _PERSONAL
            and _person([first]) != _person([_PERSONAL[form]])
        ):
            first = _PERSONAL[form]
        elif form in self._negations and not others:
            first = self._negations[form]
        elif (
            first.upos == "PROPN"
            and apostrophe
            and name.isalpha()
            and len(name) > 2
            and len(first.lemma) < len(name)
        ):
            inflected = name.endswith(("lar", "ler", *"ıiuü")) or self._lexicon.readings(lower(name))
            first = first if inflected else first._replace(lemma=name)
        elif first.upos in _OPEN_TAGS and text.isalpha() and first.lemma not in ("", "_", "değil"):
            return self._open_class(lower(text), [first, *others])
        return [first, *others]

    @staticmethod
    def _tidied(word: Word) -> Word:
        if word.upos == "AUX" and word.lemma == "null":
            return word._replace(lemma="y")
        if word.xpos == "Zero" and "Mood=Imp" in word.feats and re.fullmatch("[dt][ıiuü]r", word.form):
            return word._replace(
                lemma="i", feats=spell(parse("Aspect=Perf Mood=Gen Number=Sing Person=3 Tense=Pres"))
            )
        return word._replace(lemma=re.sub(r"(?<=\w)\([IVX]+\)$", "", word.lemma))

    def _count(self, reading: Reading) -> int:
        return self._lexicon.counts[key_of(reading)]

    def _open_class(self, text: str, words: list[Word]) -> list[Word]:
        readings = self._lexicon.readings(text)
        if not readings or _plain(words[0].lemma) in _BOUND_STEMS:
            return words
        facts, lemma = _facts(words), _plain(words[0].lemma)

        def fit(reading: Reading) -> float:
            analysis = annotate(self._scheme, *reading)
            own = _facts(analysis)
            return (
                6 * len(own & facts) / len(own | facts)
                + math.log(self._lexicon.likelihood(reading))
                - len(analysis) / 2
            )

        own = [reading for reading in readings if _plain(reading[0].lemma) == lemma]
        if not own:
            best = max(readings, key=fit)
            return self._with(words, best) if self._is_invented(lemma, text) and self._count(best) else words
        # A long stem holds a short one by chance (temiz, te). A verb's voice is no part of its lemma, though.
        likelihood = self._lexicon.likelihood
        likeliest = max(readings, key=likelihood)
        voiced = likeliest[0].upos == "VERB" and any(wanted.voice for _, wanted in own)
        longer = len(likeliest[0].lemma) > len(lemma) and not voiced
        is_whole = likeliest[0].lemma == text and words[0].upos != "VERB" and len(words) == 1
        if longer and likelihood(likeliest) > (_COMMONER if is_whole else _FAR_COMMONER) * max(
            map(likelihood, own)
        ):
            return self._with(words, likeliest)
        persons = {wanted.person[:1] for _, wanted in own}
        wrong_person = "" not in persons and _person(words) not in (None, *persons)
        wrong_mood = ("Mood", "Imp") in facts and all(wanted.form == "nec" for _, wanted in own)
        if words[0].upos == "VERB" and (wrong_person or wrong_mood):
            return self._with(words, max(own, key=fit))
        return words

    def _is_invented(self, lemma: str, text: str) -> bool:
        """Tell whether `lemma`, which no reading has, is no word or none that `text` could come from."""
        lexicon = self._lexicon
        is_word = lemma in lexicon.by_lemma or lexicon.words[lemma] > 2 or lemma == _plain(text)
        is_word |= any(
            wanted.voice and wanted.form == "inf" for _, wanted in lexicon.readings(attach(lemma, "mAk"))
        )
        return not is_word or not _plain(text).startswith(lemma[: max(1, len(lemma) - 2)])

    def _with(self, words: list[Word], reading: Reading) -> list[Word]:
        """Take the reading's lemma, and its tags too where the old ones cannot stand beside it."""
        analysis = annotate(self._scheme, *reading)
        same_kind = (words[0].upos == "VERB") == (analysis[0].upos == "VERB")
        same_suffixes = (
            same_kind and _person(words) in (None, _person(analysis)) and ("Mood", "Imp") not in _facts(words)
        )
        same_suffixes &= parse(words[0].feats).get("Person[psor]", "3") in ("3", reading[1].possessor[:1])
        if same_suffixes or [lower(word.form) for word in words] != [word.form for word in analysis]:
            return [words[0]._replace(lemma=reading[0].lemma), *words[1:]] if same_kind else words
        return analysis
