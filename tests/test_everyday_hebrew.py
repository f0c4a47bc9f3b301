"""The Hebrew recipe writes words as each scheme does, and the mender corrects only slips."""

import lzma
import shutil
from random import Random

import pytest

from recipes.everyday import hebrew_paradigms
from recipes.everyday.hebrew_inflector import Inflector, Unfit
from recipes.everyday.hebrew_mending import Mender
from recipes.everyday.hebrew_schemes import TRAIN, Person, Scheme, feature

pytestmark = pytest.mark.skipif(not shutil.which("hspell"), reason="hspell is not installed")

WORDS = "מתנה מתנות מתנתך מתנתכם צייר לצייר מצייר ציירתי ציירתם תציירי הזמין מזמין להזמין הזמנתי חץ חצים"
YOU_ALL, YOU_WOMAN = Person("2", "Masc", "Plur"), Person("2", "Fem", "Sing")


@pytest.fixture(scope="module")
def inflectors(tmp_path_factory):
    """One for each scheme, with a treebank of one word and Hspell's readings of a few."""
    data = tmp_path_factory.mktemp("data")
    files = {f"text/he/{name}.txt.xz": lzma.compress(WORDS.encode()) for name in hebrew_paradigms.TEXTS}
    files |= {
        name: "1\tכן\tכן\tADV\t_\t_\t0\troot\t_\t_".encode() for each in TRAIN.values() for name in each
    }
    for name, content in files.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hebrew_paradigms, "_listed_words", WORDS.split)
        paradigms = hebrew_paradigms.Paradigms(data)
    return {name: Inflector(paradigms, Scheme(data, name), Random(0)) for name in TRAIN}


@pytest.mark.parametrize(("scheme", "forms"), [("iahlt", "מתנת כם"), ("htb", "מתנה_ _של_ _אתם")])
def test_each_scheme_cuts_a_possessive_its_own_way(inflectors, scheme, forms):
    text, words = inflectors[scheme].noun("מתנה", "Sing", None, owner=YOU_ALL)
    assert (text, [word.form for word in words]) == ("מתנתכם", forms.split())
    assert (words[0].lemma, feature(words[-1], "Person")) == ("מתנה", "2")


@pytest.mark.parametrize(("scheme", "forms"), [("iahlt", "בשביל כם"), ("htb", "בשביל_ _אתם")])
def test_and_a_preposition(inflectors, scheme, forms):
    text, words = inflectors[scheme].preposition("בשביל", YOU_ALL)
    assert (text, [word.form for word in words]) == ("בשבילכם", forms.split())


@pytest.mark.parametrize(
    ("tense", "who", "text"), [("Past", YOU_ALL, "ציירתם"), ("Fut", YOU_WOMAN, "תציירי")]
)
def test_a_verb_inflects(inflectors, tense, who, text):
    written, [word] = inflectors["iahlt"].verb("צייר", tense, who, None)
    assert (written, word.lemma) == (text, "צייר")
    assert [feature(word, name) for name in ("HebBinyan", "Tense", "Person")] == ["PIEL", tense, "2"]


def test_a_form_that_hspell_lacks_is_not_made_up(inflectors):
    with pytest.raises(Unfit):
        inflectors["iahlt"].noun("חץ", "Sing", None, owner=YOU_ALL)


@pytest.mark.parametrize(
    ("given", "lemma", "person"),
    [
        ("הזמנתי הזמנ VERB _ Number=Sing|Person=1|Tense=Past", "הזמין", "1"),
        ("ציירתם צייר VERB _ Number=Plur|Person=3|Tense=Past", "צייר", "2"),
        ("iPad iad PROPN _ _", "iPad", ""),
        ("חצים חץ NOUN _ Number=Plur", "חץ", ""),
        ("סטוריז סטורי NOUN _ Number=Plur", "סטורי", ""),
    ],
)
def test_mending(inflectors, given, lemma, person):
    mender = Mender(inflectors["iahlt"].paradigms, inflectors["iahlt"].scheme)
    [line] = mender.mend(["\t".join(["1", *given.split(), "0", "root", "_", "_\n"])])
    row = line.split("\t")
    assert (row[2], row[5].partition("Person=")[2][:1], row[6:8]) == (lemma, person, ["0", "root"])
