import shutil

import pytest
import torch
from support.lattice_samples import save
from support.toy_cats import cats_command, toy_cats, toy_encoder
from support.toy_hebrew import conllu_of, gold_sentences, toy_corpus
from transformers import AutoConfig, AutoModel, TrainingArguments

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.training.trainer import to_tensors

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


def test_a_cache_gives_the_same_loss_and_spares_the_encoder(tmp_path_factory, tmp_path, monkeypatch):
    config = {"freeze_encoder": True, "encoder_layers": 2}
    design = hf_mrl.CatsDesign(encoder=str(toy_encoder(tmp_path / "encoder", layers=3)), config=config)
    model, examples, _ = hf_mrl.prepare_cats(
        hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / "train.conllu"), design
    )
    assert len(model.pretrained.transformer.encoder.layer) == 2

    def loss(cache):
        arguments = TrainingArguments(tmp_path / "out", use_cpu=True)
        trainer = hf_mrl.CatsTrainer(
            model, arguments, train_dataset=examples, processing_class=model.processor, cache=cache
        )
        return model.eval()(**to_tensors(trainer.data_collator(examples[:9]))).loss.item()

    plain = loss(None)
    assert loss(tmp_path / "vectors") == pytest.approx(plain, abs=1e-3)
    monkeypatch.setattr(model.pretrained, "average", None)
    assert loss(tmp_path / "vectors") == pytest.approx(plain, abs=1e-3)


def test_a_teacher_trains_from_its_cache(tmp_path_factory, tmp_path):
    options = [
        "--encoder",
        toy_encoder(tmp_path / "encoder"),
        "--freeze-encoder",
        "--cache",
        tmp_path / "kept",
    ]
    assert main(cats_command(toy_corpus(tmp_path_factory), tmp_path / "teacher", *options)) == 0
    assert (tmp_path / "kept").exists()
    assert [word.form for word in hf_mrl.load(tmp_path / "teacher")("הכלב").words] == ["ה", "כלב"]


@pytest.mark.parametrize(("most", "grows"), [(0, False), (1000, True)])
def test_most_strings_bounds_what_a_student_adds_to_its_base(most, grows, tmp_path_factory, tmp_path):
    base, corpus = toy_cats(tmp_path_factory), toy_corpus(tmp_path_factory)
    raw = save(tmp_path, "raw", "\n".join(NEW))
    files = [
        "--train",
        corpus / "train.conllu",
        "--dev",
        corpus / "dev.conllu",
        "--out",
        tmp_path / "student",
    ]
    options = ["--teacher", base, "--text", raw, "--from", base, "--most-strings", most, "--no-augment"]
    assert main(["distill", *map(str, [*files, *options, "--epochs", 1, "--evaluations", 1])]) == 0
    before, after = (AutoConfig.from_pretrained(each).num_strings for each in (base, tmp_path / "student"))
    assert (after > before) == grows


def test_only_a_frozen_encoder_is_cached(tmp_path_factory, tmp_path, capsys):
    options = ["--encoder", toy_encoder(tmp_path / "encoder"), "--cache", tmp_path / "vectors"]
    assert main(cats_command(toy_corpus(tmp_path_factory), tmp_path / "teacher", *options)) == 1
    assert "only a frozen encoder's vectors can be cached" in capsys.readouterr().err
