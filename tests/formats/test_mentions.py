"""Entity corpora in the layouts that people publish."""

import pytest
from support.lattice_samples import save

from hf_mrl.errors import FileError
from hf_mrl.formats.mentions import outermost_labels, parse_bmes, parse_spans
from hf_mrl.formats.textfile import read_lines
from hf_mrl.scoring.files import sniff


def read(folder, text):
    save(folder, "corpus", text)
    kind, lines = sniff(read_lines(folder / "corpus"))
    if kind == "spans":
        return list(parse_spans(lines, "corpus"))
    assert kind == "bmes"
    return [sentence.items for sentence in parse_bmes(lines, "corpus")]


@pytest.mark.parametrize(
    "text",
    [
        "Ali B-PER\ngeldi O\n\n[ O\n",
        "\ufeffAli\tB-PER \r\ngeldi\tO\r\n\t\r\n\r\n[\tO",
        "-DOCSTART- O\n\nAli B-PER\ngeldi O\n-DOCSTART- O\n[ O\n",
        "-DOCSTART- -X- -X- O\n\nAli NNP B-NP B-PER\ngeldi VB O O\n\n[ ( O O\n",
        "Ali PROPN B-PER\ngeldi VERB O\n\n[ PUNCT O\n",
    ],
)
def test_a_label_file_may_have_other_columns_and_documents(text, tmp_path):
    assert read(tmp_path, text) == [[("Ali", "B-PER"), ("geldi", "O")], [("[", "O")]]


@pytest.mark.parametrize(
    "spans",
    [
        '"spans": [[0, 3, "PER"]]',
        '"label": [[0, 3, "Person"]]',
        '"entities": [{"start": 0, "end": 3, "label": "per"}]',
    ],
)
def test_spans_are_read_as_annotation_tools_write_them(spans, tmp_path):
    [(text, mentions)] = read(tmp_path, f'{{ "text": "Ali geldi", {spans} }}\n')
    assert (text[mentions[0][1]], outermost_labels(mentions, 3)) == ("Ali", ["B-PER", "I-PER", "E-PER"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ali B-PER O\n", "corpus:1: .*nested entities"),
        ("Ali B-PER\ngeldi B-ORG O\n", "corpus:2: .*nested entities"),
        ("Ali NNP B-PER\ngeldi O\n", "corpus:2: expected 3 columns"),
        ("Ali B-PER\nVeli PER\n", "corpus:2: .*found 'PER'"),
        ('[\n{"text": "Ali"}]', "corpus:1: a JSON array"),
        ('{"spans": []}', "corpus:1: no field 'text'$"),
        ('{"text": "Ali", "spans": [[0, 4, "PER"]]}', "corpus:1: .*3 characters"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message, tmp_path):
    with pytest.raises(FileError, match=message):
        read(tmp_path, text)
