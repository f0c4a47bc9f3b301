"""Attaches the words of a filled frame. Frames are simple enough for word order and tags to decide."""

from dataclasses import dataclass, field

from recipes.everyday.hebrew_schemes import Scheme, Word

NOMINALS = ("NOUN", "PROPN", "PRON", "NUM")
_IMPERSONAL = ("אפשר", "כדאי", "יש")
_TO_PREDICATE = {"SCONJ": "mark", "CCONJ": "cc", "ADV": "advmod", "INTJ": "discourse", "SYM": "discourse"}


@dataclass
class Clause:
    """A word that has a head already is inside a token. A relation after `!` was given by the frame."""

    relation: str
    words: list[Word] = field(default_factory=list)
    predicate: Word | None = None
    antecedent: Word | None = None


def attach(clauses: list[Clause], scheme: Scheme) -> None:
    predicates = [_attach_clause(clause, scheme) for clause in clauses]
    for number, (clause, predicate) in enumerate(zip(clauses, predicates, strict=True)):
        if clause.relation == "main":
            predicates[number - 1].head, predicates[number - 1].deprel = predicate, "advcl"
        elif number:
            predicate.head, predicate.deprel = clause.antecedent or predicates[number - 1], clause.relation
            if clause.relation == "conj" and clauses[number - 1].relation in ("conj", "parataxis"):
                predicate.head = predicates[number - 1].head
        last = clause.words[-1]
        if last.form == "," and number + 1 < len(clauses) and clauses[number + 1].relation != "main":
            last.head = predicates[number + 1]
    for word in (word for clause in clauses for word in clause.words):
        word.deprel = scheme.relation(word.deprel)


def _attach_clause(clause: Clause, scheme: Scheme) -> Word:
    words = [word for word in clause.words if word.head is None]
    heads = [word for word in words if word.upos == "VERB" or word.lemma in _IMPERSONAL]
    heads = [word for word in heads if word.upos != "AUX"] or [word for word in words if word.upos == "AUX"]
    predicate = governor = clause.predicate or heads[0]
    waiting: list[Word] = []
    nominal: Word | None = None
    has_subject = False
    for place, word in enumerate(words):
        following = words[place + 1] if place + 1 < len(words) else word
        if _leans_forward(word, following) and word is not predicate:
            waiting.append(word)
            continue
        given = next((each.deprel for each in (*waiting, word) if each.deprel[0] == "!"), "!")[1:]
        tags = {each.upos: each.lemma for each in waiting}
        case = "".join(each.feats for each in waiting if each.upos == "ADP")
        after = place > words.index(predicate)
        head, relation = governor if after else predicate, "punct"
        if word.upos in NOMINALS or (word.upos == "ADJ" and nominal):
            if word.upos == "ADJ":
                head, relation = nominal, "amod"
            elif given in ("nmod", "flat"):
                head, relation = nominal or predicate, given
            elif given:
                relation = given
            elif nominal and "Definite=Cons" in nominal.feats:
                head, relation = nominal, "compound"
            elif nominal and "CCONJ" in tags:
                head, relation = nominal.head if nominal.deprel == "nmod:poss" else nominal, "conj"
            elif nominal and "Case=Gen" in case:
                head, relation = nominal, "nmod:poss"
            elif "ADP" in tags:
                relation = "obj" if "Case=Acc" in case else "obl"
            elif not after or (
                not has_subject and (governor.upos != "VERB" or governor.lemma in ("יש", "אין"))
            ):
                relation = "obj" if word.lemma == "מה" else "nsubj"
                has_subject = word is not predicate
            else:
                relation = "obj"
            if relation == "nsubj" and "Voice=Pass" in predicate.feats and not scheme.htb:
                relation = "nsubj:pass"
            nominal = nominal if relation in ("amod", "flat") and word is not predicate else word
        elif word.upos == "VERB":
            impersonal = (governor.lemma in _IMPERSONAL or governor.upos in NOMINALS) and not scheme.htb
            relation, governor, nominal = "csubj" if impersonal else "xcomp", word, None
        elif word.upos == "AUX":
            relation = (
                "cop" if word.lemma == "היה" else "advmod" if word.lemma == "אינו" and scheme.htb else "aux"
            )
            nominal = None
        elif word.upos != "PUNCT":
            relation, nominal = _TO_PREDICATE.get(word.upos, "xcomp"), None
        if word is not predicate:
            word.head, word.deprel = predicate if relation in ("punct", "discourse") else head, relation
        for each in waiting:
            coordinates = each.upos == "CCONJ" and word.deprel != "conj"
            each.head, each.deprel = predicate if coordinates else word, _function(each, scheme)
        waiting = []
    return predicate


def _leans_forward(word: Word, following: Word) -> bool:
    if word.upos == "NUM" or word.lemma == "חצי":
        return following.upos == "NOUN" and following is not word and word.deprel != "!nmod"
    return word.upos in ("ADP", "DET", "CCONJ") and word.lemma != "כדי"


def _function(word: Word, scheme: Scheme) -> str:
    if word.upos == "ADP":
        marked = {"Case=Acc": "case:acc", "Case=Gen": "case:gen"} if scheme.htb else {}
        return marked.get(word.feats, "case")
    if word.upos == "DET":
        return "det:def" if scheme.htb and word.lemma == "ה" else "det"
    return "cc" if word.upos == "CCONJ" else "nummod"
