"""Terms follow a language that is stated, and never one that is guessed from letters."""

from dataclasses import replace

import pytest
from support.conllu_samples import conllu
from support.fake_analyzer import fake_analyzer

from hf_mrl import Document, load, read_conllu, write_conllu
from hf_mrl.languages import LANGUAGES, Language

GOLD = conllu("1 Isı Isı NOUN _ _ _ _ _ _")


@pytest.mark.parametrize(
    ("name", "language", "term"),
    [("mine.conllu", None, "isı"), ("mine.conllu", "tr", "isi"), ("tr_imst-ud-dev.conllu", None, "isi")],
)
def test_a_file_s_language_is_given_or_in_its_name(name, language, term, tmp_path):
    (tmp_path / name).write_text(GOLD, encoding="utf-8")
    assert read_conllu(tmp_path / name, language=language)[0].terms() == [term]


@pytest.mark.parametrize("name", ["mine", "cats-turkish"])
@pytest.mark.parametrize(("language", "term"), [("tr", "isi"), ("fi", "isı"), (None, "isı")])
def test_a_model_s_language_survives_saving(name, language, term, tmp_path):
    analyze, path = (
        fake_analyzer(name=name, language=language, fields=("form", "upos")),
        tmp_path / "a.conllu",
    )
    path.write_text("# model = other@0\n# model_language = az\n" + GOLD, encoding="utf-8")
    [retagged] = analyze.reanalyze(read_conllu(path), keep_words=True)
    fresh = analyze("Isı")
    fresh.tokens[0].words = [replace(fresh.words[0], lemma="Isı")]
    for document in (retagged, fresh):
        write_conllu(document, path)
        assert read_conllu(path)[0].terms() == document.terms() == [term]


def test_a_shipped_model_s_name_is_enough():
    assert "language" not in fake_analyzer(name="cats-hebrew")("כן").to_conllu()


def test_spans_have_the_writer_s_characters_and_positions_for_phrases():
    document = fake_analyzer()("בַּבַּיִת של דן, גן. עץ")
    document.words[3].upos = "ADP"
    spans = document.term_spans()
    assert [(span.term, span.position) for span in spans] == [("בית", 0), ("דן", 2), ("גן", 3), ("עץ", 5)]
    assert [document.text[span.start : span.end] for span in spans] == ["ַּבַּיִת", "דן", "גן", "עץ"]
    assert [span.term for span in spans] == document.terms()
    assert Document.from_dict(document.to_dict()).term_spans() == spans


def test_a_language_mends_and_spells_its_terms(monkeypatch):
    rules = Language(
        "fi",
        "Finnish",
        term_words=lambda words: [replace(words[-1], start=words[0].start)],
        term_slips={("puoli", "puoli"): "pää"},
        term_spelling=lambda term: term.replace("ä", "a"),
    )
    monkeypatch.setitem(LANGUAGES, "fi", rules)
    document = fake_analyzer(language="fi")("Puoli bkäsi")
    assert document.term_spans() == [("paa", 0, 5, 0), ("kasi", 6, 11, 1)]
    assert document.terms() == ["paa", "kasi"]


def test_a_turkish_question_word_is_not_taken_for_its_homograph():
    document = load("tr")("Kaç kedi kaçtı? Nasıl kaçtı?")
    assert document.terms() == ["kedi", "kac", "kac"]
