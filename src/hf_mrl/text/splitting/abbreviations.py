"""Abbreviations that users' text has and the treebanks hardly show, in lower case and without the stop."""

from functools import cache


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# These close a list, a date or a measure, and so often a sentence too.
MAY_END_SENTENCE = _words("etc vb vs vd yy inc ltd corp co şti jr km cm mm kg gr lt dk")
# Words in their own right, which need a capital or a bracket to abbreviate: "Av. Ali" but "İşte av."
ALSO_WORDS = _words("av op gör arş haz yay sok bul san böl ar far rus kur mim tel ör yun fig")
BEFORE_NUMBERS = _words("no nr tel מס טל עמ")
# After these a single letter is a label or a unit, as in "on day D.", and no initial.
BEFORE_LETTER_LABELS = _words(
    "יום ביום ליום מיום וביום סעיף בסעיף לסעיף כיתה בכיתה לכיתה שלב בשלב לשלב חלק בחלק פרק בפרק נספח בנספח "
    "סוג מסוג דרגה ליגה בליגה לליגה ויטמין אלף אלפי מיליון מיליוני מיליארד מיליארדי "
    "فيتامين الفئة المجموعة النوع حرف الحرف vitamin plan"
)

_ANYWHERE = _words("mr mrs dr prof st jr vs inc ltd corp pp cf etc")
_OF_LANGUAGE = {
    "ar": _words("ms co"),
    "he": _words("ms co פרופ רח דר ג'יי גיי סי סט"),
    "tr": MAY_END_SENTENCE
    | ALSO_WORDS
    | _words(
        "doç yrd yard sn uzm öğr müh hz alb yzb bnb yarb tğm ütğm korg tümg tuğg orgen bkz bk örn krş çev ed "
        "sf syf md mad no cad cd sk mah mh apt blv tic müd gn üniv fak ens sy ing fr alm lat osm dz ecz dt"
    ),
}
LISTED_LANGUAGES = frozenset(_OF_LANGUAGE)


@cache
def known_abbreviations(language: str | None) -> frozenset[str]:
    return _ANYWHERE.union(_OF_LANGUAGE.get(language or "", ()))
