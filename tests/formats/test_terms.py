"""Terms follow a language that is stated, and never one that is guessed from letters."""

from dataclasses import replace

import pytest
from support.conllu_samples import conllu
from support.fake_analyzer import fake_analyzer

from hf_mrl import read_conllu, write_conllu

GOLD = conllu("1 Isı Isı NOUN _ _ _ _ _ _")


@pytest.mark.parametrize(
    ("name", "language", "term"),
    [("mine.conllu", None, "isı"), ("mine.conllu", "tr", "ısı"), ("tr_imst-ud-dev.conllu", None, "ısı")],
)
def test_a_file_s_language_is_given_or_in_its_name(name, language, term, tmp_path):
    (tmp_path / name).write_text(GOLD, encoding="utf-8")
    assert read_conllu(tmp_path / name, language=language)[0].terms() == [term]


@pytest.mark.parametrize("name", ["mine", "cats-turkish"])
@pytest.mark.parametrize(("language", "term"), [("tr", "ısı"), ("fi", "isı"), (None, "isı")])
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
