import shutil

import pytest
import torch
from support.lattice_samples import save
from support.toy_cats import cats_command, toy_cats, toy_encoder
from support.toy_hebrew import conllu_of, gold_sentences, toy_corpus
from transformers import AutoModel

import hf_mrl
from hf_mrl.cli import main

NEW = ["הכלב ראה חתול.", "מחר ירד גשם בצפון.", "השכנה קנתה לחם."]


def distill(tmp_path_factory, tmp_path, lines, *options):
    training = cats_command(toy_corpus(tmp_path_factory), tmp_path / "student", "--epochs", 1)[2:]
    labelling = ["--teacher", toy_cats(tmp_path_factory), "--text", save(tmp_path, "raw", "\n".join(lines))]
    return main(["distill", *training, *map(str, [*labelling, *options])])


def labelled(tmp_path):
    documents = [
        each for path in sorted(tmp_path.glob("*-labelled/*.gz")) for each in hf_mrl.read_conllu(path)
    ]
    return [" ".join(t.text for t in each.tokens) for document in documents for each in document.sentences]


def test_a_student_learns_the_raw_text_without_dev_and_test(tmp_path_factory, tmp_path):
    [dev] = hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / "dev.conllu")
    test = save(tmp_path, "held.conllu", conllu_of(gold_sentences(1, seed=77)))
    held_out = [dev.text[: dev.sentences[0].end], hf_mrl.read_conllu(test)[0].text.strip()]
    assert distill(tmp_path_factory, tmp_path, [*held_out, *NEW], "--test", test) == 0
    assert labelled(tmp_path) == [line.replace(".", " .") for line in NEW]
    processor = AutoModel.from_pretrained(tmp_path / "student").processor
    assert "בצפון" in processor.characters.strings


def test_a_sentence_without_a_new_word_is_not_labelled(tmp_path_factory, tmp_path):
    assert distill(tmp_path_factory, tmp_path, NEW * 5, "--novelty", 2, "--label-only") == 0
    assert len(labelled(tmp_path)) == 2 * len(NEW)
    assert not (tmp_path / "student").exists()


def test_a_stopped_run_labels_only_the_missing_shards(tmp_path_factory, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("hf_mrl.training.labelling.SHARD_TOKENS", 1)
    assert distill(tmp_path_factory, tmp_path, NEW, "--label-only") == 0
    whole, (first, _, last) = labelled(tmp_path), sorted(tmp_path.glob("*-labelled/*.gz"))
    written = first.stat().st_mtime_ns
    last.unlink()
    assert distill(tmp_path_factory, tmp_path, NEW, "--label-only") == 0
    assert (labelled(tmp_path), first.stat().st_mtime_ns) == (whole, written)
    assert distill(tmp_path_factory, tmp_path, NEW[:1], "--label-only") == 1
    assert "holds labels from other teachers or text" in capsys.readouterr().err


@pytest.mark.parametrize("frozen", [True, False])
def test_a_teacher_reloads_without_its_base(frozen, tmp_path_factory, tmp_path):
    encoder = toy_encoder(tmp_path / "encoder")
    before = AutoModel.from_pretrained(encoder).embeddings.word_embeddings.weight
    options = [f"freeze_encoder={str(frozen).lower()}", "--encoder", encoder, "--encoder-learning-rate", 0.01]
    assert main(cats_command(toy_corpus(tmp_path_factory), tmp_path / "teacher", *options)) == 0
    shutil.rmtree(encoder)
    teacher = AutoModel.from_pretrained(tmp_path / "teacher")
    after = teacher.pretrained.transformer.embeddings.word_embeddings.weight
    assert torch.allclose(before, after.float(), atol=1e-3) == frozen
    assert [word.form for word in teacher.analyze("הכלב").words] == ["ה", "כלב"]
