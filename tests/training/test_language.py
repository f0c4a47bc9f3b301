import shutil

import pytest
from support.toy_cats import toy_cats
from support.toy_hebrew import toy_corpus

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.languages import language_code

COMMANDS = ["cats", "ptrnet", "tagger", "paper-cats --system zeros"]


class Stopped(Exception):
    pass


def stop_with_the_language(trainer):
    raise Stopped(trainer.processing_class.normalizer.language)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("name", "options", "language"),
    [("mine", [], None), ("ug_udt-ud-train", [], "ug"), ("ug_udt-ud-train", ["--language", "heb"], "he")],
)
def test_the_language_is_stated_and_never_guessed(
    command, name, options, language, tmp_path_factory, tmp_path, monkeypatch, capsys
):
    train = shutil.copy(toy_corpus(tmp_path_factory) / "dev.conllu", tmp_path / f"{name}.conllu")
    monkeypatch.setattr("hf_mrl.training.runs._report_on_standard_error", stop_with_the_language)
    with pytest.raises(Stopped, match=f"^{language}$"):
        main(["train", *command.split(), "--train", str(train), "--out", str(tmp_path / "out"), *options])
    assert capsys.readouterr().err.count("no language is stated") == (language is None)


def test_python_takes_the_language_from_its_caller_or_the_base(tmp_path_factory):
    [dev] = hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / "dev.conllu")
    for base, language in ((None, None), (toy_cats(tmp_path_factory), "he")):
        model = hf_mrl.prepare_cats([dev], hf_mrl.CatsDesign(base=base)).model
        assert model.processor.normalizer.language == language
    for prepare in (hf_mrl.prepare_cats, hf_mrl.prepare_ptrnet):
        with pytest.raises(hf_mrl.HfMrlError, match=r"use he$"):
            prepare([], language="Hebrew")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_languages_name_is_refused_before_any_work(command, capsys):
    files = ["--train", "unread", "--out", "unwritten"]
    assert main(["train", *command.split(), *files, "--language", "Turkish"]) == 1
    assert capsys.readouterr().err == "hf-mrl: the language 'Turkish' is not an ISO 639 code; use tr\n"


@pytest.mark.parametrize(
    ("given", "advice"), [("he-IL", "he"), ("AR", "ar"), ("iw", "he"), ("xx", "one such"), ("", "one such")]
)
def test_what_is_no_code_gets_advice(given, advice):
    with pytest.raises(hf_mrl.HfMrlError, match=f"; use {advice}"):
        language_code(given)
