"""Abbreviations that users' text has and the treebanks hardly show, in lower case and without the stop."""

from functools import cache

# These turn up in text of any language.
_ANYWHERE = "mr mrs ms dr prof st jr sr vs inc ltd corp co vol pp fig ph.d e.g i.e cf etc"
_OF_LANGUAGE = {
    "ar": "أ.د ا.د ص.ب ق.م",
    "he": "פרופ עמ ג'יי סט",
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
ALSO_WORDS = frozenset(_ALSO_WORDS.split())


@cache
def known_abbreviations(language: str | None) -> frozenset[str]:
    listed = f"{_ANYWHERE} {_OF_LANGUAGE.get(language or '', '')}".split()
    return frozenset(listed)
