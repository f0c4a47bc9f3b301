"""The one way in which text files are read and written. The path "-" is standard input or output."""

import codecs
import io
import lzma
import os
import select
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

import webencodings

from hf_mrl.errors import FileError, HfMrlError

PathLike = str | os.PathLike[str]

_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_CHUNK_BYTES = 1 << 16
_PAUSE_SECONDS = 0.02
_MARK_BYTES = 3
_STRAY_NULS = 3
_SAVE_AS_TEXT = "not text; save its text as a .txt file"
_SIGNATURES: dict[bytes | tuple[bytes, ...], str] = {
    b"PK\x03\x04": f"a .docx, .xlsx or other ZIP file, {_SAVE_AS_TEXT}, or unpack it",
    b"\xd0\xcf\x11\xe0\xa1\xb1": f"a .doc or .xls file, {_SAVE_AS_TEXT}",
    b"%PDF-": f"a PDF file, {_SAVE_AS_TEXT}",
    b"{\\rtf": f"an RTF file, {_SAVE_AS_TEXT}",
    (b"\x89PNG", b"\xff\xd8\xff"): "an image, not text",
    (b"\x1f\x8b", b"BZh91AY&SY", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd"): (
        "compressed data, not text; unpack it, or end its name in .gz, .bz2 or .xz if it is one of those"
    ),
}
_NULS = (
    "full of NUL bytes, so it is binary or damaged; "
    "if it is UTF-16 or UTF-32, name that with --encoding (encoding=), as in utf-16-le"
)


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


def read_chunks(
    path: PathLike, *, encoding: str = "utf-8", keep_newlines: bool = False, errors: str = "strict"
) -> Iterator[str]:
    """The text as it arrives. An empty chunk reports a pause: the next one has to be waited for.

    `errors` names the codecs' handler for bytes that the encoding does not allow.
    """
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, such as "hex".
    except (LookupError, UnicodeError):
        raise HfMrlError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or cp1255") from None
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
                    if 0 < len(data) < _MARK_BYTES and b"\n" not in data:
                        data += file.readline(_MARK_BYTES)
                    decoder = _Decoder(
                        display_name(path), data, encoding, errors, keep_newlines=keep_newlines
                    )
                if text := decoder.decode(data):
                    yield text
                if not data:
                    return
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise FileError(display_name(path), None, _cause(error)) from None


@contextmanager
def write_atomically(path: PathLike, *, in_place: bool = False) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` only once the block has ended without an error.

    `in_place` gives that up, for a log that is read while it grows.
    """
    if path == "-":
        yield sys.stdout
        sys.stdout.flush()
        return
    # A descriptor, a device or a pipe is written in place, and a link keeps pointing at its file.
    descriptor = named_descriptor(path)
    in_place |= descriptor is not None or (Path(path).exists() and not Path(path).is_file())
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


class _Decoder:
    """A decoder for the file that begins with `head`. A byte-order mark overrules `encoding`."""

    def __init__(self, name: str, head: bytes, encoding: str, errors: str, *, keep_newlines: bool) -> None:
        for signature, cause in _SIGNATURES.items():
            if head.startswith(signature):
                raise FileError(name, None, cause)
        marked = webencodings.decode(head[:_MARK_BYTES], "ascii")[1].name
        # The library knows no UTF-32, whose mark begins like that of UTF-16.
        self._is_marked = marked.startswith("utf") and not head.startswith(codecs.BOM_UTF32_LE)
        self._encoding = marked if self._is_marked else encoding
        self._decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(self._encoding)(errors), translate=not keep_newlines
        )
        self._name, self._line, self._mark = name, 1, "\ufeff"

    def decode(self, data: bytes) -> str:
        """The text of the next bytes. Empty `data` ends the file."""
        state = self._decoder.getstate()
        try:
            text = self._decoder.decode(data, final=not data)
        except UnicodeError:
            self._decoder.setstate(state)
            raise self._invalid(data) from None
        if _is_full_of_nuls(text):
            raise FileError(self._name, self._line + text.count("\n", 0, text.index("\0")), _NULS)
        if text:
            text, self._mark = text.removeprefix(self._mark), ""
        self._line += text.count("\n")
        return text

    def _invalid(self, data: bytes) -> FileError:
        # Line ends are counted in the text, since in UTF-16 their byte is also part of other letters.
        with suppress(UnicodeError):
            for byte in data:
                self._line += self._decoder.decode(bytes([byte])).count("\n")
        cause = f"not valid {self._encoding.upper()}"
        if self._is_marked:
            cause += ", which its byte-order mark declares; the file is damaged or mixes encodings"
        elif not "a".encode(self._encoding).count(0) and data.count(0) > _STRAY_NULS:
            cause += f" and {_NULS}"
        else:
            cause += "; name the file's encoding with --encoding (encoding=)"
        return FileError(self._name, self._line, cause)


def _is_full_of_nuls(text: str) -> bool:
    """A stray NUL is a character like any other. Misread UTF-16 has one at least for every space."""
    return text.count("\0") > max(_STRAY_NULS, len(text) // 20)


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
