"""Which files a command reads, and that it never writes over one of them."""

import gzip
import os
import sys
from pathlib import Path

import pytest
from support.conllu_samples import RICH
from support.lattice_samples import save

from hf_mrl.cli import main

RECORD = '{"id": "r", "body": "כן", "text": "לא"}\n'


def texts(found):
    return [(document.id, document.text) for document in found]


@pytest.mark.parametrize("output", ["in", "./folder/../in", "soft", "hard"])
@pytest.mark.parametrize(
    "line",
    [
        "analyze --model any other in",
        "desegment in",
        "evaluate in other",
        "evaluate other other in",
        "evaluate other other --tokens in",
        "disambiguate --model any in",
        "disambiguate --model any other --gold in",
        "disambiguate --model any other --tokens in",
    ],
)
def test_an_input_is_never_the_output(command, line, output):
    for name in ("in", "other", "folder/a"):
        save(Path(), name, RICH)
    Path("soft").symlink_to("in")
    Path("hard").hardlink_to("in")
    status, _, err = command(*line.split(), "--output-file", output)
    assert (status, err) == (
        1,
        "hf-mrl: in: this input is also the output; write the results somewhere else\n",
    )
    assert Path("in").read_text("utf-8") == RICH


@pytest.mark.parametrize(
    ("stream", "mode", "arguments"), [("stdin", "r", ["--output-file", "a.txt"]), ("stdout", "a", ["a.txt"])]
)
def test_a_redirected_stream_is_its_file(command, monkeypatch, stream, mode, arguments):
    with save(Path(), "a.txt", "a+b").open(mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        patch.setattr("hf_mrl.cli.options.write_output", lambda *_: pytest.fail("the input was written"))
        assert main(["desegment", *arguments]) == 1


def test_a_device_may_be_both_input_and_output(command):
    assert command("desegment", os.devnull, "--output-file", os.devnull) == (0, "", "")


def test_a_folder_never_reads_its_output_back(command, monkeypatch):
    save(Path(), "texts/a.txt", "a+b\n")
    assert command("desegment", "texts", "--output-file", "texts/out.txt")[0] == 0
    for name in ("out.txt", "a.txt"):
        assert "also the output" in command("desegment", "texts", "--output-file", f"texts/{name}")[2]
    with Path("texts/out.txt").open("w") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        assert main(["desegment", "texts"]) == 0
    assert [path.read_text() for path in sorted(Path("texts").iterdir())] == ["a+b\n", "ab\n"]


def test_results_of_another_kind_may_be_written_into_the_folder_again(analyze):
    save(Path(), "a.txt", "כן")
    assert [analyze(".", "--output-file", "out.conllu")[0] for _ in range(2)] == [0, 0]
    assert Path("out.conllu").read_text("utf-8").count("# newdoc") == 1


@pytest.mark.parametrize("name", ["a.jsonl", "a.NDJSON", "a.json", "a.jsonl.gz"])
def test_the_ending_chooses_json_lines(documents, command, name):
    Path(name).write_bytes(gzip.compress(RECORD.encode()) if name.endswith("gz") else RECORD.encode())
    assert texts(documents(name, "--text-field", "body")) == [("r", "כן")]
    assert texts(documents(name, "--input", "text")) == [(name, RECORD)]
    assert command("desegment", name, "--text-field", "body")[0] == 0


def test_the_ending_chooses_conllu(documents, command):
    save(Path(), "a.conllu", RICH)
    assert documents("a.conllu", "--keep-words") == documents("a.conllu", "--keep-words", "--input", "conllu")
    assert "not CoNLL-U" in command("desegment", "a.conllu")[2]


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ("a.txt a.tsv.gz", "a.txt is text and a.tsv.gz is csv"),
        ("a.txt both/a.jsonl", "a.txt is text and both/a.jsonl is jsonl; run once for each format"),
        ("both", "both/a.jsonl is jsonl and both/b.conllu is conllu"),
    ],
)
def test_mixed_formats_are_refused(analyze, paths, message):
    for name in ("a.csv", "a.tsv.gz", "a.txt", "both/a.jsonl", "both/b.conllu"):
        save(Path(), name, RECORD)
    status, out, err = analyze(*paths.split())
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert analyze("a.csv", "--input", "lines")[0] == 0


def test_a_folder_without_text_files_gives_its_json_lines(documents):
    save(Path(), "posts/a.ndjson", RECORD)
    assert texts(documents("posts")) == [("r", "לא")]


def test_a_folder_gives_each_visible_file_once(documents):
    for name in ("a.txt", "z/b.txt", "._a.txt", ".ipynb_checkpoints/a.txt", "../far/c.txt", "../beside.txt"):
        save(Path(".texts"), name, "כן")
    for name in ("a.txt.gz", "d.txt.gz"):
        Path(".texts", name).write_bytes(gzip.compress("כן".encode()))
    for link, target in {
        "linked": "../far",
        "again": "z",
        "z/loop": "..",
        "up": "..",
        "self": "self",
    }.items():
        Path(".texts", link).symlink_to(target)
    names = ["a.txt", "d.txt.gz", "linked/c.txt", "z/b.txt"]
    assert texts(documents(".texts")) == [(f".texts/{name}", "כן") for name in names]
