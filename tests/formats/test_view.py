import pytest
from support.fake_analyzer import fake_analyzer
from support.markup import Page

from hf_mrl.formats.view import NOTEBOOK_TOKENS

analyze = fake_analyzer()
MARKUP = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)>&amp;"


def test_the_page_shows_words_tags_features_and_alternatives():
    page = Page(analyze("בגן", n_best=2).to_html())
    assert {"בגן", "ה_", "גן", "ADP", "DET", "PronType=Art", "1 other", "X", "50%"} <= set(page.texts)
    assert page.is_inert


def test_only_low_confidence_is_marked():
    classes = [each.get("class") for each in Page(analyze("אני כאן").to_html()).attributes]
    assert [each for each in classes if each in ("token", "token low")] == ["token", "token low"]


@pytest.mark.parametrize("method", ["to_html", "_repr_html_"])
def test_markup_in_any_field_stays_text(method):
    document = analyze.tokens([[MARKUP, "b" + MARKUP]], id=MARKUP, n_best=2)
    document.model, document.language, document.meta = MARKUP, MARKUP, {MARKUP: MARKUP}
    word = document.words[0]
    word.upos, word.feats, word.labels = MARKUP, MARKUP, {MARKUP: MARKUP}
    page = Page(getattr(document, method)())
    assert page.is_inert and MARKUP in page.texts


@pytest.mark.parametrize(
    ("text", "language", "directions"),
    [
        ("שלום עולם", "he", ["rtl"]),
        ("New York Times דיווח", "he", ["rtl", "ltr"]),
        ("Only English", "he", ["ltr"]),
        ("Arapçada كتاب جديد denir ve yazılır", "tr", ["ltr", "rtl"]),
        ("ދިވެހި", None, ["rtl"]),
    ],
)
def test_a_sentence_and_its_foreign_runs_each_have_their_direction(text, language, directions):
    document = analyze(text)
    document.language = language
    found = [each["dir"] for each in Page(document.to_html()).attributes if each.get("dir", "auto") != "auto"]
    assert found == directions


def test_a_notebook_gets_a_fragment_of_bounded_size():
    page = Page(analyze.tokens([["גן"] * (NOTEBOOK_TOKENS + 5), ["סוף"]])._repr_html_())
    assert "body" not in page.tags and page.tags.count("b") == NOTEBOOK_TOKENS
    assert any(text.startswith("6 more tokens") for text in page.texts)


def test_a_bracket_follows_its_sentence_and_a_mention_its_own_letters():
    markup = analyze.tokens([["שלום", "(", "@dana", ")"]]).to_html()
    assert "<b>(</b>" in markup and '<b dir="auto">@dana</b>' in markup
