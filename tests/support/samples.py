"""What runs in the process that a page's samples share. It imports nothing that reads the Hub's settings."""

import io
import sys
from contextlib import redirect_stdout
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryFile


def run_block(code):
    """Run Python code as a script of its own, and give what each line's `print` wrote."""
    printed = {}

    def record(*values, **options):
        print(*values, **options, file=printed.setdefault(sys._getframe(1).f_lineno, io.StringIO()))

    Path("sample.py").write_text(code, encoding="utf-8")
    run_path("sample.py", {"print": record}, "__main__")
    return {line: output.getvalue().strip() for line, output in printed.items()}


def run_command(arguments, text):
    """The exit status of `hf-mrl`, with `text` on its standard input."""
    from hf_mrl import cli

    with TemporaryFile("w+", encoding="utf-8") as sys.stdin, TemporaryFile("w") as output:
        sys.stdin.write(text)
        sys.stdin.seek(0)
        with redirect_stdout(output):
            return cli.main(arguments)
