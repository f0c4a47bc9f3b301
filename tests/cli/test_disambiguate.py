import json

import pytest
from support.lattice_samples import save
from support.toy_hebrew import MISSED, conllu_of, gold_sentences, toy_corpus, toy_model, word
from support.validation import conllu_errors

from hf_mrl.cli import main
from hf_mrl.documents import Document
from hf_mrl.lattices import read_lattices, write_lattices

GOLD = [[path for _, path in sentence] for sentence in gold_sentences(20, seed=1)]


@pytest.fixture
def corpus(tmp_path_factory):
    return toy_corpus(tmp_path_factory)


@pytest.fixture
def run(tmp_path_factory, capsys):
    def run(*arguments, pointer="open"):
        model = toy_model(tmp_path_factory, pointer)
        capsys.readouterr()
        return main(["disambiguate", *map(str, arguments), "--model", model]), *capsys.readouterr()

    return run


def test_conllu_is_valid_and_coverage_is_reported(run, corpus):
    status, out, err = run(corpus / "dev.conllul", "--gold", corpus / "dev.conllu")
    assert status == 0
    assert not conllu_errors(out)
    assert "# model = open@" in out
    assert "CCONJ" in out and "\tCONJ" not in out
    unmatched = sum(path[0].form in ("ו", "ב", MISSED) for sentence in GOLD for path in sentence)
    assert f"cover the gold forms and tags of {1 - unmatched / 120:.2%} of 120 tokens" in err


def test_json_lines(run, corpus):
    _, out, _ = run(corpus / "dev.conllul", "--output", "jsonl", "--n-best", 2)
    document = Document.from_dict(json.loads(out))
    assert [word.upos for word in document.words] == [w.upos for each in GOLD for path in each for w in path]
    assert len(document.tokens[0].alternatives) == 2


@pytest.mark.parametrize("form", ["conllul", "spmrl"])
def test_lattice_output_has_the_inputs_format(run, corpus, tmp_path, form):
    given, chosen = tmp_path / "given", tmp_path / "chosen"
    tokens = tmp_path / "tokens" if form == "spmrl" else None
    write_lattices(read_lattices(corpus / "dev.conllul"), given, format=form, tokens=tokens)
    run(given, "--output", "lattice", "--output-file", chosen, *(["--tokens", tokens] if tokens else []))
    lattices = list(read_lattices(chosen, tokens=tokens))
    assert {lattice.format for lattice in lattices} == {form}
    assert [lattice.only_path() for lattice in lattices] == GOLD


def test_infusion_adds_the_missing_gold(run, tmp_path):
    lattices = save(tmp_path, "one.conllul", "0\t1\tראה\tראה\tPROPN\t_\t_\t_\t_\n\n")
    gold = save(tmp_path, "one.conllu", conllu_of([[("ראה", (word("ראה", "VERB", "Tense=Past"),))]]))
    assert "\tPROPN\t" in run(lattices, "--closed", "--gold", gold)[1]
    assert "\tVERB\t" in run(lattices, "--closed", "--gold", gold, "--infuse")[1]


def test_the_sentences_before_a_bad_row_are_written(run, corpus, tmp_path):
    text = (corpus / "dev.conllul").read_text(encoding="utf-8")
    status, out, err = run(save(tmp_path, "bad.conllul", f"{text}0\t1\tשבור\n"))
    assert status == 1
    assert out.count("# sent_id") == len(GOLD)
    assert f"bad.conllul:{len(text.splitlines()) + 1}: expected 9" in err


def test_an_empty_file_gives_nothing(run, tmp_path):
    assert run(save(tmp_path, "empty.conllul", ""))[:2] == (0, "")


def test_gold_of_other_sentences_is_refused(run, corpus):
    status, _, err = run(corpus / "dev.conllul", "--gold", corpus / "train.conllu")
    assert status == 1
    assert "dev.conllul:1: sentence 1 has the token" in err


@pytest.mark.parametrize(
    "options", [["--infuse"], ["--n-best", 2], ["--placeholder-tree", "--output", "jsonl"]]
)
def test_an_option_without_effect_is_refused(run, corpus, options):
    status, _, err = run(corpus / "dev.conllul", *options)
    assert status == 1
    assert f"{options[0]} needs" in err
