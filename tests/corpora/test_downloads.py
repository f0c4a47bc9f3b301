"""Downloads, from a server on the loopback interface that has GitHub's paths."""

import bz2
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler
from zipfile import ZipFile

import datasets
import pytest
from aiohttp import ClientTimeout
from fsspec.implementations.http import HTTPFileSystem
from support.conllu_samples import RICH
from support.lattice_samples import HEBLEX, NEMO_TOKENS, NEMO_WORDS, SPMRL_GOLD, SPMRL_TOKENS, save
from support.loopback import serving

from hf_mrl import HfMrlError, load_conllul, load_nemo, load_spmrl, load_ud
from hf_mrl.corpora.building import CorpusOptions


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        yield server


@pytest.fixture
def options(server, tmp_path):
    return {"mirror": server.url, "cache_dir": tmp_path / "cache"}


@pytest.fixture
def publish(tmp_path):
    return partial(save, tmp_path / "site")


def publish_treebank(publish, version):
    with ZipFile(publish(f"UniversalDependencies/UD_Hebrew-HTB/archive/r{version}.zip", ""), "w") as archive:
        for split in ("train", "dev", "test"):
            archive.writestr(
                f"UD_Hebrew-HTB-r{version}/he_htb-ud-{split}.conllu", f"# release = {version}\n{RICH}"
            )


def test_each_release_is_downloaded_at_its_tag(publish, options):
    for version in ("2.2", "2.5", "2.10"):
        publish_treebank(publish, version)
    assert load_ud("he_htb", **options)["validation"][0]["comments"][0] == "# release = 2.5"
    assert load_ud("UD_Hebrew-HTB", "2.2", **options)["test"][0]["comments"][0] == "# release = 2.2"
    streamed = load_ud("he_htb", version="2.10", streaming=True, **options)
    assert next(iter(streamed["train"]))["comments"][0] == "# release = 2.10"
    with pytest.raises(HfMrlError, match=r"UD 2\.3 has no treebank UD_Hebrew-HTB"):
        load_ud("he_htb", version="2.3", **options)


def test_without_the_server_the_cache_answers_or_the_error_says_what_to_do(publish, options, server):
    publish_treebank(publish, "2.5")
    expected = load_ud("he_htb", **options).num_rows
    server.shutdown()
    server.server_close()
    assert load_ud("he_htb", **options).num_rows == expected
    with pytest.raises(HfMrlError, match=r"cannot download http://127\.0\.0\.1.*data_dir="):
        load_ud("tr_imst", **options)


def test_spmrl_says_which_splits_the_publisher_lacks(publish, options):
    folder = "OnlpLab/HebrewResources/raw/6b2868b7129c43a33b385ec7d88b28338ae8f595/HebrewTreebank/hebtb"
    publish(f"{folder}/dev_hebtb.lattices", SPMRL_GOLD)
    publish(f"{folder}/dev_hebtb.tokens", SPMRL_TOKENS)
    with pytest.warns(UserWarning, match="no train or test split at its publisher.*train_hebtb.lattices"):
        assert load_spmrl("ambiguous", **options)["validation"][1]["text"] == "אותו"


def test_conllul_is_decompressed_and_checked_against_its_pin(publish, options):
    path = publish("conllul/UL_Hebrew-HTB/raw/HEAD/he_htb-ud-dev.heblex.conllul.bz2", "")
    path.write_bytes(bz2.compress(HEBLEX.encode()))
    with pytest.warns(UserWarning, match="is not the file that"):
        assert list(load_conllul("he_htb", split="dev", **options)["id"]) == ["h1", "h2"]


def test_nemo_at_another_revision(publish, options):
    publish("OnlpLab/NEMO-Corpus/raw/v9/data/ud/gold/morph_gold_test.bmes", NEMO_WORDS)
    publish("OnlpLab/NEMO-Corpus/raw/v9/data/ud/gold/token-multi_gold_test.bmes", NEMO_TOKENS)
    assert load_nemo(split="test", revision="v9", **options)[0]["tokens"][0]["text"] == "לתל"


@pytest.mark.parametrize(
    ("treebank", "name"),
    [
        ("kmr_kurmanji", "Northern_Kurdish-Kurmanji"),
        ("kmr_mg", "Northern_Kurdish-Kurmanji"),
        ("kmr_mg", "Kurmanji-MG"),
        ("gsw_divital", "Alemannic-DIVITAL"),
        ("gsw_uzh", "Alemannic-UZH"),
        ("gsw_uzh", "Swiss_German-UZH"),
    ],
)
def test_a_renamed_treebank_is_found_under_either_name(publish, options, treebank, name):
    with ZipFile(publish(f"UniversalDependencies/UD_{name}/archive/r2.17.zip", ""), "w") as archive:
        archive.writestr(f"UD_{name}-r2.17/{treebank}-ud-test.conllu", RICH)
        archive.writestr(f"UD_{name}-r2.17/._{treebank}-ud-test.conllu", "\0\5\26\7")
    assert len(list(load_ud(treebank, "2.17", split="test", streaming=True, **options))) == RICH.count("\n\n")


@pytest.mark.parametrize("pause", [0.1, 1.5])
def test_only_silence_ends_a_download(server, options, monkeypatch, pause):
    def trickle(self, source, target):
        with suppress(ConnectionError):
            for byte in source.read():
                time.sleep(pause)
                target.write(bytes([byte]))

    save(options["cache_dir"].with_name("site"), "org/corpus/raw/v1/a.txt", "slow")
    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", trickle)
    monkeypatch.setattr("aiohttp.client.DEFAULT_TIMEOUT", ClientTimeout(total=0.2))
    monkeypatch.setattr("hf_mrl.corpora.building._SILENCE_SECONDS", 1)
    HTTPFileSystem.clear_instance_cache()  # An earlier session would keep the real default.
    fetch = partial(CorpusOptions(**options).fetch_file, "org/corpus", "v1", "a.txt")
    if pause < 1:
        assert fetch().read_text() == "slow"
    else:
        with pytest.raises(HfMrlError, match=r"cannot download .*\(the server was silent for 1 seconds\)"):
            fetch()
