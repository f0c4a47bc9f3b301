import io
import json
import re

import pandas as pd
import pytest
from support.fake_analyzer import fake_analyzer

from hf_mrl.documents import Part
from hf_mrl.formats.table import COLUMNS, format_tsv

analyze = fake_analyzer()


def read_back(*documents):
    text = "".join(format_tsv(map(Part, documents)))
    return pd.read_csv(io.StringIO(text), sep="\t", keep_default_na=False, dtype=str)


def test_a_row_for_each_word_with_its_ids():
    document = analyze("ישבנו בגן. קר", ids="d")
    rows = document.to_rows()
    assert [(row["sentence_id"], row["token_id"], row["word_id"], row["form"]) for row in rows] == [
        *[("1", 1, 1, "ישבנו"), ("1", 2, 2, "ב"), ("1", 2, 3, "ה_"), ("1", 2, 4, "גן"), ("1", 3, 5, ".")],
        ("2", 1, 1, "קר"),
    ]
    assert {(row["doc_id"], row["model"]) for row in rows} == {("d", "fake@0123456789ab")}
    assert all(document.text[row["start"] : row["end"]] == row["text"] for row in rows)


def test_pandas_reads_the_same_rows_from_the_file():
    document = analyze.tokens(
        [['"', 'צה"ל', "NA", "-", "-5", "'", "a\tb", "a\nb", "a\rb", 'ב"גן']], id='x "y"'
    )
    expected = [
        {key: "" if cell is None else str(cell) for key, cell in row.items()} for row in document.to_rows()
    ]
    assert read_back(document).to_dict("records") == expected


@pytest.mark.parametrize(
    "formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\tx", '=A1&"x"', "＝A1", "'=A1"]
)
def test_a_formula_is_escaped_in_the_file_and_exact_in_rows(formula):
    document = analyze.tokens([[formula]], id=formula)
    cells = ["doc_id", "token", "text", "form"]
    assert list(read_back(document).loc[0, cells]) == ["'" + formula] * 4
    assert [document.to_rows()[0][cell] for cell in cells] == [formula] * 4
    assert re.sub(r"^'(?='*[\s=+@＝＋－＠-])", "", read_back(document).form[0]) == formula


def test_labels_and_other_fields_are_json():
    document = analyze("דנה")
    document.meta, document.words[0].labels = {"year": 2020, "note": 'a\t"b"'}, {"NER": "S-PER"}
    (row,) = read_back(document).to_dict("records")
    assert (json.loads(row["meta"]), json.loads(row["labels"])) == (document.meta, {"NER": "S-PER"})


def test_there_is_one_header_even_without_words():
    assert tuple(read_back().columns) == COLUMNS
    assert list(read_back(*analyze(["א", "", "ג"])).form) == ["א", "ג"]
