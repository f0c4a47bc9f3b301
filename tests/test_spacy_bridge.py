import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fake_analyzer import fake_analyzer
from support.processes import run_python

import hf_mrl

spacy = pytest.importorskip("spacy")
from hf_mrl import spacy_bridge  # noqa: E402

analyze = fake_analyzer()
VOCAB = spacy.blank("he").vocab


def test_written_words_are_tokens_and_hidden_ones_ride_along():
    doc = spacy_bridge.to_spacy(analyze("ישבנו בגן.  קר", ids=7))
    assert [token.text_with_ws for token in doc] == ["ישבנו ", "ב", "גן", ". ", " ", "קר"]
    assert [sentence.text for sentence in doc.sents] == ["ישבנו בגן.  ", "קר"]
    garden = doc[2]
    assert (garden.lemma_, garden.pos_, str(garden.morph), garden._.mrl_score) == (
        "גן",
        "NOUN",
        "Number=Sing",
        0.5,
    )
    assert [word["form"] for word in garden._.mrl_hidden] == ["ה_"]
    assert (doc.lang_, doc[0].is_alpha, doc[4].is_space, doc.user_data["hf_mrl"]["id"]) == (
        "he",
        True,
        True,
        7,
    )


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(st.one_of(st.sampled_from("  \nבb.\u200f\x00"), st.characters(codec="utf-8")), max_size=30))
def test_any_text_survives_with_its_offsets(text):
    document = analyze(text)
    doc = spacy_bridge.to_spacy(document, VOCAB)
    assert doc.text == text
    assert {(word.start, word.text) for word in document.words if word.text} <= {(t.idx, t.text) for t in doc}
    assert not document.sentences or len(list(doc.sents)) == len(document.sentences)


def test_tags_and_languages_that_spacy_lacks():
    document = analyze("גן")
    document.language, document.words[0].upos = "qtd", "NNT"
    doc = spacy_bridge.to_spacy(document)
    assert (doc.lang_, doc[0].pos_, doc[0].tag_) == ("xx", "", "NNT")


def test_a_lone_surrogate_is_a_clear_error():
    with pytest.raises(hf_mrl.HfMrlError, match="lone surrogate"):
        spacy_bridge.to_spacy(analyze("\ud83d"), VOCAB)


def test_words_that_do_not_add_up_to_their_token():
    nlp, text = spacy_bridge.load("cats-hebrew"), "שמענו את דעתם על החלטתו."
    doc = nlp(text)
    assert doc.text == text and "_של_" in [word["form"] for token in doc for word in token._.mrl_hidden]
    assert any(token._.mrl_form != token.text for token in doc)
    copy = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert [token._.mrl_hidden for token in copy] == [token._.mrl_hidden for token in doc]
    assert [each.text for each in nlp.pipe(nlp.tokenizer.pipe([text, "", " "]))] == [text, "", " "]


def test_a_saved_pipeline_loads_through_the_entry_point(tmp_path):
    spacy_bridge.load("cats-turkish").to_disk(tmp_path)
    script = "import spacy, sys; print(spacy.load(sys.argv[1])('Evlerde kedi var.')[0].lemma_)"
    assert run_python("-c", script, tmp_path).stdout == "ev\n"
