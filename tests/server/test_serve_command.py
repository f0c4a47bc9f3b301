"""`hf-mrl serve`: where it may listen, what it calls its models, and how it stops."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import nullcontext
from http.client import HTTPResponse

import pytest
from support.fake_analyzer import fake_analyzer
from support.served import PATIENCE, client_of, connect, wait_for

from hf_mrl.cli import main
from hf_mrl.server.gate import Limits


@pytest.fixture
def started(monkeypatch):
    """What the command would have served. Nothing listens."""
    found = {}
    monkeypatch.setattr("hf_mrl.server.workers.started_workers", lambda _, count: nullcontext(count))
    monkeypatch.delenv("HF_MRL_TOKEN", raising=False)
    monkeypatch.setattr("hf_mrl.inference.loading.load", lambda *_, **__: fake_analyzer())
    monkeypatch.setattr(
        "hf_mrl.server.app.create_app", lambda models, **rest: found.update(rest, models=models)
    )
    monkeypatch.setattr("hf_mrl.server.listening.serve", lambda _, host, port: found.update(at=(host, port)))
    return found


def test_the_defaults(started):
    assert main(["serve", "--model", "a"]) == 0
    assert (started["at"], started["token"], started["limits"]) == (("127.0.0.1", 8000), None, Limits())


@pytest.mark.parametrize("host", ["localhost", "::1", "127.0.0.2"])
def test_loopback_needs_no_token(started, host):
    assert main(["serve", "--model", "a", "--host", host, "--max-queue", "3"]) == 0
    assert started["limits"] == Limits(queue=3)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.example"])
def test_any_other_address_needs_a_token_or_the_flag(started, monkeypatch, capsys, host):
    command = ["serve", "--model", "a", "--host", host]
    monkeypatch.setenv("HF_MRL_TOKEN", " ")
    assert main(command) == 1 and not started and "--no-token" in capsys.readouterr().err
    assert main([*command, "--no-token"]) == 0 and started["token"] is None
    monkeypatch.setenv("HF_MRL_TOKEN", "secret\n")
    assert main(command) == 0 and started["token"] == "secret"
    assert main([*command, "--no-token"]) == 1


@pytest.mark.parametrize(
    ("options", "count"),
    [("--threads 1", 0), ("--threads 2", 2), ("--threads 64", 4), ("--device cuda", 0), ("--workers 9", 9)],
)
def test_the_number_of_workers(started, options, count):
    assert main(["serve", "--model", "a", *options.split()]) == 0 and started["workers"] == count


def test_a_model_goes_by_its_last_part(started, capsys):
    assert main(["serve", "--model", "he", "ORG/mine", "--model", "/models/legal/"]) == 0
    assert list(started["models"].analyzers) == ["he", "mine", "legal"]
    assert main(["serve", "--model", "old/mine", "new/mine"]) == 1
    assert "would both be called mine" in capsys.readouterr().err


def test_a_port_in_use_is_a_clear_error(monkeypatch, capsys):
    monkeypatch.setattr("hf_mrl.inference.loading.load", lambda *_, **__: fake_analyzer())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--model", "a", "--workers", "0", "--port", str(taken.getsockname()[1])]) == 1
    assert capsys.readouterr().err.startswith("hf-mrl: cannot listen on 127.0.0.1, port ")


def test_without_the_extra_it_names_the_command_to_run(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "hf_mrl.server.app")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert main(["serve", "--model", "a"]) == 1
    assert re.match(r"hf-mrl: serve needs fastapi: run pip install .*\[server\]", capsys.readouterr().err)


def refuses(client):
    try:
        connect(client).close()
    except ConnectionError:
        return True


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_it_runs_without_torch_logs_no_text_and_finishes_on_sigterm(monkeypatch):
    monkeypatch.delenv("HF_MRL_TOKEN", raising=False)
    code = "import sys, hf_mrl.cli; status = hf_mrl.cli.main(); print(*sys.modules); sys.exit(status)"
    command = [sys.executable, "-c", code, "serve", "--model", "cats-hebrew", "--port", "0", "--workers", "1"]
    body = json.dumps({"texts": ["הילדים שיחקו בחצר."] * 300, "output": "terms"}).encode()
    head = f"POST /analyze HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0
    ) as server:
        try:
            with client_of(server.stderr.readline().split()[-1]) as client, connect(client) as accepted:
                assert "private" in client.get("/process?tokenizer&data=private").json()["result"]
                accepted.sendall(head.encode())
                assert b" 100 " in accepted.recv(100)
                os.killpg(server.pid, signal.SIGTERM)
                wait_for(lambda: refuses(client))
                accepted.sendall(body)
                response = HTTPResponse(accepted)
                response.begin()
                assert json.load(response)["documents"] == [["ילד", "שיחק", "חצר"]] * 300
            modules, log = server.communicate(timeout=PATIENCE)
        finally:
            server.kill()
    assert (server.returncode, log) == (0, "")
    assert "fastapi" in modules.split() and {"torch", "transformers"}.isdisjoint(modules.split())
