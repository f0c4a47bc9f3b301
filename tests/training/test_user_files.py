import shutil

import pytest
from support.toy_cats import cats_command, toy_cats, toy_trainer
from support.toy_hebrew import toy_corpus

import hf_mrl
from hf_mrl.cli import main

COMMANDS = [["cats"], ["ptrnet"], ["tagger"], ["paper-cats", "--system", "zeros"]]
FILES = ["vocabulary.json", "config.json", "processor_config.json", "model.safetensors"]
FILES += ["model-00001-of-00002.safetensors", "checkpoint-500/trainer_state.json", "checkpoint-old/notes"]


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('{"mine": 1}')
    return path


@pytest.mark.parametrize("option", ["--resume", "--overwrite"])
@pytest.mark.parametrize("name", FILES)
def test_no_command_starts_where_it_could_harm_a_users_file(name, option, tmp_path, capsys):
    mine = put(tmp_path / name)
    for command in COMMANDS:
        assert main(["train", *command, "--train", "unread", "--out", str(tmp_path), option]) == 1
        assert f"{name.split('/')[0]} is not part of an hf_mrl" in capsys.readouterr().err
    assert mine.read_text() == '{"mine": 1}'


def test_a_tokenizer_is_in_the_way_only_of_a_model_that_has_one(tmp_path_factory, tmp_path, capsys):
    shutil.copytree(toy_cats(tmp_path_factory), tmp_path, dirs_exist_ok=True)
    mine = put(tmp_path / "tokenizer.json")
    command = cats_command(toy_corpus(tmp_path_factory), tmp_path, "--overwrite", "--epochs", 0.1)
    assert main([*command, "--encoder", "unread"]) == 1
    assert "tokenizer.json is not part of an hf_mrl" in capsys.readouterr().err
    assert main(command) == 0
    assert mine.read_text() == '{"mine": 1}'


def test_a_trainer_neither_rotates_nor_saves_over_a_users_files(tmp_path_factory, tmp_path):
    trainer = toy_trainer(tmp_path_factory, tmp_path / "run", save_total_limit=1)
    mine = [put(tmp_path / "run/checkpoint-500/notes"), put(tmp_path / "other/vocabulary.json")]
    with pytest.raises(hf_mrl.HfMrlError, match="checkpoint-500 is not"):
        trainer.train()
    with pytest.raises(hf_mrl.HfMrlError, match=r"vocabulary\.json is not"):
        trainer.save_model(str(tmp_path / "other"))
    assert {each.read_text() for each in mine} == {'{"mine": 1}'}


@pytest.mark.parametrize("name", ["student/config.json", "labels/origin.txt", "labels/00000.conllu.gz"])
def test_distill_labels_nothing_where_a_users_file_is_in_the_way(name, tmp_path_factory, tmp_path, capsys):
    mine, corpus = put(tmp_path / name), toy_corpus(tmp_path_factory)
    options = ["--teacher", toy_cats(tmp_path_factory), "--text", mine, "--labelled-dir", tmp_path / "labels"]
    assert main(["distill", *cats_command(corpus, tmp_path / "student", *options)[2:]]) == 1
    assert f"{mine} is not part of an hf_mrl" in capsys.readouterr().err
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [mine]


def test_a_truncated_file_sends_a_run_back_to_a_whole_checkpoint(tmp_path_factory, tmp_path):
    trainer = toy_trainer(tmp_path_factory, tmp_path, max_steps=3)
    trainer.train()
    for step, name in ((3, "optimizer.pt"), (2, "scheduler.pt"), (1, "rng_state.pth")):
        assert trainer.last_checkpoint() == tmp_path / f"checkpoint-{step}"
        path = tmp_path / f"checkpoint-{step}" / name
        path.write_bytes(path.read_bytes()[:500])
        with pytest.raises(hf_mrl.HfMrlError, match=f"{name} is damaged"):
            trainer.train(str(path.parent))
    with pytest.raises(hf_mrl.HfMrlError, match=r"optimizer\.pt is damaged"):
        trainer.train(True)
