"""Abbreviations that users' text has and the treebanks hardly show, in lower case and without the stop."""

from functools import cache

# These turn up in text of any language.
_ANYWHERE = "mr mrs ms dr prof st jr sr vs inc ltd corp co vol pp fig ph.d e.g i.e cf etc"
_OF_LANGUAGE = {
    "ar": "أ.د ا.د ص.ب ق.م",
    "he": "פרופ עמ ג'יי גיי סי סט",
    "tr": (
        "doç yrd yard av sn op uzm öğr gör arş müh hz alb yzb bnb yarb tğm ütğm korg tümg tuğg orgen "
        "bkz bk örn ör krş çev haz ed yay sf syf md mad no nr tel cad cd sok sk mah mh apt blv bul şti "
        "tic san müd gn üniv fak ens böl yy vb vs vd sy ing fr alm lat yun osm ar far rus dz kur mim ecz dt"
    ),
}
# Words in their own right, which abbreviate only when they have a capital: "Av. Ali" but "İşte av."
_ALSO_WORDS = "av op gör arş haz yay sok bul san böl ar far rus kur mim tel ör yun"
# These close a list or a date, and so often a sentence too.
MAY_END_SENTENCE = frozenset({"etc", "vb", "vs", "vd", "yy", "inc", "ltd", "corp", "co", "şti", "jr"})
LISTED_LANGUAGES = frozenset(_OF_LANGUAGE)
# After these a single letter is a label or a unit, as in "on day D.", and no initial.
BEFORE_LETTER_LABELS = frozenset(
    "יום ביום ליום מיום וביום סעיף בסעיף לסעיף כיתה בכיתה לכיתה שלב בשלב לשלב חלק בחלק פרק בפרק נספח בנספח סוג "
    "מסוג דרגה ליגה בליגה לליגה ויטמין אלף אלפי מיליון מיליוני מיליארד מיליארדי "
    "فيتامين الفئة المجموعة النوع حرف الحرف vitamin plan".split()
)
ALSO_WORDS = frozenset(_ALSO_WORDS.split())


@cache
def known_abbreviations(language: str | None) -> frozenset[str]:
    listed = f"{_ANYWHERE} {_OF_LANGUAGE.get(language or '', '')}".split()
    return frozenset(listed)
