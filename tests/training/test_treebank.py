import copy
import re

import numpy as np
import pytest
from support.toy_cats import cats_command
from support.toy_hebrew import conllu_of, gold_sentences

import hf_mrl
from hf_mrl import Treebank
from hf_mrl.cli import main
from hf_mrl.training.dev_scores import dev_scores


def write(path, *sentences, feats="_", id="1"):
    """A word is its form, or `form/label`."""
    blocks = []
    for sentence in sentences:
        words = [each.partition("/") for each in sentence.split()]
        rows = [
            f"{number}\t{form}\t{form}\tX\t_\t{feats}\t_\t_\t_\t{f'NER={label}' if label else '_'}\n"
            for number, (form, _, label) in enumerate(words, 1)
        ]
        blocks.append(f"# sent_id = {id}\n{''.join(rows)}\n")
    path.write_text("".join(blocks), encoding="utf-8")
    return path


def labels(sentences):
    return [[(word.labels or {}).get("NER") for word in each.words] for each in sentences]


@pytest.fixture
def files(tmp_path):
    return [
        write(tmp_path / "sparse.conllu", "a/S-PER b", "c", feats="Case=Nom"),
        write(tmp_path / "bare.conllu", "d"),
        write(tmp_path / "spelt.conllu", "e/S-PER f/O", "g"),
    ]


def test_each_file_annotates_its_own_columns(files):
    treebank = Treebank.read(*files, labels=["NER"])
    assert labels(treebank.sentences) == [["S-PER", ""], [""], [None], ["S-PER", "O"], [None]]
    assert [each.words[0].feats for each in treebank.sentences] == ["Case=Nom", "Case=Nom", None, None, None]
    assert Treebank(treebank.sentences).sentences == treebank.sentences


@pytest.mark.parametrize(("gaps", "taught"), [(1, None), (2, "")])
def test_no_xpos_is_a_tag_where_most_sentences_have_a_word_without_one(gaps, taught, tmp_path):
    def sentence(xpos):
        return f"1\tev\tev\tNOUN\t{xpos}\t_\t_\t_\t_\t_\n2\t.\t.\tPUNCT\tStop\t_\t_\t_\t_\t_\n\n"

    path = tmp_path / "train.conllu"
    path.write_text(sentence("_") * gaps + sentence("Noun") * (3 - gaps), encoding="utf-8")
    model, examples, _ = hf_mrl.prepare_cats(Treebank.read(path), language="tr", augment=False)
    assert examples[0][0].token.words[0].xpos == taught
    tags = model.processor.heads["tagger"]
    written = {
        xpos for _, _, xpos, _ in tags.read(np.array([[0, 0, 0], [0, 1, len(tags.labels["xpos"]) - 1]]))
    }
    assert (None in written, "" in written) == (taught == "", False)


def test_documents_are_masked_like_their_files_and_left_unchanged(files):
    documents = [each for path in files for each in hf_mrl.read_conllu(path, labels=["NER"])]
    before = copy.deepcopy(documents)
    assert labels(Treebank(documents).sentences) == labels(Treebank.read(*files, labels=["NER"]).sentences)
    assert documents == before


def test_a_long_document_without_features_is_masked_beside_one_with_them(files, tmp_path):
    documents = hf_mrl.read_conllu(files[0]) + hf_mrl.read_conllu(write(tmp_path / "long.conllu", "a " * 101))
    assert [each.words[0].feats for each in Treebank(documents).sentences] == ["Case=Nom", "Case=Nom", None]


def test_dev_is_scored_only_where_it_is_annotated(files, tmp_path):
    gold = Treebank.read(*files[:2], labels=["NER"]).sentences
    answers = write(tmp_path / "answers.conllu", "a/S-PER b", "c", "d/S-PER", feats="Case=Nom")
    predicted, fields = Treebank.read(answers, labels=["NER"]).sentences, ["feats", "NER"]
    assert dev_scores(gold, predicted, fields, fields) == {"UFeats": 100, "NER": 100}


def test_an_unlabelled_file_does_not_teach_no_entity(tmp_path):
    labelled = re.sub(r"(?m)^(\d+\tכלב\t.*)\t_$", r"\1\tNER=S-ANIMAL", conllu_of(gold_sentences(60, seed=5)))
    (tmp_path / "labelled.conllu").write_text(labelled, encoding="utf-8")
    (tmp_path / "train.conllu").write_text(conllu_of(gold_sentences(240, seed=6)), encoding="utf-8")
    (tmp_path / "dev.conllu").write_text(conllu_of(gold_sentences(10, seed=7)), encoding="utf-8")
    command = cats_command(tmp_path, tmp_path / "model", "--labels", "NER", "--no-augment", "--epochs", 5)
    command.insert(command.index("--dev"), str(tmp_path / "labelled.conllu"))  # A second file of `--train`.
    assert main(command) == 0
    document = hf_mrl.load(tmp_path / "model", backend="torch")("הכלב ראה תיק.")
    assert [word.form for word in document.words if word.labels] == ["כלב"]


def test_treebanks_give_their_language_scheme_licences_and_weights(tmp_path):
    first = Treebank.read(write(tmp_path / "tr_x-ud-train.conllu", "a b", "c"), licence="MIT")
    second = Treebank.read(write(tmp_path / "other.conllu", "d"), licence="CC0-1.0", weight=3)
    model, _, sources = hf_mrl.prepare_cats([first, second], augment=False)
    assert sources[:2] == [(2, 2), (1, 3)]
    assert model.processor.normalizer.language == "tr"
    assert model.processor.about.items() >= {"scheme": "tr_x-ud-train", "licence": "MIT AND CC0-1.0"}.items()
    with pytest.raises(hf_mrl.HfMrlError, match="differ in language: he, tr"):
        hf_mrl.prepare_cats([first, Treebank(second.sentences, language="he")])


@pytest.mark.parametrize(
    ("name", "id", "text", "expected"),
    [
        ("ar_padt-ud-train", "1", "it ends .", True),
        ("renamed", "afp.20000715.0075:p2u1", "it ends .", True),
        ("renamed", "1", "it ends . and then goes on .", True),
        ("ar_other-ud-train", "1", "the 3 . one goes on .", False),
    ],
)
def test_paragraphs_are_a_quirk_of_a_treebank_and_not_of_its_language(name, id, text, expected, tmp_path):
    assert Treebank.read(write(tmp_path / f"{name}.conllu", text, id=id)).has_paragraphs == expected
