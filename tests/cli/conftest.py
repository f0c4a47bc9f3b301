import io
import json
import re
import sys

import pytest
from support.fake_analyzer import fake_analyzer

import hf_mrl
import hf_mrl.inference.loading
from hf_mrl.cli import main


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run a command in this process, and give its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return main(list(arguments)), *capsys.readouterr()

    return run


@pytest.fixture
def analyze(command, monkeypatch):
    def run(*arguments, stdin="", analyzer=None):
        monkeypatch.setattr(hf_mrl.inference.loading, "load", lambda *_, **__: analyzer or fake_analyzer())
        return command("analyze", "--model", "any", *arguments, stdin=stdin)

    return run


@pytest.fixture
def documents(analyze):
    def run(*arguments, **options):
        status, out, err = analyze("--output", "jsonl", *arguments, **options)
        assert status == 0 and re.fullmatch(r"(hf-mrl: the input is mostly in .* script, .*\n)?", err)
        return [hf_mrl.Document.from_dict(json.loads(line)) for line in out.splitlines()]

    return run
