import re
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from support.lattice_samples import save
from support.toy_cats import cats_command, toy_cats, toy_encoder
from support.toy_hebrew import conllu_of, gold_sentences, lattice_of, toy_corpus, toy_model, word
from transformers import AutoModel

import hf_mrl
from hf_mrl.checkpoints.locating import model_info
from hf_mrl.cli import main
from hf_mrl.lattices import write_lattices

TEXT = "הכלב ראה תיק ספרו בארון."
NOVEL = ("zum", (word("zu", "PART", "Polarity=Neg"), word("dem", "INTJ")))


def fine_tune(architecture, base, tmp_path, conllu, *options):
    files = ["--train", save(tmp_path, "new.conllu", conllu), "--out", tmp_path / "tuned", "--from", base]
    schedule = ["--epochs", 10, "--batch-size", 6, "--learning-rate", 0.005, "--evaluations", 1]
    assert main(["train", architecture, *map(str, [*files, *schedule, *options])]) == 0
    return AutoModel.from_pretrained(tmp_path / "tuned")


def base_of(kind, tmp_path_factory):
    """The architecture and the folder."""
    if kind == "open":
        return "ptrnet", toy_model(tmp_path_factory, kind)
    return "cats", toy_cats(tmp_path_factory, kind)


def analysis(model, text=TEXT):
    return [(each.form, each.lemma, each.upos, each.feats) for each in model.analyze(text).words]


def without_underscores(sentences):
    return [
        [(text, tuple(each._replace(form=each.form.strip("_")) for each in path)) for text, path in sentence]
        for sentence in sentences
    ]


@pytest.mark.parametrize("kind", ["edit", "attention", "open"])
def test_new_characters_labels_and_splits_are_learned(kind, tmp_path_factory, tmp_path, capsys):
    sentences = [[*each[:-1], NOVEL, each[-1]] for each in gold_sentences(50, seed=5)]
    architecture, base = base_of(kind, tmp_path_factory)
    capsys.readouterr()
    model = fine_tune(architecture, base, tmp_path, conllu_of(sentences).replace("PART\t_", "PART\tZ"))
    found = model.analyze("הכלב ראה תיק ספרו zum.").words
    assert [each.form for each in found[4:9]] == ["ספר_", "_של_", "_הוא", "zu", "dem"]
    assert (found[7].upos, found[7].feats, found[7].xpos) == ("PART", "Polarity=Neg", "Z")
    before, after = map(float, re.findall(r"from its tokens: words ([\d.]+)", capsys.readouterr().err))
    assert before < after


@pytest.mark.parametrize("kind", ["edit", "open"])
def test_the_new_treebanks_conventions_win(kind, tmp_path_factory, tmp_path):
    # It lacks כלבו, which the base has with underscores.
    sentences = [each for each in gold_sentences(60, seed=5) if "כלבו" not in dict(each)]
    model = fine_tune(*base_of(kind, tmp_path_factory), tmp_path, conllu_of(without_underscores(sentences)))
    document = model.analyze("הכלב ראה כלבו ספרו בארון.", n_best=10)
    assert [each.form for each in document.tokens[3].words] == ["ספר", "של", "הוא"]
    assert not re.search(r"'form': '[^']*_", str(document.to_dict()))


def test_lattice_labels_are_mapped_to_the_new_conventions(tmp_path_factory, tmp_path):
    sentences = without_underscores(gold_sentences(40, seed=5))
    write_lattices(map(lattice_of, sentences), tmp_path / "new.conllul")
    options = ["--lattices", tmp_path / "new.conllul"]
    model = fine_tune(*base_of("open", tmp_path_factory), tmp_path, conllu_of(sentences), *options)
    documents = model.analyzer.disambiguate(list(map(lattice_of, sentences)))
    assert [each.form for document in documents for each in document.words] == [
        each.form for sentence in sentences for _, path in sentence for each in path
    ]


@pytest.mark.parametrize("decoder", ["edit", "attention"])
def test_before_any_step_the_adapted_model_answers_as_its_base(decoder, tmp_path_factory, tmp_path):
    base = AutoModel.from_pretrained(toy_cats(tmp_path_factory, decoder))
    shuffled = [each[::-1] for each in gold_sentences(30, seed=7)]
    documents = hf_mrl.read_conllu(save(tmp_path, "new.conllu", conllu_of(shuffled)))
    model = hf_mrl.prepare_cats(documents, hf_mrl.CatsDesign(base=base), augment=False).model
    assert model.config.labels != base.config.labels
    assert analysis(model) == analysis(base)


def test_a_new_column_is_learned_scored_and_credited(tmp_path_factory, tmp_path, capsys):
    conllu = re.sub(r"(?m)^(\d+\tכלב\t.*)\t_$", r"\1\tNER=S-ANIMAL", conllu_of(gold_sentences(80, seed=5)))
    base = toy_cats(tmp_path_factory)
    model = fine_tune("cats", base, tmp_path, conllu, "--labels", "NER", "--licence", "MIT", "--epochs", 24)
    assert [each.labels for each in model.analyze(TEXT).words[1:3]] == [{"NER": "S-ANIMAL"}, None]
    assert "ner 100.00" in capsys.readouterr().err.splitlines()[-1]
    card = ModelCard.load(tmp_path / "tuned" / "README.md")
    assert (card.data.license, model.analyzer.info.licence) == ("other", "CC-BY-NC-SA-4.0 AND MIT")
    assert f"Fine-tuned from `{model_info(base).stamp}`" in card.text


def test_a_teacher_is_fine_tuned_with_its_encoder(tmp_path_factory, tmp_path):
    corpus, encoder = toy_corpus(tmp_path_factory), toy_encoder(tmp_path / "encoder")
    options = ["--encoder", encoder, "--analyser", corpus / "lexicon.conllul", "--licence", "CC-BY-SA-4.0"]
    assert main(cats_command(corpus, tmp_path / "teacher", *options)) == 0
    model = fine_tune("cats", tmp_path / "teacher", tmp_path, conllu_of(gold_sentences(20)), "--epochs", 1)
    assert analysis(model) == analysis(AutoModel.from_pretrained(tmp_path / "teacher"))
    assert ModelCard.load(Path(model.name_or_path, "README.md")).data.license == "cc-by-sa-4.0"


@pytest.mark.parametrize(
    ("architecture", "options", "message"),
    [
        ("ptrnet", [], "this is a cats model"),
        ("cats", ["--config", "context_size=8"], "cannot set context_size"),
        ("cats", ["--encoder", "bert"], "takes no --encoder"),
    ],
)
def test_what_cannot_be_fine_tuned_is_refused_first(architecture, options, message, tmp_path_factory, capsys):
    files = ["--train", "unread.conllu", "--out", "unwritten", "--from", toy_cats(tmp_path_factory)]
    assert main(["train", architecture, *files, *options]) == 1
    assert message in capsys.readouterr().err
