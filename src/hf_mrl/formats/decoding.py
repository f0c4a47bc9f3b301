"""A file's bytes as text, or an error that says where and why they are not text."""

import codecs
import io
from contextlib import suppress

import webencodings

from hf_mrl.errors import FileError, HfMrlError

MARK_BYTES = 3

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


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, such as "hex".
    except (LookupError, UnicodeError):
        raise HfMrlError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or cp1255") from None


class Decoder:
    """A strict decoder for the file that begins with `head`. A byte-order mark overrules `encoding`."""

    def __init__(self, name: str, head: bytes, encoding: str, *, keep_newlines: bool) -> None:
        for signature, cause in _SIGNATURES.items():
            if head.startswith(signature):
                raise FileError(name, None, cause)
        marked = webencodings.decode(head[:MARK_BYTES], "ascii")[1].name
        # The library knows no UTF-32, whose mark begins like that of UTF-16.
        self._is_marked = marked.startswith("utf") and not head.startswith(codecs.BOM_UTF32_LE)
        self._encoding = marked if self._is_marked else encoding
        self._decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(self._encoding)(), translate=not keep_newlines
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
