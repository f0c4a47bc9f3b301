import json

import pytest


@pytest.mark.parametrize("marker", ["+", "@@"])
def test_the_input_comes_back_with_its_line_ends(analyze, command, marker):
    text = "ישבנו  בגן\r\n\r\n1+1 \\ @@ בבית\n" * 3000 + "בלי סוף"
    _, segmented, _ = analyze("--output", "segments", "--marker", marker, stdin=text)
    assert segmented.startswith(f"ישבנו  ב{marker}גן\r\n")
    assert command("desegment", "--marker", marker, stdin=segmented) == (0, text, "")


def test_each_line_stays_a_line(analyze):
    assert analyze("--input", "lines", "--output", "segments", stdin="בגן\n\nקר")[1] == "ב+גן\n\nקר\n"


def test_json_lines_keep_their_other_fields(analyze, command):
    record, field = (
        {"id": "a", "body": "בגן\n1+1", "year": 2020},
        ("--input", "jsonl", "--text-field", "body"),
    )
    _, segmented, _ = analyze(*field, "--output", "segments", stdin=json.dumps(record))
    assert json.loads(segmented) == record | {"body": "ב+גן\n1\\+1"}
    assert json.loads(command("desegment", *field, stdin=segmented)[1]) == record


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--marker", ""], "a marker is one or more characters"),
        (["--text-field", "body"], "--text-field needs --input jsonl"),
        (["--input", "jsonl"], "<stdin>:1: not JSON"),
    ],
)
def test_bad_input_is_one_line(command, arguments, message):
    status, out, err = command("desegment", *arguments, stdin="ב+גן")
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
