"""A checkpoint holds words of its training text, but no address, link or long number."""

import re

import pytest
from support.toy_cats import SMALL
from support.toy_hebrew import conllu_of, gold_sentences, word

import hf_mrl
from hf_mrl.cli import main

SECRETS = [
    "052-8841937",
    "4580123499887766",
    "dana.levi@clinic.example.org",
    "https://intranet.example.org/p?id=7",
]
LEAK = re.compile(r"\d{5}|\d-\d{4}|\w@\w+\.|://\w|www\.\w|intranet|dana")
# The splitter knows a number by its shape, in which every digit is a nine.
SHAPE = re.compile(r"\b9+\b")


def strings_of(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [each for item in value for each in strings_of(item)]
    return [value] if isinstance(value, str) else []


@pytest.mark.parametrize(
    "options",
    [
        ["cats", "--config", *SMALL],
        ["cats", "--from", "cats-hebrew", "--labels", "NER"],
        ["ptrnet"],
        ["tagger"],
    ],
    ids=lambda options: " ".join(options[:2]),
)
def test_a_new_checkpoint_stores_none(tmp_path, options):
    sentences = [
        [*sentence, (secret, (word(secret, "X"),)), (f"ל{secret}", (word("ל", "ADP"), word(secret, "X")))]
        for sentence, secret in zip(gold_sentences(24, 0), SECRETS * 6, strict=True)
    ]
    train = tmp_path / "he_toy-ud-train.conllu"
    train.write_text(conllu_of(sentences).replace("\t_\n", "\tNER=S-PER\n"), encoding="utf-8")
    run = ["--train", str(train), "--out", str(tmp_path / "model"), "--epochs", "1", "--evaluations", "1"]
    assert main(["train", options[0], *run, *options[1:]]) == 0
    vocabulary = hf_mrl.checkpoints.read_json(tmp_path / "model", "vocabulary.json")
    del vocabulary["characters"]
    assert [each for each in strings_of(vocabulary) if LEAK.search(SHAPE.sub("", each))] == []
    assert hf_mrl.load(tmp_path / "model", backend="torch")(SECRETS[2]).words[0].form == SECRETS[2]
