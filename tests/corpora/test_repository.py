import json
import os
import subprocess
import sys
from base64 import b64decode
from http.server import BaseHTTPRequestHandler
from runpy import run_path

import datasets
import pytest
from huggingface_hub import DatasetCard
from support.conllu_samples import RICH
from support.lattice_samples import HEBLEX, NEMO_TOKENS, NEMO_WORDS, ROOT, SPMRL_GOLD, SPMRL_TOKENS, save
from support.loopback import serving

import hf_mrl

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


class Hub(BaseHTTPRequestHandler):
    """Accepts an upload, and keeps each request's JSON lines."""

    def do_POST(self):
        lines = list(map(json.loads, self.rfile.read(int(self.headers["Content-Length"])).splitlines()))
        self.server.received[self.path] = lines
        url = f"{self.server.url}/datasets/org/nemo"
        files = [
            {**file, "uploadMode": "regular", "shouldIgnore": False} for file in lines[0].get("files", [])
        ]
        self.send_response(200)
        self.end_headers()
        reply = {"url": url, "files": files, "commitUrl": f"{url}/commit/1", "commitOid": "1"}
        self.wfile.write(json.dumps(reply).encode())


def test_a_push_makes_a_private_repository_of_the_built_files(build, tmp_path):
    save(tmp_path / "repo", "notes.txt", "not for the Hub")
    with serving(Hub) as hub:
        hub.received = {}
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": "dummy"}
        settings |= {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1", "no_proxy": "127.0.0.1"}
        arguments = [
            ROOT / "dataset_scripts/nemo.py",
            "--data-dir",
            "data",
            "--out",
            "repo",
            "--push",
            "org/nemo",
        ]
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=os.environ | settings, check=True)
    (created,) = hub.received["/api/repos/create"]
    assert created.get("private") or created["visibility"] == "private"
    files = [line["value"] for line in hub.received["/api/datasets/org/nemo/commit/main"][1:]]
    built = [tmp_path / "repo/README.md", *(tmp_path / "repo/ud").iterdir()]
    assert {tmp_path / "repo" / f["path"]: b64decode(f["content"]) for f in files} == {
        p: p.read_bytes() for p in built
    }
