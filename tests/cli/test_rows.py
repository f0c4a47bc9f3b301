"""Tables as input, and bad rows of any input."""

import gzip
import json
from pathlib import Path

import pytest

from hf_mrl.formats.spreadsheet import table_rows

CELL = 'בבית, "כן";\nעוד\tשורה'
QUOTED = '"' + CELL.replace('"', '""') + '"'


def summary(documents):
    return [(document.id, document.text, document.meta) for document in documents]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_as_a_spreadsheet_saves_it(documents, delimiter, encoding):
    rows = ["Report///", "", 'ID/ Text /"Sent\non"/', f"007/{QUOTED}/1.50/", "///", "//x/", "8/לא"]
    Path("a.csv").write_bytes("\r\n".join(rows).replace("/", delimiter).encode(encoding))
    assert summary(documents("a.csv")) == [
        ("007", CELL, {"Sent on": "1.50"}),
        (8, "", {"Sent on": "x"}),
        ("8", "לא", None),
    ]


def test_columns_are_named_and_none_is_lost(documents):
    table = ",מפתח,גוף,id,note,note\n0,a,כן,1,x,y\n"
    meta = {"column 1": "0", "id": "1", "note": "x", "note column 6": "y"}
    found = documents("--input", "csv", "--text-field", "גוף", "--id-field", "מפתח", stdin=table)
    assert summary(found) == [("a", "כן", meta)]


def test_a_folder_of_tables_with_a_long_cell_and_unquoted_quotations(documents):
    Path("in").mkdir()
    Path("in/a.csv").write_text(f"text\n{'א' * 200_000}\n", "utf-8")
    Path("in/b.tsv.gz").write_bytes(gzip.compress('n\ttext\n1\t"כן" אמר\n2\t"לא\n3\tצה"ל\n'.encode()))
    found = documents("in", "--input", "csv")
    assert [each.id for each in found] == ["in/a.csv:2", *(f"in/b.tsv.gz:{line}" for line in (2, 3, 4))]
    assert [each.text for each in found] == ["א" * 200_000, '"כן" אמר', '"לא', 'צה"ל']


def test_segments_of_a_table_are_records(analyze, command):
    _, out, _ = analyze("--input", "csv", "--output", "segments", stdin="text,n\nbed,=1\n")
    assert json.loads(out) == {"id": 2, "text": "b+ed", "n": "=1"}
    Path("a.csv").touch()
    assert "not a table" in command("desegment", "a.csv")[2]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            "\nkey;body\n1;a\n",
            "2: expected a header row that names the column text, not ['key', 'body']; name",
        ),
        ("text,TEXT\n", "1: the header has two columns named text"),
        ('id,text\n1,"a\nb"\n2,a, b\n', "4: more cells than the header has"),
        ('id,text\n1,a\n2,"a\n3,b\n', '3: a cell that opens with " must close'),
    ],
)
def test_a_bad_table_is_an_error_that_loses_no_result(analyze, table, message):
    status, out, err = analyze("--input", "csv", stdin=table)
    assert (status, out.count("# newdoc")) == (1, table.count("\n1,"))
    assert err.startswith(f"hf-mrl: <stdin>:{message}")


def test_a_row_comes_out_before_the_next_is_read():
    def pipe():
        yield from [None, (1, "text"), (2, '"a'), (3, 'b"'), None]
        pytest.fail("it read ahead")

    rows = table_rows(pipe(), "-", ["text"])
    assert (next(rows).cells, next(rows)) == ({"text": "a\nb"}, None)


@pytest.mark.parametrize(
    ("input_format", "lines", "causes"),
    [
        (
            "jsonl",
            [b'{"text": "a"}', b'{"text": null}', b"{", b'{"text": "\xe0"}', b"{}", b'{"text": "c"}'],
            {2: "is null", 3: "not JSON", 4: "not valid UTF-8", 5: "no field 'text'"},
        ),
        (
            "csv",
            [b"n,text", b'1,"open', b"2,a", b"3,x,y", b"4,\xe0", b"5", b'6,"c"'],
            {2: "must close", 4: "more cells", 5: "not valid UTF-8", 6: "ends before the column"},
        ),
        *[(name, [b"a", b"\xe0", b"c"], {2: "not valid UTF-8"}) for name in ("lines", "sentences", "tokens")],
    ],
)
def test_bad_rows_are_set_aside_with_their_causes(analyze, input_format, lines, causes):
    Path("in").write_bytes(b"\n".join(lines))
    assert analyze("in", "--input", input_format)[0] == 1
    status, out, err = analyze("in", "--input", input_format, "--output", "terms", "--rejects", "bad")
    assert [term for line in out.splitlines() for term in json.loads(line)["terms"]] == ["a", "c"]
    assert status == 0 and f"bad rows set aside in bad: {len(causes)}\n" in err
    rejected = list(map(json.loads, Path("bad").read_text("utf-8").splitlines()))
    assert [(each["file"], each["line"]) for each in rejected] == [("in", line) for line in causes]
    for each in rejected:
        assert causes[each["line"]] in each["cause"]
        assert each["row"].encode(errors="surrogateescape") == lines[each["line"] - 1]


def test_rejects_outlast_a_failure_and_a_clean_run_empties_them(analyze):
    Path("a.csv").write_text("n,text\n1,a,b\n")
    Path("b.csv").write_text("n,body\n")
    assert analyze("a.csv", "b.csv", "--rejects", "bad")[0] == 1 and "1,a,b" in Path("bad").read_text()
    assert analyze("--input", "csv", "--rejects", "bad") == (0, "", "") and not Path("bad").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rejects ./a.jsonl", "this input is also the output"),
        ("--rejects out --output-file ./out", "the results go there too"),
        ("--rejects -", "the results go there too"),
        ("--rejects no/bad", "no/bad: no such file"),
        ("--rejects bad --input text", "--rejects needs --input"),
    ],
)
def test_rejects_need_rows_and_a_file_of_their_own(analyze, options, message):
    Path("a.jsonl").write_text("null\n")
    status, _, err = analyze("a.jsonl", *options.split())
    assert status == 1 and message in err and Path("a.jsonl").read_text() == "null\n"
