"""Turkish."""

import re
from dataclasses import replace
from itertools import product

from hf_mrl.documents import Word
from hf_mrl.languages.record import Language, words

_MAY_END_SENTENCE = words("etc vb vs vd yy inc ltd corp co şti jr km cm mm kg gr lt dk")
# "Av. Ali" is a lawyer, but "İşte av." ends with the prey.
_ALSO_WORDS = words("av op gör arş haz yay sok bul san böl ar far rus kur mim tel ör yun fig")
_OTHER_ABBREVIATIONS = words(
    "doç yrd yard sn uzm öğr müh hz alb yzb bnb yarb tğm ütğm korg tümg tuğg orgen bkz bk örn krş çev ed "
    "sf syf md mad no cad cd sk mah mh apt blv tic müd gn üniv fak ens sy ing fr alm lat osm dz ecz dt"
)

_IN_ASCII = str.maketrans("çğıöşüâîû", "cgiosuaiu")
_WITHOUT = re.compile("s[ıiuü]z", re.IGNORECASE)
# The treebanks tag these as pronouns, nouns, numerals or adverbs by turns.
_QUESTION_WORDS = words("kim ne nere kaç kaçıncı hangi nasıl neden niçin niye")
_HOMOGRAPHS = {("kaç", "VERB"), ("neden", "NOUN")}  # "to flee" and "cause"

_PRONOUNS = words(
    "ben sen o biz siz bizler sizler onlar bu şu bunlar şunlar kim kimler ne neler bura şura ora nere "
    "kendi kendim kendin kendisi kendimiz kendiniz kendileri birbiri birbirimiz birbiriniz birbirleri "
    "biri birisi birileri hiçbiri hep hepsi hepimiz hepiniz herkes kimse kimi hangisi hangimiz hanginiz "
    "bazısı bazıları çoğu çoğumuz öbürü öteki diğeri başkası"
)
_CASE_ENDINGS = words("ı i u ü a e da de dan den ın in un ün la le unla inle ca ce")
# Without regard to harmony, since a spelling that nobody writes does no harm.
_PRONOUN_FORMS = _PRONOUNS | set(map("".join, product(_PRONOUNS, ("", "n", "y"), _CASE_ENDINGS)))
_PRONOUN_FORMS |= words("bana sana benim bizim benimle bizimle")
_POSTPOSITIONS = words(
    "ait beraber beri birlikte boyunca dair değin dek diye doğru dolayı gibi göre hariç için ile ilişkin "
    "itibaren kadar karşı karşın nazaran önce ötürü rağmen sonra üzere lı li lu lü sız siz suz süz ki kü"
)


def _term_words(parts: list[Word]) -> list[Word]:
    """Keep -siz, "without", in the term, where a treebank cuts it off or leaves it out of the lemma."""
    first = parts[0]
    text, lemma = "".join([part.form for part in parts]), first.lemma or first.form
    if lemma in _QUESTION_WORDS and first.upos != "PROPN" and (lemma, first.upos) not in _HOMOGRAPHS:
        return [replace(first, upos="PRON"), *parts[1:]]
    if first.upos == "PROPN" or not (without := _WITHOUT.search(text, len(lemma))):
        return parts
    return [replace(first, lemma=text[: without.end()], end=parts[-1].end)]


def _term_spelling(term: str) -> str:
    """Many type Turkish without its own letters, and a foreign name's I is no capital ı."""
    return term.translate(_IN_ASCII)


TURKISH = Language(
    "tr",
    "Turkish",
    other_codes={"tur"},
    script="LATIN",
    example="Bu kitap benimdir.",
    models={"cats": "cats-turkish", "ptrnet": "ptrnet-turkish"},
    dotless_i=True,
    keeps_joiners=False,
    abbreviations=_MAY_END_SENTENCE | _ALSO_WORDS | _OTHER_ABBREVIATIONS,
    also_words=_ALSO_WORDS,
    may_end_sentence=_MAY_END_SENTENCE,
    dotted_ordinals=True,
    apostrophe_suffixes=True,
    percent_first=True,
    term_words=_term_words,
    term_spelling=_term_spelling,
    closed_classes={"PRON": _PRONOUN_FORMS, "ADP": _POSTPOSITIONS},
    stand_ins=("okul", "şirket", "araba", "ülke"),
)
