import json
import os

import evaluate
import pytest
from support.lattice_samples import ROOT
from support.processes import run_python

from hf_mrl.evaluate_metric import AlignedMset

EXAMPLE = {"predictions": [[["b/IN", "bit/NOUN"]]], "references": [[["b/IN", "h/DET", "bit/NOUN"]]]}
EXPECTED = {"precision": 1.0, "recall": 2 / 3, "f1": 0.8}


@pytest.fixture
def metric(tmp_path):
    return AlignedMset(cache_dir=tmp_path)


def test_the_module_loads_from_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path)
    assert (
        evaluate.load(str(ROOT / "metrics/aligned_mset"), cache_dir=tmp_path).compute(**EXAMPLE) == EXPECTED
    )


def test_sentences_add_up_and_signatures_keep_their_types(metric):
    metric.add(prediction=[[("a", "X"), 1]], reference=[[("a", "X"), "1"]])
    metric.add(predictions=[[]], references=[["a"]])
    metric.add_batch(predictions=[[["a"]], []], references=[[["a"]], []])
    assert metric.compute() == {"precision": 2 / 3, "recall": 0.5, "f1": 4 / 7}


@pytest.mark.parametrize("second", [["ab"], [["a"], ["b"]], "ab"])
def test_a_wrong_shape_after_the_first_row_is_refused_too(metric, second):
    with pytest.raises(ValueError, match="sentences > tokens > signatures"):
        metric.compute(predictions=[[["a"]], second], references=[[["a"]], [["a", "b"]]])


def test_the_bare_name_works_offline_from_any_folder_only_once_registered(tmp_path):
    script = f"""
import json, os, hf_mrl.scoring
assert not os.path.exists(os.environ["HF_HOME"])
import evaluate, hf_mrl.evaluate_metric
from hf_mrl.cli import main
try:
    evaluate.load("aligned_mset")
except FileNotFoundError:
    main(["register-metrics"])
    print(json.dumps(evaluate.load("aligned_mset").compute(**{EXAMPLE})))
"""
    home = {"HF_HOME": str(tmp_path / "home"), "HF_MODULES_CACHE": str(tmp_path / "home/modules")}
    offline = {"HF_EVALUATE_OFFLINE": "1", "HF_HUB_OFFLINE": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    done = run_python("-c", script, cwd=tmp_path, env=os.environ | home | offline)
    assert json.loads(done.stdout) == EXPECTED
