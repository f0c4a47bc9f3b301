"""Line breaks that end sentences, and those that break words."""

import pytest
from support.fake_analyzer import fake_analyzer
from support.validation import assert_offsets_hold, conllu_errors

import hf_mrl
from hf_mrl.documents import Document, join_parts
from hf_mrl.inference.drafts import draft_chunks
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter

KNOWN = {"ממשלה", "בית", "ספר", "שלה"}


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("tr", "kütüp-\nhaneyi KÜTÜP- \r\n  HANE", "kütüphaneyi KÜTÜPHANE"),
        ("tr", "kü-\ntüp\u00ad\nhane", "kütüphane"),
        ("tr", "Ankara-\nİzmir 10-\n20 e-\nposta ev -\nve", "Ankara - İzmir 10 - 20 e - posta ev - ve"),
        ("tr", "kütüp-\n\nhane kütüp- hane", "kütüp - hane kütüp - hane"),
        ("he", "והממ־\nשלה בית-\nספר וב-\niphone", "והממשלה בית - ספר וב - iphone"),
    ],
)
def test_a_broken_word_is_one_token_and_a_compound_is_not(language, text, words):
    normalizer = Normalizer(language)
    sentences = Splitter(normalizer).with_options(knows=KNOWN.__contains__).split(text)
    assert [normalizer.normalize(token) for each in sentences for token in each.tokens] == words.split()


def test_a_broken_word_has_the_whole_one_s_analysis_in_every_format(tmp_path):
    analyze = hf_mrl.load("cats-turkish")
    whole = analyze("Kütüphaneyi açan bu hastanedir.")
    broken = analyze("Kütüp-\nhaneyi açan bu hasta-\nnedir.")
    assert [(w.lemma, w.upos, w.feats) for w in broken.words] == [
        (w.lemma, w.upos, w.feats) for w in whole.words
    ]
    assert broken.term_spans()[0][1:3] == (0, 13)
    assert_offsets_hold(broken)
    assert conllu_errors(broken.to_conllu(placeholder_tree=True), level=2) == ""
    hf_mrl.write_conllu(broken, tmp_path / "a.conllu")
    assert hf_mrl.read_conllu(tmp_path / "a.conllu")[0].terms() == broken.terms() == whole.terms()


def test_lines_end_sentences_on_request_whole_or_in_chunks():
    text = "\nmilk\r\neggs. More\u2028tea-\ntime\n\nnext\nlast"
    assert len(fake_analyzer()(text).sentences) == 3
    analyze = fake_analyzer().only(split_lines=True)
    document = analyze(text)
    assert [[text[each.start : each.end] for each in paragraph] for paragraph in document.paragraphs] == [
        ["milk", "eggs.", "More", "tea-", "time"],
        ["next", "last"],
    ]
    drafts = draft_chunks(analyze.splitter, text, Document(None, "", []))
    assert list(join_parts(analyze.complete(drafts))) == [document]
