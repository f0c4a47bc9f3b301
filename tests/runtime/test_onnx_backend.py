import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.toy_cats import toy_cats
from support.toy_hebrew import gold_sentences

import hf_mrl
from hf_mrl.runtime import onnx_backend

TEXTS = [" ".join(text for text, _ in sentence) for sentence in gold_sentences(30, seed=7)]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A model, and the cache that two processes filled by starting together."""
    model, cache = toy_cats(tmp_path_factory), tmp_path_factory.mktemp("cache")
    code = (
        "import sys, hf_mrl; print(hf_mrl.load(sys.argv[1])(sys.argv[2]).to_conllu());"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_MRL_CACHE", str(cache))
        with ThreadPoolExecutor(2) as pool:
            outputs = set(
                pool.map(subprocess.check_output, [[sys.executable, "-c", code, model, TEXTS[0]]] * 2)
            )
        assert len(outputs) == 1
        yield model, cache


@pytest.fixture
def exports(exported, monkeypatch):
    """The checkpoints exported from now on. Each gets a copy of the first export, which saves the time."""
    [first], calls = exported[1].iterdir(), []

    def export(checkpoint, folder):
        calls.append(checkpoint)
        shutil.copytree(first, folder, dirs_exist_ok=True)

    monkeypatch.setattr(onnx_backend, "_export", export)
    return calls


def test_int8_agrees_with_torch(exported):
    fast, exact = (hf_mrl.load(exported[0], backend=name)(TEXTS) for name in ("onnx", "torch"))
    pairs = [
        pair for both in zip(fast, exact, strict=True) for pair in zip(*(d.tokens for d in both), strict=True)
    ]
    assert all(ours.words == other.words for ours, other in pairs)
    assert max(abs(ours.score - other.score) for ours, other in pairs) < 0.1


def test_a_result_does_not_depend_on_its_batch_thread_or_process(exported):
    analyze = hf_mrl.load(exported[0])
    together = [document.sentences for document in analyze(TEXTS * 60)][-len(TEXTS) :]
    copy = pickle.loads(pickle.dumps(analyze))
    with ThreadPoolExecutor(4) as pool:
        assert [document.sentences for document in pool.map(copy, TEXTS)] == together


def test_the_cache_is_keyed_by_content(exported, exports, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_MRL_CACHE", str(shutil.copytree(exported[1], tmp_path / "cache")))
    moved = shutil.copytree(exported[0], tmp_path / "moved")
    hf_mrl.load(moved)
    assert not exports
    with (moved / "config.json").open("a") as file:
        file.write("\n")
    hf_mrl.load(moved)
    assert exports == [moved]


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "a flipped byte": lambda folder: flip_a_byte(folder / "character_encoder.onnx"),
    "a cut file": lambda folder: (folder / "tagger.onnx").write_bytes(b"half"),
    "a missing file": lambda folder: (folder / "tagger.onnx").unlink(),
    "no stages": lambda folder: (folder / "stages").write_text(""),
    "a stage fewer": lambda folder: (folder / "stages").write_text("encode"),
    "binary stages": lambda folder: (folder / "stages").write_bytes(b"\xff\0"),
    "a folder for a file": lambda folder: (
        (folder / "tagger.onnx").unlink(),
        (folder / "tagger.onnx").mkdir(),
    ),
    "a file for the folder": lambda folder: (shutil.rmtree(folder), folder.touch()),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_export_is_made_again(exported, exports, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("HF_MRL_CACHE", str(shutil.copytree(exported[1], tmp_path / "cache")))
    expected = hf_mrl.load(exported[0])(TEXTS)
    damage(next(tmp_path.glob("cache/*")))
    assert hf_mrl.load(exported[0])(TEXTS) == hf_mrl.load(exported[0])(TEXTS) == expected
    assert len(exports) == 1


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_pickle_needs_none_of_the_sender_s_files(exported, tmp_path, monkeypatch, backend):
    analyze = hf_mrl.load(shutil.copytree(exported[0], tmp_path / "model"), backend=backend)
    pickled = pickle.dumps(analyze)
    assert bytes(tmp_path) not in pickled and os.fsencode(hf_mrl.__path__[0]) not in pickled
    shutil.rmtree(tmp_path / "model")
    monkeypatch.setenv("HF_MRL_CACHE", str(tmp_path / "empty"))
    assert pickle.loads(pickled)(TEXTS) == analyze(TEXTS)


def test_telemetry_is_off_before_the_runtime_is_imported(exported, tmp_path):
    # The hook stops the import unless telemetry is off, so even a failing run sends nothing.
    code = """if True:
        import os, sys
        def check(event, arguments):
            if event == "import" and arguments[0].startswith("onnxruntime"):
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        sys.addaudithook(check)
        import hf_mrl
        assert hf_mrl.load(sys.argv[1])("a").words and "onnxruntime" in sys.modules
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    environment |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code, exported[0]], env=environment, check=True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]


def test_it_runs_where_no_cache_can_be_written(exported, exports, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HF_MRL_CACHE", str(tmp_path / "file" / "cache"))
    assert hf_mrl.load(exported[0])(TEXTS[0]).words[0].upos == "DET"
    assert len(exports) == 1
