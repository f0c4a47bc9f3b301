"""Numbers, names and other scripts in the shipped models: nothing is invented, and nothing is overrated."""

from functools import cache

import pytest

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.text.token_kinds import Scripts

load = cache(hf_mrl.load)
HEBREW_MODELS = ["cats-hebrew", "ptrnet-hebrew", "ptrnet-hebrew-spmrl"]
ARABIC, HEBREW = "ذهب الطالب إلى المدرسة بالحافلة", "הילדים שיחקו בחצר שלהם"


@pytest.mark.parametrize("model", HEBREW_MODELS)
def test_numbers_and_latin_words_are_their_own_lemmas(model):
    words = load(model)("הוא פתח 64 או 451 קובצי Word על iPhone של J. Smith ושל Windows10 בבית.").words
    foreign = [word for word in words if word.form.isascii() and word.form != "."]
    assert len(foreign) >= 7
    assert [word.lemma for word in foreign] == [word.form for word in foreign]


@pytest.mark.parametrize("model", HEBREW_MODELS)
def test_no_debris_reaches_a_lemma(model):
    document = load(model).tokens([["פגשתי", "את", "א.", "ב.", "כהן", "ואת", "י.כ.", "ב", "5", "%"]])
    for word in document.words:
        assert set(word.lemma or "") - set(word.form) <= set("אבגדהוזחטיכלמנסעפצקרשתךםןףץ\"'")


@pytest.mark.parametrize("model", ["cats-turkish", "ptrnet-turkish"])
def test_turkish_drops_the_suffixes_of_numbers_and_foreign_words(model):
    document = load(model)("1987'de Москва'da yüz kişi vardı.")
    assert [token.words[0].lemma for token in document.tokens[:3]] == ["1987", "Москва", "yüz"]


def test_a_prefix_that_is_split_off_leaves_the_lemma():
    text = 'שלחתי הודעה בוואטסאפ מלובלין לסלוניקי, ואחר כך נאמתי באו"ם.'
    hosts = [token.words[-1] for token in load("cats-hebrew")(text).tokens if len(token.words) > 1]
    names = [word for word in hosts if word.upos == "PROPN"]
    assert len(names) >= 3
    assert [word.lemma for word in names] == [word.form for word in names]


@pytest.mark.parametrize(
    ("model", "text"),
    [
        ("cats-turkish", HEBREW),
        ("cats-hebrew", ARABIC),
        ("cats-hebrew", "The children played in their garden"),
        ("cats-arabic", "Дети играли во дворе"),
        ("ptrnet-turkish", HEBREW),
        ("ptrnet-hebrew", ARABIC),
    ],
)
def test_another_script_stays_whole_with_a_low_score(model, text):
    document = load(model)(text, n_best=3)
    assert [word.form for word in document.words] == text.split()
    assert all(word.lemma in (None, word.form) for word in document.words)
    assert all(each.score <= 0.1 for token in document.tokens for each in [token, *token.alternatives])
    (again,) = load(model).reanalyze([document], keep_words=True)
    assert all(token.score <= 0.1 for token in again.tokens)


def test_a_latin_name_amid_hebrew_keeps_its_score_and_an_arabic_word_does_not():
    scores = {t.text: t.score for t in load("cats-hebrew")("חברת Google כתבה مرحبا בשלט.").tokens}
    assert scores["Google"] > 0.5 and scores["مرحبا"] <= 0.1


@pytest.mark.parametrize(
    ("script", "stem", "lemma", "upos", "prefix", "mended"),
    [
        ("HEBREW", "0991", "1990", "NUM", "ב", "0991"),
        ("HEBREW", "סי.", "סיyyד%ת", "PROPN", "", None),
        ("HEBREW", "רנא2", "רנא", "NOUN", "", None),
        ("HEBREW", "מחשבים", "במחשב", "NOUN", "וב", "מחשב"),
        ("HEBREW", "יבוא", "ייבוא", "NOUN", "ב", "ייבוא"),
        ("HEBREW", "לך", "הלך", "VERB", "", "הלך"),
        ("LATIN", "kalasoppaa", "kala#soppa", "NOUN", "", "kala#soppa"),
        ("LATIN", "1990s", "1990", "NOUN", "", "1990"),
        ("ARABIC", "كتاب", "كِتَاب", "NOUN", "", "كِتَاب"),
        ("CJK", "たべた", "食べる", "VERB", "", "食べる"),
    ],
)
def test_only_slips_are_mended(script, stem, lemma, upos, prefix, mended):
    assert Scripts([script]).mend_lemma(lemma, stem, upos, prefix) == mended


@pytest.mark.parametrize(
    ("model", "text", "advice"),
    [("cats-turkish", HEBREW, "use --model he"), ("cats-hebrew", f"{HEBREW} iPhone", "")],
)
def test_the_command_names_the_model_for_its_input(model, text, advice, tmp_path, capsys):
    (tmp_path / "in.txt").write_text(text, encoding="utf-8")
    assert main(["analyze", str(tmp_path / "in.txt"), "--model", model]) == 0
    out, err = capsys.readouterr()
    assert text in out and err.strip().rpartition("; ")[2] == advice
