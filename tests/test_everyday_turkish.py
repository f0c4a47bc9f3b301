"""The generator of everyday Turkish inflects as the grammar says, and the mender corrects only slips."""

import lzma
import random

import pytest

from hf_mrl import read_conllu
from recipes.everyday.turkish_frames import Filled, completed, inflection
from recipes.everyday.turkish_grammar import inflect
from recipes.everyday.turkish_lexicon import Lexicon
from recipes.everyday.turkish_mending import Mender
from recipes.everyday.turkish_schemes import annotate
from recipes.everyday.turkish_sentences import from_frame
from recipes.everyday.turkish_treebank import Sentence, Token, read

STEMS = """
kitap
burun [A:LastVowelDrop]
saat [A:InverseHarmony, NoVoicing]
hak [A:Doubling]
renk
su
dolap
buzdolabı [A:CompoundP3sg; Roots:buz-dolap]
temiz [P:Adj]
te
gitmek [A:Voicing]
gelmek [A:Aorist_I]
demek
söylemek
okumak
çevirmek [A:LastVowelDrop]
"""


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    for folder in ("lexicons/zemberek", "text/tr"):
        (data / folder).mkdir(parents=True)
    (data / "lexicons/zemberek/master-dictionary.dict").write_text(STEMS, encoding="utf-8")
    (data / "lexicons/zemberek/non-tdk.dict").touch()
    (data / "text/tr/a.txt.xz").write_bytes(lzma.compress(("temiz temizdi kitabı " * 99).encode()))
    return Lexicon(data)


@pytest.mark.parametrize(
    ("lemma", "tags", "word"),
    [
        ("kitap", "p1s.acc", "kitabımı"),
        ("kitap", "p3s.loc.ki", "kitabındaki"),
        ("burun", "p3s", "burnu"),
        ("saat", "pl.abl", "saatlerden"),
        ("hak", "p2p", "hakkınız"),
        ("renk", "dat", "renge"),
        ("su", "gen", "suyun"),
        ("buzdolabı", "dat", "buzdolabına"),
        ("buzdolabı", "pl", "buzdolapları"),
        ("temiz", "was.2p", "temizdiniz"),
        ("git", "fut.1s", "gideceğim"),
        ("git", "able.neg.prog.was.3p", "gidemiyorlardı"),
        ("gel", "aor.if.2s", "gelirsen"),
        ("gel", "neg.aor.1p", "gelmeyiz"),
        ("gel", "neg.nec.2s", "gelmemelisin"),
        ("de", "opt.1p", "diyelim"),
        ("söyle", "prog.1s", "söylüyorum"),
        ("oku", "dik.p2p.acc", "okuduğunuzu"),
        ("çevir", "pass.past", "çevrildi"),
    ],
)
def test_a_stem_inflects_and_is_found_again(lexicon, lemma, tags, word):
    [stem] = lexicon.by_lemma[lemma]
    wanted = completed(stem, inflection(tags.split("."), {}, random.Random(0)))
    assert "".join(inflect(stem, wanted)) == word
    assert (stem, wanted) in lexicon.readings(word)


@pytest.mark.parametrize(
    ("scheme", "words"), [("boun", ["gelecek", "tin"]), ("imst", ["gelecektin"])], ids=["boun", "imst"]
)
def test_each_scheme_cuts_a_compound_tense_its_own_way(lexicon, scheme, words, tmp_path):
    [reading] = lexicon.readings("gelecektin")
    sentence = from_frame([Filled(annotate(scheme, *reading))], capital=False, in_ascii=False)
    (tmp_path / "a.conllu").write_text(sentence.conllu(), encoding="utf-8")
    [token] = read_conllu(tmp_path / "a.conllu")[0].tokens
    assert [word.form for word in token.words] == words
    assert (token.words[0].lemma, token.words[-1].features["Person"]) == ("gel", "2")


@pytest.mark.parametrize(
    ("given", "lemma", "feature"),
    [
        ("temiz te NOUN _ Case=Nom|Number[psor]=Plur|Person[psor]=1", "temiz", "_"),
        ("kitabı kitab NOUN _ Case=Acc", "kitap", "Case=Acc"),
        ("hakkı hak(I) NOUN _ Case=Acc", "hak", "Case=Acc"),
        ("sana san PRON Pers Case=Dat|Person=3", "sen", "Person=2"),
        ("okumalısın oku VERB _ Mood=Imp|Person=3|Polarity=Neg", "oku", "Mood=Nec"),
        ("tabletim tablet NOUN _ Case=Nom", "tablet", "Case=Nom"),
    ],
)
def test_mending(lexicon, given, lemma, feature):
    row = ["1", *given.split(), "0", "root", "_", "_"]
    Mender("boun", lexicon).mend(Sentence([], [Token(row, [row])]))
    assert row[2] == lemma
    assert feature in row[5].split("|")


def test_a_copula_is_cut_or_joined_and_the_tree_follows(lexicon, tmp_path):
    path = tmp_path / "a.conllu"
    rows = """1 kitaptır kitap NOUN _ Case=Nom 2 ccomp _ NER=B-LAW
        2-3 diyordu _ _ _ _ _ _ _ SpaceAfter=No
        2 diyor de VERB Ptcp _ 0 root _ NER=O
        3 du y AUX Zero _ 2 cop _ NER=O
        4 . . PUNCT Stop _ 3 punct _ NER=O"""
    path.write_text("".join("\t".join(row.split()) + "\n" for row in rows.splitlines()), encoding="utf-8")
    [sentence] = map(Mender("boun", lexicon).mend, read(path))
    rows = [line.split("\t") for line in sentence.conllu().strip().splitlines()]
    assert [" ".join([*row[:2], *row[6:8], row[9]]) for row in rows] == [
        "1-2 kitaptır _ _ _",
        "1 kitap 3 ccomp NER=B-LAW",
        "2 tır 1 cop NER=I-LAW",
        "3 diyordu 0 root NER=O|SpaceAfter=No",
        "4 . 3 punct NER=O",
    ]
