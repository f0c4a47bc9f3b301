"""What only a real process shows: pipes, signals and the locale."""

import json
import os
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from hf_mrl.cli import main

FAKE_COMMAND = Path(__file__).parents[1] / "support" / "fake_command.py"
PATIENCE = 60


@contextmanager
def started(*arguments, **environment):
    command = [sys.executable, FAKE_COMMAND, "analyze", "--model", "any", *arguments]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | environment, bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, expected):
    received = b""
    while expected.encode() not in received:
        assert select.select([process.stdout], [], [], PATIENCE)[0], "no result while the input was open"
        data = process.stdout.read(1 << 16)
        assert data, "the command ended early"
        received += data


@pytest.mark.parametrize(
    ("input_format", "template"),
    [
        ("text", "{}\n\n"),
        ("lines", "{}\n"),
        ("sentences", "{}\n"),
        ("jsonl", '{{"text": "{}"}}\n'),
        ("conllu", "1\t{}\t_\t_\t_\t_\t_\t_\t_\t_\n\n"),
    ],
)
def test_results_come_out_while_input_is_still_open(input_format, template):
    with started("--input", input_format, "--threads", "2") as process:
        for word in ("ראשון", "שני"):
            process.stdin.write(template.format(word).encode())
            read_until(process, f"1\t{word}\t")
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "long.txt").write_text("עוד משפט אחד. " * 20_000, encoding="utf-8")
    with started(tmp_path / "long.txt") as process:
        read_until(process, "newdoc")
        process.stdout.close()
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 0)


def test_a_terminated_run_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with started("--output-file", tmp_path / "out") as process:
        # More than a pipe holds, so the command is reading, and has begun its file, once this returns.
        process.stdin.write(b"word " * 40_000)
        process.terminate()
        assert (process.wait(PATIENCE), process.stderr.read()) == (143, b"")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_text_is_utf8_whatever_the_locale():
    with started("--output", "jsonl", LC_ALL="C", PYTHONUTF8="0", PYTHONIOENCODING="ascii") as process:
        out, _ = process.communicate("שלום".encode(), PATIENCE)
    assert json.loads(out)["text"] == "שלום" and "שלום".encode() in out


def test_models_lists_what_output_records(capsys):
    assert main(["models", "--json"]) == main(["models", "cats-hebrew"]) == 0
    *records, header, row = capsys.readouterr().out.splitlines()
    (info,) = [info for info in map(json.loads, records) if info["name"] == "cats-hebrew"]
    assert header.split() == list(info) and (info["commercial"], info["short_name"]) == (False, None)
    assert row.split()[:4] == ["cats-hebrew", info["version"], info["content_hash"][:12], "he"]


def test_an_unknown_model_lists_the_known_ones(capsys):
    assert main(["analyze", "--model", "cats-klingon"]) == 1
    assert "cats-hebrew" in capsys.readouterr().err


def in_shell(line, folder):
    script = f'"$0" "$1" {line}'
    command = ["sh", "-c", script, sys.executable, FAKE_COMMAND]
    return subprocess.run(
        command, cwd=folder, input="a+b\n", capture_output=True, text=True, timeout=PATIENCE
    )


@pytest.mark.parametrize("ending", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/5 5>> log"])
def test_a_named_descriptor_is_appended_to(tmp_path, ending):
    (tmp_path / "log").write_text("old\n")
    assert in_shell(f"desegment --output-file {ending}", tmp_path).returncode == 0
    assert (tmp_path / "log").read_text() == "old\nab\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyze --model any <&-", "hf-mrl: <stdin>: standard input is closed"),
        ("analyze --model any >&-", "hf-mrl: standard output is closed"),
        ("desegment --output-file /dev/stdout >&-", "hf-mrl: standard output is closed"),
        ("models >&-", "hf-mrl: standard output is closed"),
        ("desegment absent 2>&-", ""),
    ],
)
def test_a_closed_stream_that_is_needed_is_an_error(tmp_path, line, message):
    done = in_shell(line, tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", bool(message))
    assert done.stderr.startswith(message)


def test_closed_streams_that_are_not_needed_do_no_harm(tmp_path):
    (tmp_path / "a.txt").write_text("word\n")
    line = "analyze --model any a.txt --output segments --output-file out <&- >&- 2>&-"
    assert (in_shell(line, tmp_path).returncode, (tmp_path / "out").read_text()) == (0, "word\n")


def test_a_first_line_shorter_than_a_byte_order_mark_is_answered():
    with started("--input", "lines") as process:
        process.stdin.write(b"a\n")
        read_until(process, "1\ta\t")
