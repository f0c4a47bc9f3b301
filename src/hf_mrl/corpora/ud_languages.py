"""UD names a treebank's files by language code, and its repository by language name."""

_NAMES = """
ab:Abkhaz abq:Abaza af:Afrikaans aii:Assyrian ajp:South_Levantine_Arabic akk:Akkadian am:Amharic apu:Apurina
aqz:Akuntsu ar:Arabic az:Azerbaijani bar:Bavarian be:Belarusian bej:Beja bg:Bulgarian bho:Bhojpuri bm:Bambara
bn:Bengali br:Breton bxr:Buryat ca:Catalan ceb:Cebuano ckt:Chukchi cop:Coptic cs:Czech cu:Old_Church_Slavonic
cy:Welsh da:Danish de:German egy:Egyptian el:Greek en:English es:Spanish ess:Yupik et:Estonian eu:Basque
fa:Persian fi:Finnish fo:Faroese fr:French fro:Old_French ga:Irish gd:Scottish_Gaelic gl:Galician got:Gothic
grc:Ancient_Greek gsw:Alemannic gu:Gujarati gun:Mbya_Guarani gv:Manx ha:Hausa hbo:Ancient_Hebrew he:Hebrew
hi:Hindi hit:Hittite hr:Croatian hsb:Upper_Sorbian ht:Haitian_Creole hu:Hungarian hy:Armenian
hyw:Western_Armenian id:Indonesian is:Icelandic it:Italian ja:Japanese jv:Javanese ka:Georgian kk:Kazakh
kmr:Northern_Kurdish ko:Korean koi:Komi_Permyak kpv:Komi_Zyrian krl:Karelian ky:Kyrgyz la:Latin
lb:Luxembourgish lij:Ligurian lt:Lithuanian lv:Latvian lzh:Classical_Chinese mdf:Moksha mk:Macedonian
ml:Malayalam mr:Marathi
mt:Maltese myv:Erzya nds:Low_Saxon nl:Dutch no:Norwegian olo:Livvi orv:Old_East_Slavic ota:Ottoman_Turkish
pcm:Naija pl:Polish pt:Portuguese qhe:Hindi_English qpm:Pomak qtd:Turkish_German quc:Kiche ro:Romanian
ru:Russian sa:Sanskrit sah:Yakut si:Sinhala sk:Slovak sl:Slovenian sme:North_Sami sms:Skolt_Sami sq:Albanian
sr:Serbian sv:Swedish swl:Swedish_Sign_Language ta:Tamil te:Telugu th:Thai tl:Tagalog tr:Turkish tt:Tatar
ug:Uyghur uk:Ukrainian ur:Urdu uz:Uzbek vep:Veps vi:Vietnamese wbp:Warlpiri wo:Wolof xcl:Classical_Armenian
yo:Yoruba yue:Cantonese zh:Chinese
"""
_NAME_OF = dict(entry.split(":") for entry in _NAMES.split())
_KURMANJI = ["Northern_Kurdish-Kurmanji", "Kurmanji-MG"]
_RENAMED = {"kmr_mg": _KURMANJI, "kmr_kurmanji": _KURMANJI, "gsw_uzh": ["Alemannic-UZH", "Swiss_German-UZH"]}


def repository_names(treebank: str) -> list[str]:
    """`Hebrew-HTB` for `he_htb`, if the language is listed, then any older name. GitHub ignores case."""
    code, _, name = treebank.partition("_")
    return _RENAMED.get(treebank, [f"{_NAME_OF[code]}-{name.upper()}"] if code in _NAME_OF else [])
