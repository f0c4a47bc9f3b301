"""What a push sends, and where it refuses to go. One process makes every push, to save time."""

import json
import shutil

import pytest
from huggingface_hub import ModelCard
from support.hub import Repository, environment, stand_in_hub
from support.lattice_samples import save
from support.processes import run_python
from support.toy_cats import cats_command, toy_cats, toy_encoder
from support.toy_hebrew import toy_corpus

from hf_mrl import checkpoints

OWN_CARD = b"---\nlicense: cc-by-nc-sa-4.0\n---\nWritten on the Hub"
PUSHES = """
import json, sys, pytest, hf_mrl
from huggingface_hub import HfApi
from transformers import AutoModel, pipeline
from hf_mrl.cli import main

*commands, refused = json.loads(sys.argv[1])
assert [main(each) for each in commands] == [0] * len(commands)
assert main(refused) == 1

AutoModel.from_pretrained("teacher").push_to_hub("org/teacher-copy")
shipped = AutoModel.from_pretrained(hf_mrl.model_path("ptrnet-turkish"))
shipped.push_to_hub("org/shipped", tags=["mine"])
shipped.train().push_to_hub("org/trained-on")
model = AutoModel.from_pretrained("named")
pipe = pipeline("morphological-analysis", model=model)
pipe.push_to_hub("org/named")
model.push_to_hub("org/own-card")
model.push_to_hub("org/allowed", private=False)
for part in (model, pipe, model.config):
    with pytest.raises(hf_mrl.HfMrlError, match="org/public is public"):
        part.push_to_hub("org/public")
    with pytest.raises(hf_mrl.HfMrlError, match="org/public is public"):
        part.save_pretrained("saved", push_to_hub=True, repo_id="org/public")

card = b"---\\nlanguage: Hebrew\\n---\\n"
with pytest.raises(ValueError, match="ISO 639"):
    HfApi().upload_file(path_or_fileobj=card, path_in_repo="README.md", repo_id="org/named")
"""


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    """The Hub, the folder that the process ran in, and its messages."""
    home, corpus = tmp_path_factory.mktemp("secret-folder"), toy_corpus(tmp_path_factory)
    save(home / "mine", checkpoints.CARD, "My diary")
    save(home / "mine", checkpoints.TOKENIZER, '{"My diary": 1}')
    shutil.copytree(toy_cats(tmp_path_factory), home / "named")
    for name in (checkpoints.PROCESSOR, checkpoints.VOCABULARY):
        content = json.dumps(checkpoints.read_json(home / "named", name))
        for language in ('"he"', "null"):
            content = content.replace(f'"language": {language}', '"language": "Hebrew"')
        save(home / "named", name, content)
    teacher = ["--encoder", toy_encoder(home / "encoder"), "--analyser", corpus / "lexicon.conllul"]
    teacher += ["--name", "teacher"]
    runs = {
        "mine": ["--push", "org/mine"],
        "teacher": [*teacher, "--push", "org/teacher"],
        "resumed": [*teacher, "--push", "org/teacher", "--resume"],
        "refused": ["--push", "org/public"],
    }
    commands = [cats_command(corpus, home / out, "--epochs", 1, *options) for out, options in runs.items()]
    with stand_in_hub() as hub:
        for name in ("public", "allowed", "own-card"):
            hub.repositories["model", f"org/{name}"] = Repository(private=name == "own-card")
        hub.repositories["model", "org/own-card"].commit({checkpoints.CARD: OWN_CARD})
        done = run_python("-c", PUSHES, json.dumps(commands), env=environment(hub, home / "cache"), cwd=home)
    return hub, home, done.stderr


def files_of(pushed, name):
    return pushed[0].repositories["model", f"org/{name}"].files


def card_of(pushed, name):
    return ModelCard(files_of(pushed, name)[checkpoints.CARD].decode())


def test_no_commit_holds_a_local_path_or_a_file_of_the_users(pushed):
    hub, home, _ = pushed
    for repository in hub.repositories.values():
        for name, content in (each for files in repository.commits.values() for each in files.items()):
            assert home.parent.name.encode() not in content, name
            assert b"My diary" not in content, name
    assert 'from_pretrained("org/mine")' in card_of(pushed, "mine").text
    assert (home / "mine" / checkpoints.CARD).read_text() == "My diary"


def test_a_teacher_keeps_its_tokenizer_and_resumes_from_the_hub(pushed):
    _, home, messages = pushed
    for name in ("teacher", "teacher-copy"):
        assert checkpoints.TOKENIZER in files_of(pushed, name)
        assert json.loads(files_of(pushed, name)[checkpoints.VOCABULARY])["analysers"] == ["lexicon.conllul"]
    assert "resuming from step" in messages
    assert checkpoints.content_hash(home / "resumed") == checkpoints.content_hash(home / "teacher")


def test_a_public_repository_needs_consent(pushed):
    _, home, messages = pushed
    assert "org/public is public" in messages
    assert files_of(pushed, "public") == {}
    assert not list(home.glob("refused/*"))
    assert checkpoints.WEIGHTS in files_of(pushed, "allowed")


def test_a_shipped_model_goes_with_its_licence_and_credit(pushed):
    for name, split in (("shipped", "test"), ("trained-on", "dev")):
        card = card_of(pushed, name)
        assert (card.data.license, card.data.eval_results[0].dataset_split) == ("cc-by-nc-sa-4.0", split)
        assert "UD_Turkish-IMST" in card.text
        assert f'from_pretrained("org/{name}")' in card.text
    assert "mine" in card_of(pushed, "shipped").data.tags


def test_a_language_that_is_no_code_stays_out_of_the_header(pushed):
    card = card_of(pushed, "named")
    assert (card.data.language, card.data.license) == (None, "cc-by-nc-sa-4.0")
    assert "| Hebrew |" in card.text


def test_a_card_that_was_written_on_the_hub_is_kept(pushed):
    files = files_of(pushed, "own-card")
    assert (files[checkpoints.CARD], checkpoints.WEIGHTS in files) == (OWN_CARD, True)
