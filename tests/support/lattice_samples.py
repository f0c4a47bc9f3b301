"""Small lattices in each dialect, and a way to reach the published data where a checkout has it."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the published corpora are not in ../shared/data")


def tabbed(text):
    """Columns are aligned with spaces here, and "~" is an empty one."""
    lines = [line.strip() for line in text.strip().splitlines()]
    rows = [line if line.startswith("#") else "\t".join(line.split()).replace("~", "") for line in lines]
    return "\n".join(rows) + "\n\n"


def save(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


HEBLEX = tabbed("""
    # sent_id = h1
    # text = בצל ירוק
    0-3 בצל _
    0 1 ב   ב   ADP  ADP  _                      _ _
    0 3 בצל בצל NOUN NOUN Gender=Fem|Gender=Masc _ _
    1 2 ה   ה   DET  DET  _                      _ _
    1 3 צל  צל  NOUN NOUN _                      _ _
    2 3 צל  צל  NOUN NOUN _                      _ _
    3-4 ירוק oov=1
    3 4 ירוק _  ADJ  ADJ  _                      _ _

    # sent_id = h2
    0-2 שלי _
    0 2 שלי  שלי PROPN PROPN _ _ _
    1 2 _אני הוא PRON  PRON  _ _ _
""")
TRMORPH = tabbed("""
    0 1 Bu   bu   DET  _ _        goldId=1 _
    0 1 Bu   bu   PRON _ _        _        _
    1-3 evdi _
    1 2 ev   ev   NOUN _ Case=Nom goldId=2 _
    2 3 di   i    AUX  _ _        goldId=3 _
    3 4 .    .    PUNCT _ _       goldId=4 _
""")
CALIMA = tabbed("""
    0-3 ودرسه
    0 1 ودرس d_1 NOUN  _ _ Vform=x _
    1 3 ه    h   PRON  _ _ _       _
    0 2 و    w   CCONJ _ _ _       _
    2 1 درس  d_2 VERB  _ _ _       _
    3-4 :
    3 4 ~    ~   PUNCT _ _ Vform=  _
""")
SPMRL_GOLD = tabbed("""
    0 1 ב  ב  PREPOSITION PREPOSITION _           1
    1 2 ה  ה  DEF         DEF         _           1
    2 3 גן גן NN          NN          gen=M|num=S 1
    3 4 #  _  yyHASH      yyHASH      _           2

    0 1 את  את  AT    AT    _     1
    1 2 הוא הוא S_PRN S_PRN per=3 1
""")
SPMRL_TOKENS = "בגן\n#\n\nאותו\n\n"
LEXICON = tabbed("""
    0 1 ev ev NOUN _ Case=Nom _
    0 1 ev ev VERB _ _        _
    0-2 evli _ _ _ _ _ _ _ _
    0 1 ev ev NOUN Case=Nom _
    1 2 li li ADP  _        _
    0 1 su su NOUN _ _        _ _
""")
NEMO_WORDS = "ל O\nתל B-GPE\nאביב E-GPE\n\nו O\n7 O\nדן S-PER\n\n"
NEMO_TOKENS = "לתל O^B-GPE\nאביב E-GPE\n\nו 7 O^O\nדן S-PER\n\n"

SAVED_WAYS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "extra blank lines": lambda text: "\n" + text.replace("\n\n", "\n\n\n\n"),
    "no final newline": lambda text: text.rstrip("\n"),
}
