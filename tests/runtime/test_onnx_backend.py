import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.parsed_hebrew import toy_parser
from support.toy_hebrew import gold_sentences

import hf_mrl
from hf_mrl.nn.ragged import grid
from hf_mrl.runtime import onnx_backend

TEXTS = [" ".join(text for text, _ in sentence) for sentence in gold_sentences(30, seed=7)]


@pytest.fixture
def model(tmp_path_factory):
    return Path(toy_parser(tmp_path_factory))


@pytest.fixture
def copied(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_MRL_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(model, tmp_path / "model")


@pytest.fixture
def exports(monkeypatch):
    """The checkpoints exported from now on, in this process, which saves the time."""
    from hf_mrl.runtime.export import export

    calls = []
    monkeypatch.setattr(onnx_backend, "_export", lambda folder: calls.append(folder) or export(folder))
    return calls


def test_int8_agrees_with_torch(model):
    fast, exact = (hf_mrl.load(model, backend=name)(TEXTS) for name in ("onnx", "torch"))
    pairs = [
        pair for both in zip(fast, exact, strict=True) for pair in zip(*(d.tokens for d in both), strict=True)
    ]
    assert all(ours.words == other.words for ours, other in pairs)
    assert max(abs(ours.score - other.score) for ours, other in pairs) < 0.1


def test_the_lstm_follows_torch_s_on_inputs_of_any_size_and_ignores_its_batch(model):
    fast, exact = (hf_mrl.load(model, backend=name).predictor.backend for name in ("onnx", "torch"))
    lengths = np.array([9, 1, 40])
    hidden = np.random.default_rng(0).normal(size=(50, 32)).astype(np.float32)
    hidden[3] *= 10
    ours, theirs = (each.run("parser", hidden=hidden, **grid(lengths))[0] for each in (fast, exact))
    assert np.abs(ours - theirs).mean() < 0.01 < np.abs(theirs).mean() / 10
    for rows in (slice(0, 9), slice(9, 10)):
        alone = fast.run("parser", hidden=hidden[rows], **grid(np.array([rows.stop - rows.start])))[0]
        assert np.array_equal(alone, ours[rows])


def test_a_result_does_not_depend_on_its_batch_thread_or_process(model):
    analyze = hf_mrl.load(model)
    together = [document.sentences for document in analyze(TEXTS * 60)][-len(TEXTS) :]
    copy = pickle.loads(pickle.dumps(analyze))
    with ThreadPoolExecutor(4) as pool:
        assert [document.sentences for document in pool.map(copy, TEXTS)] == together


def test_a_checkpoint_runs_from_its_own_graphs(copied, exports, tmp_path):
    assert hf_mrl.load(copied)(TEXTS[0]).words[0].upos == "DET"
    assert not exports and not (tmp_path / "cache").exists()


def test_one_without_graphs_is_exported_in_another_process_and_only_once(model, copied, monkeypatch):
    (copied / "graphs.zip").unlink()
    code = "import sys, hf_mrl; hf_mrl.load(sys.argv[1]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, copied], check=True)
    monkeypatch.delattr(onnx_backend, "_export")
    assert hf_mrl.load(copied)(TEXTS) == hf_mrl.load(model)(TEXTS)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [flip_a_byte, lambda path: path.write_bytes(b"half")])
def test_damaged_graphs_are_made_again(model, copied, exports, tmp_path, damage):
    damage(copied / "graphs.zip")
    assert hf_mrl.load(copied)(TEXTS) == hf_mrl.load(copied)(TEXTS) == hf_mrl.load(model)(TEXTS)
    damage(next(tmp_path.glob("cache/*")))
    assert hf_mrl.load(copied)(TEXTS) == hf_mrl.load(model)(TEXTS)
    assert exports == [copied] * 2


def test_graphs_of_another_configuration_are_not_used(copied, exports):
    config = copied / "config.json"
    config.write_text(config.read_text().replace("    4,", "    3,"))
    hf_mrl.load(copied)
    assert exports == [copied]


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_pickle_needs_none_of_the_sender_s_files(copied, tmp_path, backend):
    analyze = hf_mrl.load(copied, backend=backend)
    pickled = pickle.dumps(analyze)
    assert bytes(tmp_path) not in pickled and os.fsencode(hf_mrl.__path__[0]) not in pickled
    shutil.rmtree(copied)
    assert pickle.loads(pickled)(TEXTS) == analyze(TEXTS)


def test_telemetry_is_off_before_the_runtime_is_imported(model, tmp_path):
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
    subprocess.run([sys.executable, "-c", code, model], env=environment, check=True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]


def test_it_runs_where_no_cache_can_be_written(copied, exports, tmp_path):
    (copied / "graphs.zip").unlink()
    (tmp_path / "cache").touch()
    assert hf_mrl.load(copied)(TEXTS[0]).words[0].upos == "DET"
    assert len(exports) == 1
