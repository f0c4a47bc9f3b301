"""How BOUN and IMST annotate an inflected word.

Each follows the majority of its train file. BOUN's dev file has older conventions than its train file, and
those are followed where IMST or the smaller treebanks share them: -yor is progressive, an infinitive has no
person, -dir is cut off, and the compound tenses of -yor and the aorist are one word.
"""

from typing import NamedTuple

from recipes.everyday.turkish_grammar import CONVERBS, Inflection, Stem, inflect

Features = dict[str, str]


class Word(NamedTuple):
    """The columns FORM to FEATS of a CoNLL-U word."""

    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str


def parse(text: str) -> Features:
    """Read features that are separated by spaces or bars."""
    return dict(pair.split("=") for pair in text.replace("|", " ").split() if pair != "_")


def spell(features: Features) -> str:
    """Write features as the FEATS column."""
    return "|".join(f"{key}={features[key]}" for key in sorted(features, key=str.lower)) or "_"


def agreement(person: str, layer: str = "") -> Features:
    """Return the features of a person such as "2p", or of a possessor with the `layer` "[psor]"."""
    return (
        {f"Number{layer}": "Sing" if person[1] == "s" else "Plur", f"Person{layer}": person[0]}
        if person
        else {}
    )


def _declension(wanted: Inflection, with_number: bool = True) -> Features:
    features = agreement(wanted.possessor, "[psor]")
    if wanted.case:
        features |= {"Case": wanted.case.title()} | agreement(("3p" if wanted.plural else "3s") * with_number)
    return features


def _verbal(wanted: Inflection, features: Features) -> Features:
    features = features | {"Polarity": "Neg" if wanted.negative else "Pos"}
    if wanted.able and features.get("Mood", "Ind") == "Ind":
        features["Mood"] = "Pot"
    return features | ({"Voice": wanted.voice.title()} if wanted.voice else {})


_BOUN_FORMS = {
    "past": "Aspect=Perf Evident=Fh Tense=Past",
    "narr": "Evident=Nfh Tense=Past",
    "prog": "Aspect=Prog Tense=Pres",
    "makta": "Aspect=Prog Tense=Pres",
    "fut": "Aspect=Prosp Tense=Fut",
    "aor": "Aspect=Hab Tense=Pres",
    "nec": "Mood=Nec",
    "des": "Mood=Des",
    "imp": "Mood=Imp",
    "polite": "Mood=Imp",
    "opt": "Mood=Opt",
    "inf": "VerbForm=Vnoun",
    "ma": "VerbForm=Vnoun",
    "dik": "Aspect=Perf Tense=Past VerbForm=Part",
    "acak": "Aspect=Prosp Tense=Fut VerbForm=Part",
    "an": "Tense=Pres VerbForm=Part",
    "ip": "VerbForm=Conv",
    "inca": "VerbForm=Conv",
    "dikca": "VerbForm=Conv",
    "arak": "Aspect=Prog VerbForm=Conv",
    "madan": "Case=Abl Number=Sing Person=3 VerbForm=Conv",
}
_BOUN_XPOS = {"Vnoun": "Vnoun", "Part": "Ptcp", "Conv": "Conv"}
_BOUN_CUT_TENSES = ("narr", "fut", "des")  # gelmiş+ti, but geliyordu
_BOUN_WITHIN_VERB = {
    "": "",
    "dir": "",
    "was": "Evident=Fh Tense=Past",
    "said": "Evident=Nfh Tense=Past",
    "if": "Mood=Cnd",
    "while": "VerbForm=Conv",
}
_IMST_COPULAS = {
    "is": "Aspect=Perf Mood=Ind Tense=Pres",
    "dir": "Aspect=Perf Mood=Gen Tense=Pres",
    "was": "Aspect=Perf Mood=Ind Tense=Past",
    "said": "Aspect=Perf Evident=Nfh Mood=Ind Tense=Past",
    "if": "Aspect=Perf Mood=Cnd Tense=Pres",
    "while": "Aspect=Perf Mood=Ind Tense=Pres VerbForm=Conv",
}
_BOUN_COPULAS = _IMST_COPULAS | {"is": "Polarity=Pos Tense=Pres", "was": "Aspect=Perf Evident=Fh Tense=Past"}
_IMST_FORMS = {
    "past": "Tense=Past",
    "narr": "Evident=Nfh Tense=Past",
    "prog": "Aspect=Prog Polite=Infm",
    "makta": "Aspect=Prog Polite=Form",
    "fut": "Tense=Fut",
    "aor": "Aspect=Hab",
    "nec": "Mood=Nec",
    "des": "Mood=Cnd",
    "imp": "Mood=Imp",
    "polite": "Mood=Imp",
    "opt": "Mood=Opt",
    "inf": "VerbForm=Vnoun",
    "ma": "VerbForm=Vnoun",
    "dik": "Tense=Past VerbForm=Part",
    "acak": "Tense=Fut VerbForm=Part",
    "an": "VerbForm=Part",
} | dict.fromkeys(CONVERBS, "VerbForm=Conv")
_IMST_AFTER_VERB = {
    "": "",
    "dir": "Mood=Gen",
    "was": "Tense=Past",
    "said": "Evident=Nfh Tense=Past",
    "if": "Mood=Cnd",
    "while": "Number=Sing Person=3 VerbForm=Conv",
}
_IMST_COMPOUND_TENSES = {
    ("narr", "was"): "Tense=Pqp",
    ("fut", "was"): "Aspect=Prosp Tense=Fut,Past",
    ("nec", "dir"): "Mood=Gen,Nec",
}


def _boun_verb(stem: Stem, wanted: Inflection) -> list[Word]:
    host, _, copula = inflect(stem, wanted)
    features = parse(_BOUN_FORMS[wanted.form])
    if not wanted.copula or wanted.form not in _BOUN_CUT_TENSES:
        features = _verbal(wanted, features | parse(_BOUN_WITHIN_VERB[wanted.copula]))
        features |= _declension(wanted, with_number=wanted.form != "inf") | agreement(wanted.person)
        xpos = _BOUN_XPOS.get(features.get("VerbForm", ""), "_")
        return [Word(host + copula, stem.lemma, "VERB", xpos, spell(features))]
    features = {"Aspect": features.get("Aspect", "Perf"), "VerbForm": "Part"}
    after = copula_word("boun", copula, wanted._replace(person="") if wanted.person == "3p" else wanted)
    if wanted.form == "des":
        features = {"Mood": "Cnd"}
    features |= agreement(wanted.person if wanted.person == "3p" else "")
    xpos = "Ptcp" if "VerbForm" in features else "_"
    return [Word(host, stem.lemma, "VERB", xpos, spell(_verbal(wanted, features))), after]


def _imst_verb(stem: Stem, wanted: Inflection) -> list[Word]:
    own = f"{_IMST_FORMS[wanted.form]} {_IMST_AFTER_VERB[wanted.copula]}"
    features = parse(
        f"Aspect=Perf Mood=Ind Tense=Pres {_IMST_COMPOUND_TENSES.get((wanted.form, wanted.copula), own)}"
    )
    features = _verbal(wanted._replace(negative=wanted.negative or wanted.form == "madan"), features)
    features |= _declension(wanted, with_number=wanted.form == "an") | agreement(wanted.person)
    return [Word("".join(inflect(stem, wanted)), stem.lemma, "VERB", "Verb", spell(features))]


def _nominal(scheme: str, stem: Stem, wanted: Inflection) -> list[Word]:
    host, ki, copula = inflect(stem, wanted)
    boun = scheme == "boun"
    # A compound's own ending, as in buzdolabı, is no possessor.
    features = _declension(
        wanted._replace(possessor="") if stem.root and wanted.possessor == "3s" else wanted
    )
    xpos = {"NOUN": "_" if boun else "Noun", "PROPN": "_" if boun else "Prop", "ADJ": "NAdj"}[stem.upos]
    if stem.upos == "ADJ" and wanted[:7] == Inflection(case="nom")[:7] and (boun or not copula):
        features, xpos = {}, "Adj"
    words = [Word(host, stem.lemma, stem.upos, xpos, spell(features))]
    if ki:
        words.append(Word(ki, "ki", "PART", "Attr", "_") if boun else Word(ki, "ki", "ADP", "Rel", "_"))
    return words + ([copula_word(scheme, copula, wanted)] if copula else [])


def copula_word(scheme: str, form: str, wanted: Inflection) -> Word:
    """Annotate the copula `form` that follows a word which is no verb."""
    boun = scheme == "boun"
    features = parse((_BOUN_COPULAS if boun else _IMST_COPULAS)[wanted.copula]) | agreement(wanted.person)
    lemma = "y" if boun and wanted.copula != "dir" else "i"
    return Word(form, lemma, "AUX", "Conv" if boun and wanted.copula == "while" else "Zero", spell(features))


def annotate(scheme: str, stem: Stem, wanted: Inflection) -> list[Word]:
    """Return the words that `scheme`, "boun" or "imst", makes of a noun, name, adjective or verb."""
    if stem.upos == "VERB":
        return (_boun_verb if scheme == "boun" else _imst_verb)(stem, wanted)
    return _nominal(scheme, stem, wanted)


def question(scheme: str, particle: str, wanted: Inflection) -> Word:
    """Annotate the question `particle` (mı, mi, mu or mü) with the copula and person of `wanted`."""
    form = "".join(inflect(Stem(particle, "AUX"), wanted))
    if scheme == "imst":
        return copula_word(scheme, form, wanted)._replace(lemma=particle, xpos="Ques")
    features = parse("Aspect=Imp Tense=Pres" if wanted.copula == "is" else _BOUN_COPULAS[wanted.copula])
    return Word(form, "mi", "AUX", "Ques", spell(features | agreement(wanted.person)))


def negation(scheme: str, wanted: Inflection) -> Word:
    """Annotate değil with the copula and person of `wanted`."""
    features = parse(_IMST_COPULAS[wanted.copula]) | agreement(wanted.person) | {"Polarity": "Neg"}
    form = "".join(inflect(Stem("değil", "AUX"), wanted))
    return Word(form, "değil", "AUX" if scheme == "boun" else "VERB", "Neg", spell(features))


PRONOUNS = {
    "1s": "ben beni bana bende benden benim benimle",
    "2s": "sen seni sana sende senden senin seninle",
    "3s": "o onu ona onda ondan onun onunla",
    "1p": "biz bizi bize bizde bizden bizim bizimle",
    "2p": "siz sizi size sizde sizden sizin sizinle",
    "3p": "onlar onları onlara onlarda onlardan onların onlarla",
}


def pronoun(person: str, case: str) -> Word:
    """Annotate a personal pronoun, on which the two schemes agree."""
    forms = dict(
        zip(("nom", "acc", "dat", "loc", "abl", "gen", "ins"), PRONOUNS[person].split(), strict=True)
    )
    features = agreement(person) | {"Case": case.title(), "PronType": "Prs"}
    return Word(forms[case], "o" if person == "3p" else forms["nom"], "PRON", "Pers", spell(features))
