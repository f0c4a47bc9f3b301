"""Training, pushing, resuming and loading, each in a process of its own against the stand-in Hub."""

import json
import signal

import pytest
from huggingface_hub import ModelCard
from support.hub import TOKEN, environment, stand_in_hub
from support.lattice_samples import ROOT, save
from support.processes import run_python
from support.toy_cats import cats_command
from support.toy_hebrew import SMALL, toy_corpus

from hf_mrl import checkpoints

TEXT = "הכלב ראה תיק ספרו."
FORMS = ["ה", "כלב", "ראה", "תיק", "ספר_", "_של_", "_הוא", "."]
MODEL_FILES = set(checkpoints.SHARED_FILES) - {checkpoints.TOKENIZER}
CLASSES = {"cats": "CatsForSegmentation", "ptrnet": "PtrNetForLatticeDisambiguation"}

# `hf-mrl`, killed without warning two steps after its second checkpoint has been pushed.
KILLED = """
import os, signal, sys
from hf_mrl.cli import main
from hf_mrl.training.trainer import MrlTrainer

step = MrlTrainer.training_step

def step_or_die(self, *args, **kwargs):
    for push in self._pushes:
        push.result()
    if self.state.global_step == 2 * self.state.save_steps + 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return step(self, *args, **kwargs)

MrlTrainer.training_step = step_or_die
main(sys.argv[1:])
"""
METRIC_ALONE = """
from hf_mrl.integrations.publishing import metric_upload
metric_upload("org").send(public=True)
"""


def command(architecture, corpus, out, *options):
    options = ["--evaluations", 4, "--name", "toy", *options]
    if architecture == "cats":
        return cats_command(corpus, out, *options)
    files = {"train": "train.conllu", "lattices": "train.conllul", "dev": "dev.conllu"}
    paths = [each for option, name in files.items() for each in (f"--{option}", corpus / name)]
    paths += ["--dev-lattices", corpus / "dev.conllul", "--out", out, "--config", *SMALL["open"].split()]
    return ["train", "ptrnet", *paths, "--epochs", 5, "--batch-size", 10, "--learning-rate", 0.01, *options]


@pytest.fixture(scope="module")
def hub():
    with stand_in_hub() as server:
        yield server


@pytest.fixture(scope="module", params=["cats", "ptrnet"])
def run(request, hub, tmp_path_factory):
    """The architecture, and the folder of a run that was pushed to org/ARCHITECTURE-hebrew."""
    out, corpus = tmp_path_factory.mktemp("pushed") / "model", toy_corpus(tmp_path_factory)
    save(out, "notes.txt", "not for the Hub")
    arguments = command(request.param, corpus, out, "--push", f"org/{request.param}-hebrew")
    # The runs that must give the same result have another hash seed.
    env = environment(hub, out.parent / "home", PYTHONHASHSEED="1")
    run_python("-m", "hf_mrl", *arguments, env=env, fresh=True)
    return request.param, out


def test_every_commit_is_a_whole_private_model_with_its_card(hub, run):
    architecture, out = run
    repository = hub.repositories["model", f"org/{architecture}-hebrew"]
    commits = list(repository.commits.values())[1:]
    assert repository.private
    assert len(commits) >= 3
    for files in commits:
        assert {name for name in files if "/" not in name} | {checkpoints.GRAPHS} == MODEL_FILES
        assert "last-checkpoint/optimizer.pt" in files
        assert not any(TOKEN.encode() in data for data in files.values())
        card = ModelCard(files["README.md"].decode())
        scores = json.loads(files[checkpoints.PROCESSOR])["about"]["dev"]
        assert {each.metric_name: each.metric_value for each in card.data.eval_results} == pytest.approx(
            scores, abs=0.006
        )
        assert f'from_pretrained("org/{architecture}-hebrew")' in card.text
    assert all(repository.files[name] == (out / name).read_bytes() for name in MODEL_FILES)


def test_a_new_process_uses_the_model_a_corpus_and_the_metric(hub, run, tmp_path, tmp_path_factory):
    architecture, _ = run
    save(tmp_path / "data", "he_htb-ud-dev.conllu", (toy_corpus(tmp_path_factory) / "dev.conllu").read_text())
    pushing = environment(hub, tmp_path / "pusher")
    if ("space", "org/aligned_mset") not in hub.repositories:
        corpus = ["he_htb", "--data-dir", "data", "--out", "repo", "--push", "org/ud"]
        run_python(ROOT / "dataset_scripts/ud.py", *corpus, env=pushing, cwd=tmp_path)
        run_python("-c", METRIC_ALONE, env=pushing)
    script = f"""
import json, hf_mrl, datasets, evaluate
from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline
datasets.config.USE_PARQUET_EXPORT = False
name, text = "org/{architecture}-hebrew", "{TEXT}"
model = AutoModel.from_pretrained(name)
corpus = datasets.load_dataset("org/ud", "he_htb")["validation"]
signatures = lambda rows: [[[w["form"] for w in t["words"]] for t in row["tokens"]] for row in rows]
analysed = [each["sentences"][0] for each in pipeline("morphological-analysis", model=name)(corpus)]
metric = evaluate.load("org/aligned_mset")
parts = [kind.from_pretrained(name).model_type for kind in (AutoConfig, AutoProcessor)]
earliest = AutoModel.from_pretrained(name, revision="{1:040x}")
print(json.dumps({{
    "kinds": [type(model).__name__, *parts],
    "forms": [word.form for word in model.analyze(text).words],
    "f1": metric.compute(predictions=signatures(analysed), references=signatures(corpus))["f1"],
    "earliest": earliest.analyzer.info.stamp != model.analyzer.info.stamp,
    "last": AutoModel.from_pretrained(name, subfolder="last-checkpoint").analyze(text).text,
}}))
"""
    found = json.loads(
        run_python("-c", script, env=environment(hub, tmp_path / "empty"), cwd=tmp_path).stdout
    )
    assert found.pop("f1") > 0.95
    kinds = [CLASSES[architecture], architecture, architecture]
    assert found == {"kinds": kinds, "forms": FORMS, "earliest": True, "last": TEXT}


@pytest.mark.parametrize("first", ["AutoModel", "AutoProcessor", "pipeline"])
def test_trust_remote_code_needs_no_import(hub, run, tmp_path, first):
    architecture, _ = run
    script = f"""
import sys
from functools import partial
from transformers import AutoModel, AutoProcessor, pipeline
loaders = {{
    "AutoModel": AutoModel.from_pretrained,
    "AutoProcessor": AutoProcessor.from_pretrained,
    "pipeline": partial(pipeline, "morphological-analysis"),
}}
assert "hf_mrl" not in sys.modules
loaded = loaders["{first}"]("org/{architecture}-hebrew", trust_remote_code=True)
loaded.save_pretrained("copy")
print(type(loaded).__module__)
"""
    done = run_python("-c", script, env=environment(hub, tmp_path / "home"), cwd=tmp_path)
    assert done.stdout.startswith("hf_mrl.")
    assert [path.name for path in tmp_path.glob("copy/*.py")] == [checkpoints.REMOTE_CODE]


def test_token_revision_cache_and_offline_mode(hub, run, tmp_path):
    architecture, out = run
    prelude = f"""
import hf_mrl, pytest
from transformers import AutoModel
name, options = "org/{architecture}-hebrew", {{"cache_dir": "cache"}}
load = lambda **more: hf_mrl.load(name, backend="torch", **options, **more).info.content_hash
"""
    online = f"""
with pytest.raises(hf_mrl.HfMrlError, match="cannot be fetched"):
    load()
options["token"] = "{TOKEN}"
with pytest.raises(hf_mrl.HfMrlError, match="Revision Not Found"):
    load(revision="nowhere")
assert load(revision="{1:040x}") != load() == load(local_files_only=True)
"""
    offline = f"""
print(load(), AutoModel.from_pretrained(name, **options).analyzer.info.content_hash)
with pytest.raises(hf_mrl.HfMrlError, match="cannot be fetched"):
    load(revision="{2:040x}")
"""
    anonymous = environment(hub, tmp_path / "home", HF_TOKEN="")
    run_python("-c", prelude + online, env=anonymous, cwd=tmp_path)
    assert not list(tmp_path.glob("home/**/*.safetensors"))
    assert not list(tmp_path.glob("cache/**/last-checkpoint"))
    hub.requests.clear()
    done = run_python("-c", prelude + offline, env=anonymous | {"HF_HUB_OFFLINE": "1"}, cwd=tmp_path)
    assert done.stdout.split() == [checkpoints.content_hash(out)] * 2
    assert hub.requests == []


def test_a_killed_run_resumes_to_the_same_result(hub, run, tmp_path, tmp_path_factory):
    architecture, whole = run
    corpus, push = toy_corpus(tmp_path_factory), ["--push", f"org/{architecture}-killed"]
    env = environment(hub, tmp_path / "home")
    run_python(
        "-c", KILLED, *command(architecture, corpus, tmp_path / "a", *push), env=env, status=-signal.SIGKILL
    )
    for folder, options in (("b", push), ("a", [])):
        hub.requests.clear()
        arguments = command(architecture, corpus, tmp_path / folder, "--resume", *options)
        assert "resuming from step" in run_python("-m", "hf_mrl", *arguments, env=env).stderr
        assert checkpoints.content_hash(tmp_path / folder) == checkpoints.content_hash(whole)
        assert bool(hub.requests) == bool(options)


def test_a_failed_push_keeps_the_model_and_can_be_repeated(hub, tmp_path, tmp_path_factory, monkeypatch):
    arguments = command("cats", toy_corpus(tmp_path_factory), tmp_path / "model", "--epochs", 1)
    arguments += ["--push", "refused", "--public"]
    env = environment(hub, tmp_path / "home")
    monkeypatch.setattr(hub, "refuses_commits", True)
    messages = run_python("-m", "hf_mrl", *arguments, env=env, status=1).stderr
    assert "Training goes on, but cannot push to user/refused" in messages
    assert f"the model is saved in {tmp_path / 'model'}" in messages.splitlines()[-1]
    kept = (tmp_path / "model" / checkpoints.WEIGHTS).read_bytes()
    hub.refuses_commits = False
    run_python("-m", "hf_mrl", *arguments, "--resume", env=env)
    repository = hub.repositories["model", "user/refused"]
    assert (repository.files[checkpoints.WEIGHTS], repository.private) == (kept, False)


def test_a_model_pushes_itself_with_its_vocabularies(hub, run, tmp_path):
    architecture, out = run
    script = f"""
import hf_mrl
from transformers import AutoModel
model = AutoModel.from_pretrained({str(out)!r})
model.push_to_hub("org/{architecture}-copy")
model.save_pretrained("saved", push_to_hub=True, repo_id="org/{architecture}-saved")
"""
    run_python("-c", script, env=environment(hub, tmp_path / "home"), cwd=tmp_path)
    for name in ("copy", "saved"):
        repository = hub.repositories["model", f"org/{architecture}-{name}"]
        assert (set(repository.files), repository.private) == (MODEL_FILES, True)
