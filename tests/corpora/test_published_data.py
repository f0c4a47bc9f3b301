"""The published corpora load with their known counts. Training files would add only time."""

import pytest
from support.lattice_samples import DATA, needs_data

import hf_mrl

pytestmark = needs_data


@pytest.mark.parametrize(
    ("corpus", "arguments", "folder", "expected"),
    [
        ("ud", ["he_htb"], "ud-2.5", (484, 8358, 11412)),
        ("ud", ["ar_padt"], "ud-2.5", (909, 25986, 30239)),
        ("ud", ["tr_imst", "2.2"], "ud-2.2", (975, 9707, 10011)),
        ("spmrl", ["gold"], "spmrl", (500, 8531, 11301)),
        ("nemo", ["spmrl"], "nemo", (500, 8531, 11301)),
        ("conllul", ["he_htb", "baseline"], "conll-ul", (484, 8358, 0)),
        ("conllul", ["tr_imst"], "conll-ul", (975, 9707, 0)),
    ],
)
def test_sentences_tokens_and_words(corpus, arguments, folder, expected):
    load = getattr(hf_mrl, f"load_{corpus}")
    rows = list(load(*arguments, data_dir=DATA / folder, split="validation", streaming=True))
    tokens = [token for row in rows for token in row["tokens"]]
    assert (len(rows), len(tokens), sum(len(token.get("words", ())) for token in tokens)) == expected


def test_every_calima_token_has_an_analysis():
    lattices = hf_mrl.read_lattices(DATA / "conll-ul/UL_Arabic-PADT/ar_padt-ud-dev.calima-star.conllul.bz2")
    assert sum(all(lattice.paths()) for lattice in lattices) == 909
