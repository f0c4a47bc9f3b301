"""Turkish."""

from hf_mrl.languages.record import Language, words

_MAY_END_SENTENCE = words("etc vb vs vd yy inc ltd corp co şti jr km cm mm kg gr lt dk")
# "Av. Ali" is a lawyer, but "İşte av." ends with the prey.
_ALSO_WORDS = words("av op gör arş haz yay sok bul san böl ar far rus kur mim tel ör yun fig")
_OTHER_ABBREVIATIONS = words(
    "doç yrd yard sn uzm öğr müh hz alb yzb bnb yarb tğm ütğm korg tümg tuğg orgen bkz bk örn krş çev ed "
    "sf syf md mad no cad cd sk mah mh apt blv tic müd gn üniv fak ens sy ing fr alm lat osm dz ecz dt"
)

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
)
