"""Several treebanks, corpora of entities, and labelled or generated text, in one training run."""

import json

import numpy as np
import pytest
from support.parsed_hebrew import parsed_sentences
from support.toy_cats import SMALL

import hf_mrl
from hf_mrl import Document, Treebank, write_conllu
from hf_mrl.cli import main
from hf_mrl.heads.entities import _biose, best_labels
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.training.mixing import assign_dev, group_files, mix, without_texts

TREEBANK = """\
1\tדנה\tדנה\tPROPN\t_\t_\t_\t_\t_\t_
2\tנסעה\tנסע\tVERB\t_\t_\t_\t_\t_\t_
3-4\tלירושלים\t_\t_\t_\t_\t_\t_\t_\t_
3\tל\tל\tADP\t_\t_\t_\t_\t_\t_
4\tירושלים\tירושלים\tPROPN\t_\t_\t_\t_\t_\t_

1\tשלום\tשלום\tINTJ\t_\t_\t_\t_\t_\t_

"""
CORPORA = {
    "tokens.bio": "דנה B-PERSON\nנסעה O\nלירושלים B-LOC\n",
    "words.bmes": "דנה S-PER\nנסעה O\nל O\nירושלים S-LOC\n",
    "parts.bmes": "דנה S-PER\nנסעה O\nלירושלים O^S-LOC\n",
    "spans.jsonl": json.dumps({"text": "דנה נסעה לירושלים", "spans": [[0, 3, "PER"], [9, 17, "LOC"]]}),
}


def save(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write(path, sentences):
    path.parent.mkdir(exist_ok=True)
    write_conllu(Document(None, "", sentences), path)
    return path


def labels(sentence):
    return [(word.labels or {}).get("NER") for word in sentence.words]


@pytest.mark.parametrize("name", CORPORA)
def test_a_corpus_labels_the_words_of_the_sentences_that_a_treebank_has(name, tmp_path):
    files = save(tmp_path / "train.conllu", TREEBANK), save(tmp_path / name, CORPORA[name])
    treebank, rest = mix([Treebank.read(each) for each in files], Normalizer("he"))
    assert list(map(labels, treebank.sentences)) == [["S-PER", "", "", "S-LOC"], [None]]
    assert rest.sentences == []


def test_any_other_sentence_teaches_its_labels_and_nothing_else(tmp_path):
    files = save(tmp_path / "train.conllu", TREEBANK), save(tmp_path / "a.bio", "שלום O\nלירושלים B-LOC\n")
    [sentence] = mix([Treebank.read(each) for each in files], Normalizer("he"))[1].sentences
    assert [(word.form, word.upos, word.lemma) for word in sentence.words] == [
        (form, None, None) for form in ("שלום", "ל", "ירושלים")
    ]
    assert labels(sentence) == ["", "", "S-LOC"]


def test_no_treebank_keeps_a_sentence_of_anothers_dev_set_or_of_a_test_file(tmp_path):
    first, second = Treebank.read(save(tmp_path / "train.conllu", TREEBANK)).sentences
    mixed = mix([Treebank([first], dev=[second]), Treebank([first, second])], Normalizer("he"))
    assert [len(each.sentences) for each in mixed] == [1, 1]
    [kept] = without_texts([Treebank([first, second])], ["דנה  נסעה לירושלים"])
    assert kept.sentences == [second]


def test_files_are_grouped_into_treebanks_and_find_their_dev_sets(tmp_path):
    names = ["he_a-ud-train-1.conllu", "he_a-ud-train-2.conllu", "he_b-ud-train.conllu"]
    trains = [save(tmp_path / name, TREEBANK) for name in names]
    trains.append(save(tmp_path / "names.bio", CORPORA["tokens.bio"]))
    groups = group_files([trains], "utf-8")
    assert groups == [trains[:2], trains[2:3], trains[3:]]
    devs = [
        save(tmp_path / "dev.bio", CORPORA["tokens.bio"]),
        save(tmp_path / "he_b-ud-dev.conllu", TREEBANK),
    ]
    assert assign_dev(groups, devs, "utf-8") == [None, devs[1], devs[0]]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([[{"B-A": 0.9}, {"I-A": 0.4}, {"E-A": 0.9}, {}]], ["B-A", "I-A", "E-A", ""]),
        ([[{"S-A": 0.4}, {"S-A": 0.3}]], ["S-A", ""]),
        ([[{"B-A": 0.9}, {"I-A": 0.2}, {"E-A": 0.9}]], ["", "", ""]),
        ([[{"B-A": 0.9}, {"E-B": 0.9}]], ["", ""]),
        ([[{"B-A": 0.9}], [{"E-A": 0.6, "S-B": 0.38}]], ["", "S-B"]),
        ([[{"B-A": 0.55, "S-B": 0.44}, {"E-A": 0.5}]], ["B-A", "E-A"]),
        ([[{"B-A": 0.55, "S-B": 0.44}, {"E-A": 0.4}]], ["S-B", ""]),
        ([[{"B-A": 0.9}, {"B-A": 0.55, "I-A": 0.44}, {"E-A": 0.9}]], ["", "B-A", "E-A"]),
    ],
)
def test_a_mention_is_as_likely_as_its_least_likely_label(sentences, expected):
    labels, words = _biose(["A", "B"]), [word for each in sentences for word in each]
    chances = [[1 - sum(word.values()), *(word.get(label, 1e-9) for label in labels[1:])] for word in words]
    best = best_labels(np.log(chances), np.array(list(map(len, sentences))))
    assert [labels[each] for each in best] == expected


def in_other_scheme(sentences):
    for word in (word for each in sentences for word in each.words):
        word.upos = {"NOUN": "PROPN"}.get(word.upos, word.upos)
        word.deprel = {"obj": "dobj"}.get(word.deprel, word.deprel)
    return sentences


def test_labelled_text_teaches_its_own_scheme_and_generated_text_stores_no_word(tmp_path):
    treebanks = [
        Treebank(parsed_sentences(5), scheme="one"),
        Treebank(in_other_scheme(parsed_sentences(5)), scheme="two"),
    ]
    labelled = write(tmp_path / "labelled.conllu", parsed_sentences(2, seed=3))
    save(labelled, "# model = teacher+two@0123\n" + labelled.read_text(encoding="utf-8"))
    generated = save(tmp_path / "generated.conllu", TREEBANK * 3)
    design = hf_mrl.CatsDesign(
        labelled=[hf_mrl.read_conllu(labelled)], generated=[hf_mrl.read_conllu(generated)], augment=False
    )
    model, examples, _ = hf_mrl.prepare_cats(treebanks, design, language="he")
    assert [each[0].token.scheme for each in examples] == [0] * 5 + [1] * 5 + [0] * 6 + [1] * 2
    assert "INTJ" in model.config.labels["upos"]
    model.processor.save_pretrained(tmp_path / "saved")
    assert "ירושלים" not in (tmp_path / "saved/vocabulary.json").read_text(encoding="utf-8")
    with pytest.raises(hf_mrl.HfMrlError, match="no treebank has the scheme 'three'; they have one, two"):
        hf_mrl.prepare_cats(treebanks, hf_mrl.CatsDesign(generated_scheme="three"), language="he")


def test_one_command_learns_two_schemes_and_a_corpus_of_names(tmp_path, capsys):
    options = []
    for seed, (name, change) in enumerate([("he_one", list), ("he_two", in_other_scheme)]):
        for option, split, sentences in (("--train", "train", 80), ("--dev", "dev", 10)):
            given = change(parsed_sentences(sentences, seed=10 * seed + sentences))
            options += [option, write(tmp_path / f"{name}-ud-{split}.conllu", given)]
    rows = [
        "".join(f"{token.text} {'O' if place else 'B-PERSON'}\n" for place, token in enumerate(each.tokens))
        for each in parsed_sentences(60, seed=4)
    ]
    options += ["--train", save(tmp_path / "names/train.bio", "\n".join(rows[:50]))]
    options += ["--dev", save(tmp_path / "names/dev.bio", "\n".join(rows[50:])), "--out", tmp_path / "model"]
    options += [
        "--epochs",
        7,
        "--batch-size",
        14,
        "--learning-rate",
        0.01,
        "--evaluations",
        1,
        "--no-augment",
    ]
    options += ["--config", *SMALL, "parser_size=24", "entity_size=16"]
    assert main(["train", "cats", *map(str, options)]) == 0
    assert "he_two/las" in capsys.readouterr().err
    for scheme, answer in ((None, ("NOUN", "obj")), ("he_two", ("PROPN", "dobj"))):
        document = hf_mrl.load(tmp_path / "model", scheme=scheme)("החתול קנה פרח אתמול בארון.")
        assert (document.words[3].upos, document.words[3].deprel) == answer
        assert [(each.text, each.category) for each in document.entities()] == [("החתול", "PER")]


def test_a_treebank_is_found_by_its_name(tmp_path, capsys):
    folder = tmp_path / "UD_Hebrew-HTB"
    for split, count in (("train", 12), ("dev", 3)):
        write(folder / f"he_htb-ud-{split}.conllu", parsed_sentences(count, seed=count))
    command = ["train", "cats", "--data-dir", tmp_path, "--out", tmp_path / "model", "--epochs", 1]
    command += ["--evaluations", 1, "--config", *SMALL, "--treebank"]
    assert main([*map(str, command), "he_other"]) == 1
    assert "he_other" in capsys.readouterr().err
    assert main([*map(str, command), "he_htb"]) == 0
    info = hf_mrl.load(tmp_path / "model").info
    assert info.language == "he" and "head" in info.fields
