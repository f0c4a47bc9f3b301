import sys
from runpy import run_path

import datasets
import pytest
from huggingface_hub import DatasetCard, constants
from support.conllu_samples import RICH
from support.hub import TOKEN, Repository, environment, stand_in_hub
from support.lattice_samples import HEBLEX, NEMO_TOKENS, NEMO_WORDS, ROOT, SPMRL_GOLD, SPMRL_TOKENS, save
from support.processes import run_python

import hf_mrl
from hf_mrl.integrations.dataset_repository import push_repository

pytestmark = pytest.mark.filterwarnings("ignore:.*To supply one")

FILES = {
    "he_htb-ud-dev.conllu": RICH,
    "he_htb-ud-dev.heblex.conllul": HEBLEX,
    "dev_hebtb-gold.lattices": SPMRL_GOLD,
    "dev_hebtb.tokens": SPMRL_TOKENS,
    "morph_gold_dev.bmes": NEMO_WORDS,
    "token-multi_gold_dev.bmes": NEMO_TOKENS,
}


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    for name, text in FILES.items():
        save(tmp_path / "data", name, text)

    def run(corpus, *arguments):
        folders = ["--data-dir", str(tmp_path / "data"), "--out", str(tmp_path / "repo")]
        monkeypatch.setattr(sys, "argv", [corpus, *arguments, *folders])
        run_path(str(ROOT / f"dataset_scripts/{corpus}.py"), run_name="__main__")
        return str(tmp_path / "repo")

    return run


@pytest.mark.parametrize(
    ("corpus", "config"), [("ud", "he_htb"), ("conllul", "he_htb"), ("spmrl", "gold"), ("nemo", "ud")]
)
def test_plain_load_dataset_opens_what_a_script_builds(build, tmp_path, corpus, config):
    folder = build(corpus, config)
    expected = getattr(hf_mrl, f"load_{corpus}")(config, data_dir=tmp_path / "data", split="validation")
    opened = datasets.load_dataset(folder)["validation"]
    assert (list(opened), opened.features) == (list(expected), expected.features)
    assert list(datasets.load_dataset(folder, config, streaming=True)["validation"]) == list(expected)


def test_a_rebuilt_repository_is_not_answered_from_the_cache(build, tmp_path):
    for token in ("אותו", "אתו"):
        save(tmp_path / "data", "dev_hebtb.tokens", SPMRL_TOKENS.replace("אותו", token))
        assert datasets.load_dataset(build("spmrl"))["validation"][1]["text"] == token
    assert len(list((tmp_path / "repo").rglob("*.parquet"))) == 1


def test_configurations_add_up_in_one_card(build):
    build("spmrl", "gold")
    folder = build("spmrl", "tokens")
    assert datasets.get_dataset_config_names(folder) == ["gold", "tokens"]
    assert "| `gold` | validation 2 |" in DatasetCard.load(f"{folder}/README.md").text


def test_another_readme_is_not_overwritten(build, tmp_path):
    readme = save(tmp_path / "repo", "README.md", "My notes\n")
    with pytest.raises(SystemExit, match="not the card of this corpus"):
        build("nemo")
    assert readme.read_text() == "My notes\n"


def test_a_push_makes_a_private_repository_of_the_built_files(build, tmp_path):
    save(tmp_path / "repo", "notes.txt", "not for the Hub")
    options = ["--data-dir", "data", "--out", "repo", "--push", "org/nemo"]
    with stand_in_hub() as hub:
        run_python(
            ROOT / "dataset_scripts/nemo.py", *options, cwd=tmp_path, env=environment(hub, tmp_path / "home")
        )
    repository = hub.repositories["dataset", "org/nemo"]
    assert repository.private
    built = [tmp_path / "repo/README.md", *(tmp_path / "repo/ud").iterdir()]
    assert {tmp_path / "repo" / name: data for name, data in repository.files.items()} == {
        path: path.read_bytes() for path in built
    }


def test_an_existing_public_repository_takes_a_push_only_when_asked(build, tmp_path, monkeypatch):
    folder = build("nemo")
    with stand_in_hub() as hub:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        repository = hub.repositories["dataset", "org/nemo"] = Repository(private=False)
        with pytest.raises(hf_mrl.HfMrlError, match="org/nemo is public, so nothing was uploaded"):
            push_repository(folder, "org/nemo")
        assert not repository.files
