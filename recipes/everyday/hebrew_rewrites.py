"""Turns a treebank's training sentences and clauses to other persons, keeping their trees."""

from copy import deepcopy

from recipes.everyday.hebrew_inflector import PREPOSITIONS, Inflector, Unfit, is_held_out
from recipes.everyday.hebrew_schemes import Person, Token, Word, feature

LONGEST = 16
_OUTSIDE = (
    "case",
    "mark",
    "cc",
    "conj",
    "parataxis",
    "advcl",
    "punct",
    "nsubj",
    "dep",
    "dislocated",
    "vocative",
)


class Rewriter:
    def __init__(self, inflector: Inflector) -> None:
        self.inflector, self.scheme, self.random = inflector, inflector.scheme, inflector.random
        parsed = [
            sentence
            for sentence in self.scheme.sentences
            if all("_" not in (w.deprel, w.lemma) and "HebSource" not in w.feats for w in _words(sentence))
        ]
        self._short = [sentence for sentence in parsed if 3 <= len(sentence) <= LONGEST]
        clauses = (_clause(sentence, word) for sentence in parsed for word in _words(sentence))
        self._clauses = [clause for clause in clauses if 2 <= len(clause) <= LONGEST]

    def sentence(self) -> list[Token]:
        """Raises `Unfit` where nothing could be changed."""
        is_clause = self.random.random() < 0.75
        tokens = deepcopy(self.random.choice(self._clauses if is_clause else self._short))
        changed = is_clause and self._conjugate(tokens)
        for token in tokens:
            try:
                changed |= self.random.random() < 0.45 and self._add_pronoun(token, tokens)
            except Unfit:
                continue
        if not changed:
            raise Unfit("unchanged")
        if is_clause and self.random.random() < 0.7:
            mark, root = self.random.choice("....?!"), next(word for word in _words(tokens) if not word.head)
            tokens[-1].space_after = False
            tokens.append(Token(mark, [Word(mark, mark, "PUNCT", "_", "punct", root)]))
        return tokens

    def _conjugate(self, tokens: list[Token]) -> bool:
        place, verb = next((n, token.words[0]) for n, token in enumerate(tokens) if not token.words[0].head)
        state = self.random.choice(["Past", "Past", "Past", "Fut", "Fut", "Fut", "Part", "Imp"])
        who = self.inflector.someone("2" if state == "Imp" else "1122223")
        named = state == "Part" or who.person == "3" or (state != "Imp" and self.random.random() < 0.3)
        if state != "Part" and (
            who.person == "1" or (not named and (state == "Past") == (who.number == "Sing"))
        ):
            who = who._replace(gender="Masc")
        lemma = verb.lemma
        if is_held_out(lemma) or self.random.random() < 0.4:
            lemma = self.inflector.draw(
                "T" if any(w.head is verb and w.deprel == "obj" for w in _words(tokens)) else "V"
            )
        if lemma == "היה":
            raise Unfit(lemma)
        tokens[place].text, (new,) = self.inflector.verb(lemma, state, who, "")
        verb.form, verb.lemma, verb.feats = new.form, new.lemma, new.feats
        if named:
            text, (pronoun,) = self.inflector.pronoun("", who)
            pronoun.head, pronoun.deprel = verb, "nsubj"
            tokens.insert(place - (place > 0 and tokens[place - 1].text == "לא"), Token(text, [pronoun]))
        return True

    def _add_pronoun(self, token: Token, tokens: list[Token]) -> bool:
        """Gives a definite noun an owner, or a preposition another object."""
        who = self.inflector.someone("11222223")
        who = Person(who.person, "Masc", who.number) if who.code in ("1s", "1p", "2fs") else who
        *before, last = token.words
        if len(before) == 1 and before[0].upos == "ADP" and last.lemma == "הוא" and last.head:
            lemma = {"מן": "מ"}.get(before[0].lemma, before[0].lemma)
            if "Case=Acc" in before[0].feats:
                lemma = "את"
            elif lemma not in (*PREPOSITIONS, "של"):
                return False
            token.text, new = self.inflector.preposition(lemma, who)
            for old, word in zip(token.words, new, strict=True):
                old.form, old.lemma, old.feats = word.form, word.lemma, word.feats
            return True
        owned = any(word.head is last and word.deprel == "nmod:poss" for word in _words(tokens))
        definite = before and "PronType=Art" in before[-1].feats and before[-1].head is last
        if not definite or owned or last.upos != "NOUN" or "Abbr" in last.feats or "Cons" in last.feats:
            return False
        lemma = (
            self.inflector.draw("N") if is_held_out(last.lemma) or self.random.random() < 0.5 else last.lemma
        )
        before = [word for word in before if word.upos != "DET"]
        prefix = "".join(word.form for word in before)
        text, (noun, *suffix) = self.inflector.noun(lemma, feature(last, "Number"), prefix, owner=who)
        if self.inflector.gender(lemma) != feature(last, "Gender") or text[0] == "ו" or '"' in token.text:
            return False
        for word in before:
            word.feats = "_" if "PronType=Art" in word.feats else word.feats
        last.form, last.lemma, last.feats, suffix[-1].head = noun.form, noun.lemma, noun.feats, last
        kept = [*before, last, *suffix]
        for word in _words(tokens):
            if word.head in token.words and word.head not in kept:
                word.head = last
        token.text, token.words = prefix + text, kept
        return True


def _words(tokens: list[Token]) -> list[Word]:
    return [word for token in tokens for word in token.words]


def _clause(sentence: list[Token], verb: Word) -> list[Token]:
    """A finite active verb with its objects and adverbs, or nothing where that is no clean clause."""
    if (
        verb.upos != "VERB"
        or not feature(verb, "Person")
        or "Voice=Pass" in verb.feats
        or "Mod" in verb.feats
    ):
        return []
    if verb.deprel in ("acl:relcl", "acl", "amod") or any(
        word.head is verb and word.deprel in ("aux", "cop", "csubj") for word in _words(sentence)
    ):
        return []

    def inside(word: Word | None) -> bool:
        if word is None or word is verb:
            return word is verb
        return not (word.head is verb and word.deprel.startswith(_OUTSIDE)) and inside(word.head)

    tokens = []
    for token in sentence:
        kept = [word for word in token.words if inside(word)]
        dropped = token.words[: len(token.words) - len(kept)]
        if kept and (kept != token.words[len(dropped) :] or (verb in kept and len(kept) > 1)):
            return []
        if kept:
            tokens.append(
                Token(token.text.removeprefix("".join(w.form for w in dropped)), kept, token.space_after)
            )
        elif tokens:
            tokens[-1].space_after = True
    if not 2 <= len(tokens) <= LONGEST or "PUNCT" in (tokens[0].words[0].upos, tokens[-1].words[0].upos):
        return []
    if sum(token.text == '"' for token in tokens) % 2:
        return []
    # The copy stops at the verb, which becomes the root.
    return deepcopy(tokens, {id(verb.head): None})
