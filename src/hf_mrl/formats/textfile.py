"""The one way in which text files are read and written. The path "-" is standard input or output."""

import io
import lzma
import os
import select
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from hf_mrl.errors import FileError
from hf_mrl.formats.decoding import MARK_BYTES, Decoder, check_encoding

PathLike = str | os.PathLike[str]

_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_CHUNK_BYTES = 1 << 16
_PAUSE_SECONDS = 0.02


def display_name(path: PathLike) -> str:
    """The path as messages spell it."""
    return "<stdin>" if path == "-" else str(path)


def uncompressed_name(path: str) -> str:
    suffix = Path(path).suffix
    return path.removesuffix(suffix) if suffix.lower() in _COMPRESSORS else path


def read_text(path: PathLike, *, encoding: str = "utf-8") -> str:
    """The whole file, without a byte-order mark and with every line ending as a line feed."""
    return "".join(read_chunks(path, encoding=encoding))


def read_lines(path: PathLike, *, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line with its number, counted from 1, and without its ending."""
    return filter(None, split_lines(read_chunks(path, encoding=encoding)))


def split_lines(chunks: Iterable[str]) -> Iterator[tuple[int, str] | None]:
    """Numbered lines, and None wherever `read_chunks` reports a pause."""
    number = 1
    unfinished: list[str] = []
    for chunk in chunks:
        if not chunk:
            yield None
            continue
        *lines, rest = chunk.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield from enumerate(lines, number)
            number += len(lines)
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield number, last


def read_chunks(path: PathLike, *, encoding: str = "utf-8", keep_newlines: bool = False) -> Iterator[str]:
    """The text as it arrives. An empty chunk reports a pause: the next one has to be waited for."""
    check_encoding(encoding)
    decoder = None
    try:
        with _open_bytes(path) as file:
            is_pipe = not file.seekable()
            while True:
                if is_pipe and not _has_data(file):
                    yield ""
                data = file.read1(_CHUNK_BYTES)
                if decoder is None:
                    # A pipe may deliver half a mark, but a short first line must not be kept waiting.
                    if 0 < len(data) < MARK_BYTES and b"\n" not in data:
                        data += file.readline(MARK_BYTES)
                    decoder = Decoder(display_name(path), data, encoding, keep_newlines=keep_newlines)
                if text := decoder.decode(data):
                    yield text
                if not data:
                    return
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise FileError(display_name(path), None, _cause(error)) from None


@contextmanager
def write_atomically(path: PathLike) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` only once the block has ended without an error."""
    if path == "-":
        yield sys.stdout
        sys.stdout.flush()
        return
    # A descriptor, a device or a pipe is written in place, and a link keeps pointing at its file.
    descriptor = named_descriptor(path)
    in_place = descriptor is not None or (Path(path).exists() and not Path(path).is_file())
    target = Path(path if in_place else os.path.realpath(path))
    draft = target if in_place else target.with_name(f".hf-mrl-{os.urandom(6).hex()}.tmp")
    try:
        # Opening /dev/stdout by its name would empty a file that the shell appends to.
        opener, place = (_opener(path), draft) if descriptor is None else (open, os.dup(descriptor))
        with opener(place, "wt", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            if not in_place and target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
        if not in_place:
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename not in (None, str(draft), draft):
            raise
        raise FileError(path, None, _cause(error)) from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def named_descriptor(path: PathLike) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 stands for."""
    link = Path(path)
    if link.name.isdecimal() and os.path.realpath(link.parent) == os.path.realpath("/dev/fd"):
        return int(link.name)
    return named_descriptor(link.parent / link.readlink()) if link.is_symlink() and link.exists() else None


def _opener(path: PathLike) -> Any:
    compressor = _COMPRESSORS.get(Path(path).suffix.lower())
    return import_module(compressor).open if compressor else open


def _open_bytes(path: PathLike) -> AbstractContextManager[Any]:
    if path == "-" and sys.stdin is None:
        raise OSError("standard input is closed")
    return nullcontext(sys.stdin.buffer) if path == "-" else _opener(path)(path, "rb")


def _has_data(pipe: io.BufferedReader) -> bool:
    # Windows cannot ask this of a pipe, so there every read may be a wait.
    return os.name != "nt" and bool(select.select([pipe], [], [], _PAUSE_SECONDS)[0])


def _cause(error: Exception) -> str:
    cause = getattr(error, "strerror", None) or str(error)
    return cause[:1].lower() + cause[1:]
