import json
import re
import runpy
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from support.hub import Repository, environment, stand_in_hub
from support.lattice_samples import ROOT, save
from support.processes import run_python
from support.toy_cats import toy_cats
from support.toy_hebrew import gold_sentences, toy_corpus
from transformers.dynamic_module_utils import get_imports

from hf_mrl import checkpoints
from hf_mrl.checkpoints import cards, locating
from hf_mrl.checkpoints.locating import model_info, model_path, shipped_models
from hf_mrl.cli import main


def test_no_card_is_stale():
    assert shipped_models()
    run_python(ROOT / "hub_cards/build.py", "--check")


def test_publishing_uploads_every_shipped_model_and_the_metric(tmp_path):
    with stand_in_hub() as hub:
        env = environment(hub, tmp_path)
        plan = run_python("-m", "hf_mrl", "publish", "--org", "acme", "--dry-run", env=env).stdout
        assert (hub.requests, len(plan.splitlines())) == ([], len(shipped_models()) + 1)
        run_python("-m", "hf_mrl", "publish", "--org", "acme", env=env)
    assert all(repository.private for repository in hub.repositories.values())
    assert {"aligned_mset.py", "index.html", "README.md"} <= set(
        hub.repositories["space", "acme/aligned_mset"].files
    )
    for name in shipped_models():
        files = hub.repositories["model", f"acme/{name}"].files
        assert files[checkpoints.WEIGHTS] == Path(model_path(name), checkpoints.WEIGHTS).read_bytes()
        assert checkpoints.REMOTE_CODE in files
        card = ModelCard(files[checkpoints.CARD].decode())
        assert f'from_pretrained("acme/{name}")' in card.text
        assert card.data.license
        assert card.data.eval_results


def test_publishing_uploads_nothing_if_one_repository_is_public(tmp_path):
    with stand_in_hub() as hub:
        hub.repositories["space", "acme/aligned_mset"] = Repository(private=False)
        done = run_python(
            "-m", "hf_mrl", "publish", "--org", "acme", env=environment(hub, tmp_path), status=1
        )
    assert "acme/aligned_mset is public" in done.stderr
    assert not any(repository.files for repository in hub.repositories.values())


def test_the_wheel_gives_the_address_of_every_models_licence():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert "NOTICE" in project["license-files"]
    paragraphs = (ROOT / "NOTICE").read_text(encoding="utf-8").split("\n\n")
    for name in shipped_models():
        licence = model_info(name).licence
        address = f"https://creativecommons.org/licenses/{licence[3:-4].lower()}/{licence[-3:]}/"
        [entry] = [each.splitlines() for each in paragraphs if name in each.splitlines()[0].split(", ")]
        assert address in entry[1]
        assert address in cards.shipped_card(name, "acme/model")
        assert licence in project["license"].split(" AND ")


def test_nothing_says_to_install_by_a_name_that_is_not_ours():
    folders = ("src", "docs", "examples", "hub_cards", "metrics", "benchmarks", "dataset_scripts")
    paths = [ROOT / "README.md", *(path for folder in folders for path in (ROOT / folder).rglob("*"))]
    # `name @ URL` asks no index.
    by_name = re.compile(r"(pip install \W?hf.mrl|hf.mrl\[)(?!\S* @ )|^hf.mrl$", re.MULTILINE)
    texts = [path for path in paths if path.suffix in (".py", ".md", ".jinja", ".txt", ".html", ".sh")]
    assert [path for path in texts if by_name.search(path.read_text(encoding="utf-8"))] == []


def test_transformers_does_not_say_so_either():
    for name in shipped_models():
        assert get_imports(Path(model_path(name), checkpoints.REMOTE_CODE)) == []


def test_scores_become_a_card_which_other_weights_make_stale(tmp_path_factory, tmp_path, monkeypatch, capsys):
    folder = Path(shutil.copytree(toy_cats(tmp_path_factory), tmp_path / "shipped/cats-hebrew"))
    settings = json.loads((folder / checkpoints.PROCESSOR).read_text(encoding="utf-8"))
    settings["about"]["name"] = "cats-hebrew"
    checkpoints.write_json(folder, checkpoints.PROCESSOR, settings)
    scoring = "benchmarks/score_models.py", "benchmarks/treebanks.toml"
    for name in ("hub_cards/build.py", "hub_cards/descriptions.toml", *scoring):
        save(tmp_path, name, (ROOT / name).read_text(encoding="utf-8"))
    monkeypatch.setattr(locating, "_SHIPPED", folder.parent)
    monkeypatch.setattr(cards, "ROOT", tmp_path)
    monkeypatch.setenv("HF_MRL_CACHE", str(tmp_path / "cache"))

    def script(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(tmp_path / name), run_name="__main__")

    text = save(tmp_path, "dev.txt", " ".join(text for each in gold_sentences(20, 1) for text, _ in each))
    gold = toy_corpus(tmp_path_factory) / "dev.conllu"
    script("benchmarks/score_models.py", "cats-hebrew", "--gold", gold, "--text", text, "--dataset", "Toy")
    with pytest.raises(SystemExit, match="is stale"):
        script("hub_cards/build.py", "--check")
    script("hub_cards/build.py")
    card = ModelCard.load(tmp_path / "hub_cards/cats-hebrew.md")
    assert (card.data.license, card.data.eval_results[2].metric_name) == ("cc-by-nc-sa-4.0", "Words")
    assert card.data.eval_results[2].metric_value > 95
    assert model_info("cats-hebrew").stamp in card.text

    checkpoints.write_json(folder, checkpoints.PROCESSOR, settings, indent=True)
    with pytest.raises(SystemExit, match="no results for today's cats-hebrew"):
        script("hub_cards/build.py", "--check")
    assert main(["publish", "--org", "acme", "--dry-run"]) == 1
    assert "describes other weights" in capsys.readouterr().err
