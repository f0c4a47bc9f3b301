import gzip
import sys
from pathlib import Path

import pytest
from support.conllu_samples import RICH
from support.fake_analyzer import fake_analyzer

import hf_mrl
import hf_mrl.inference.loading
from hf_mrl.formats.writers import WRITERS
from hf_mrl.inference.inputs import INPUT_FORMATS


def tokens_of(document):
    return [[token.text for token in sentence.tokens] for sentence in document.sentences]


def test_a_text_file_is_one_document_named_by_its_path(analyze):
    text = "ישבנו בגינה.\nאחר כך\nהלכנו\n\nסוף\n"
    Path("a.txt").write_text(text, encoding="utf-8")
    assert analyze("a.txt") == (0, fake_analyzer()(text, ids="a.txt").to_conllu(), "")


def test_a_folder_gives_its_text_files_sorted_and_recursively(documents):
    Path("texts/a").mkdir(parents=True)
    for name, text in {"b.txt": "ב", "a/c.txt": "ג", "a/empty.txt": "", "notes.md": "לא"}.items():
        Path("texts", name).write_text(text, encoding="utf-8")
    found = [(document.id, document.text) for document in documents("texts")]
    assert found == [("texts/a/c.txt", "ג"), ("texts/a/empty.txt", ""), ("texts/b.txt", "ב")]


def test_each_line_is_a_document_and_a_blank_one_too(documents):
    found = documents("--input", "lines", stdin="כן. לא.\n\nאולי")
    assert [(document.id, len(document.sentences)) for document in found] == [(1, 2), (2, 0), (3, 1)]


def test_lines_of_several_files_keep_apart(documents):
    Path("a").write_text("x\n")
    Path("b.gz").write_bytes(gzip.compress(b"y\n"))
    assert [document.id for document in documents("a", "b.gz", "--input", "lines")] == ["a:1", "b.gz:1"]


def test_given_sentences_and_tokens_are_respected(documents):
    (sentences,) = documents("--input", "sentences", stdin="כן. לא.\n\nאולי, מחר")
    assert tokens_of(sentences) == [["כן", ".", "לא", "."], ["אולי", ",", "מחר"]]
    (tokens,) = documents("--input", "tokens", stdin="כן. בבית\n\n אולי,\tמחר")
    assert tokens_of(tokens) == [["כן.", "בבית"], ["אולי,", "מחר"]]
    assert ([sentence.id for sentence in tokens.sentences], len(tokens.words)) == (["1", "2"], 6)


def test_json_lines_pass_ids_and_other_fields_through(documents):
    lines = [
        '\ufeff{"id": "x", "text": "כן", "tags": [1, {"a": null}]}  \r',
        "",
        '{"text": "\\ud83d", "big": 123456789012345678901234567890, "gap": NaN}',
    ]
    first, second = documents("--input", "jsonl", stdin="\n".join(lines))
    assert (first.id, first.meta) == ("x", {"tags": [1, {"a": None}]})
    assert (second.id, second.text) == (3, "\ud83d")
    assert second.meta == {"big": 123456789012345678901234567890, "gap": None}
    renamed = ("--input", "jsonl", "--text-field", "body", "--id-field", "key")
    (document,) = documents(*renamed, stdin='{"key": 0, "body": "כן", "id": "other"}')
    assert (document.id, document.text, document.meta) == (0, "כן", {"id": "other"})


@pytest.mark.parametrize("keep_words", [False, True])
def test_conllu_is_analysed_again_as_in_python(analyze, documents, keep_words):
    Path("a.conllu").write_text(RICH, encoding="utf-8")
    expected = fake_analyzer().reanalyze(hf_mrl.read_conllu("a.conllu"), keep_words=keep_words)
    arguments = ["a.conllu", "--input", "conllu", *["--keep-words"] * keep_words]
    assert documents(*arguments) == expected
    assert analyze(*arguments)[1] == "".join(document.to_conllu() for document in expected)


@pytest.mark.parametrize("input_format", ["text", "lines", "sentences"])
def test_a_very_long_line_is_written_in_pieces_without_a_seam(analyze, documents, input_format):
    line = " ".join(["בביתביתביתביתביתביתביתביתביתביתבית", "גדולגדולגדולגדולגדולגדולגדולגדול"] * 4200)
    (document,) = documents("--input", input_format, stdin=line)
    assert document.sentences == fake_analyzer()(line).sentences
    Path("out").write_text(analyze("--input", input_format, "--placeholder-tree", stdin=line)[1], "utf-8")
    assert [word.head for word in hf_mrl.read_conllu("out")[0].words] == [0] + [1] * 16_799


def test_n_best_gives_alternatives(documents):
    (document,) = documents("--n-best", "2", stdin="בבית")
    assert [len(other.words) for other in document.tokens[0].alternatives] == [3, 1]


@pytest.mark.parametrize("output", sorted(WRITERS.keys() - {"tsv", "html"}))
@pytest.mark.parametrize("input_format", INPUT_FORMATS)
def test_empty_input_gives_empty_output(analyze, input_format, output):
    assert analyze("--input", input_format, "--output", output) == (0, "", "")


def test_a_file_from_windows_gives_the_same_words(documents):
    (clean,) = documents(stdin="ישבנו בגינה.\n\nאחר כך הלכנו\n")
    saved = "ישבנו\u00a0בגינה.\r\n\r\nאחר כך הלכנו"
    for stdin, encoding in [(saved.encode("utf-8-sig"), "utf-8"), (saved.encode("cp1255"), "cp1255")]:
        assert documents("--encoding", encoding, stdin=stdin)[0].words == clean.words


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("absent.txt", "", "absent.txt: no such file"),
        (".", "", "holds no *.txt file"),
        ("", b"ok\n\xf9\xec", "<stdin>:2: not valid UTF-8; name the file's encoding with --encoding"),
        ("--input jsonl", '{"text": "a"', "<stdin>:1: not JSON"),
        ("--input jsonl", '["a"]', "<stdin>:1: a JSON array"),
        ("--input jsonl", '"a"', "<stdin>:1: expected an object"),
        (
            "--input jsonl",
            '\n{"body": "a"}',
            "<stdin>:2: no field 'text'; name one of ['body'] with --text-field",
        ),
        ("--input jsonl", '{"text": null}', "<stdin>:1: the field 'text' is null"),
        ("--input jsonl --id-field key", '{"text": "a"}', "no field 'key'"),
        ("--input conllu", "1\ta\n", "<stdin>:1: expected 10 tab-separated columns"),
        ("--keep-words", "", "--keep-words needs --input conllu"),
        ("--n-best 2", "", "--n-best needs --output jsonl"),
        ("--output-file absent/out", "a", "absent/out: no such file"),
    ],
)
def test_bad_input_is_one_line(analyze, arguments, stdin, message):
    status, out, err = analyze(*arguments.split(), stdin=stdin)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_results_before_a_bad_line_come_out_but_never_as_half_a_file(analyze):
    stdin = '{"text": "כן"}\nbroken\n'
    status, out, _ = analyze("--input", "jsonl", stdin=stdin)
    assert status == 1 and "# text = כן" in out
    Path("out").write_text("old")
    assert analyze("--input", "jsonl", "--output-file", "out", stdin=stdin)[0] == 1
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out", "old")]


def test_a_terminal_shows_progress(analyze, monkeypatch):
    Path("a.txt").write_text("כן", encoding="utf-8")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "%|" in analyze("a.txt")[2]
