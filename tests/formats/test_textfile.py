import bz2
import gzip
import lzma
import os
from encodings.aliases import aliases

import pytest

from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.textfile import read_chunks, read_lines, read_text, write_atomically

LINES = [(1, "שלום"), (2, ""), (3, "a\u2028b")]
CLEAN = "שלום\n\na\u2028b\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("clean.txt", CLEAN.encode()),
        ("windows.txt", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("old-mac.txt", CLEAN.replace("\n", "\r").encode()),
        ("unfinished.txt", CLEAN.rstrip().encode()),
        ("a.txt.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.txt.bz2", bz2.compress(CLEAN.encode())),
        ("a.txt.xz", lzma.compress(CLEAN.encode())),
    ],
)
def test_a_file_reads_like_a_clean_one(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert list(read_lines(tmp_path / name)) == LINES


def test_letters_and_line_ends_may_straddle_chunks(tmp_path):
    (tmp_path / "a").write_bytes("אב\r\n€".encode() * 50_000)
    assert read_text(tmp_path / "a") == "אב\n€" * 50_000
    assert "".join(read_chunks(tmp_path / "a", keep_newlines=True)) == "אב\r\n€" * 50_000


@pytest.mark.parametrize("encoding", ["cp1255", "utf-16-le", "utf-32"])
def test_another_encoding_is_named_and_never_guessed(tmp_path, encoding):
    (tmp_path / "a").write_text("שלום\n", encoding=encoding)
    assert read_text(tmp_path / "a", encoding=encoding) == "שלום\n"
    with pytest.raises(FileError, match=r"a:1: not valid UTF-8.*--encoding"):
        read_text(tmp_path / "a")


def test_a_bad_byte_far_in_is_given_its_line(tmp_path):
    (tmp_path / "a").write_bytes(b"a line\n" * 30_000 + b"\xff\n")
    with pytest.raises(FileError) as caught:
        read_text(tmp_path / "a")
    assert caught.value.line == 30_001


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(HfMrlError, match="unknown encoding"):
        read_text(tmp_path / "a", encoding=encoding)


@pytest.mark.parametrize("name", ["missing.txt", "folder", "cut.gz", "fake.gz", "fake.bz2", "fake.xz"])
def test_an_unreadable_file_is_named(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "cut.gz").write_bytes(gzip.compress(CLEAN.encode())[:-9])
    for suffix in ("gz", "bz2", "xz"):
        (tmp_path / f"fake.{suffix}").write_text("not compressed at all")
    with pytest.raises(FileError, match=name):
        read_text(tmp_path / name)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / "out") as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_a_write_follows_links_and_keeps_permissions(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with write_atomically(tmp_path / "link") as file:
        file.write("new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_named_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with write_atomically(tmp_path / "pipe") as file:
        file.write("through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)


def test_output_is_compressed_by_its_name(tmp_path):
    with write_atomically(tmp_path / "a.gz") as file:
        file.write(CLEAN)
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()).decode() == CLEAN


def test_an_unwritable_place_is_named(tmp_path):
    with (
        pytest.raises(FileError, match="absent/out: no such file"),
        write_atomically(tmp_path / "absent/out"),
    ):
        pass


@pytest.mark.parametrize("named", ["utf-8", "cp1256", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_overrules_the_named_encoding(tmp_path, saved, named):
    (tmp_path / "a").write_bytes(f"\ufeff{CLEAN}".encode(saved))
    assert read_text(tmp_path / "a", encoding=named) == CLEAN


def test_a_mark_may_arrive_a_byte_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("hf_mrl.formats.textfile._CHUNK_BYTES", 1)
    (tmp_path / "a").write_text(CLEAN, encoding="utf-16")
    assert read_text(tmp_path / "a") == CLEAN


def test_every_text_codec_of_python_works(tmp_path):
    for encoding in {*aliases.values(), "utf-8-sig", "cp720"}:
        try:
            data = "a line\n".encode(encoding)
        except LookupError:
            continue
        (tmp_path / "a").write_bytes(data)
        assert read_text(tmp_path / "a", encoding=encoding) == "a line\n", encoding


@pytest.mark.parametrize("lines", [2, 30_000])
@pytest.mark.parametrize(("saved", "named"), [("utf-16-le", "utf-8"), ("utf-32-be", "utf-32")])
def test_lines_are_counted_in_the_text_and_not_in_its_bytes(tmp_path, saved, named, lines):
    text = "\ufeff" + "\u010a\u0a0a\r\n" * lines + "\udc00 and more"
    (tmp_path / "a").write_bytes(text.encode(saved, "surrogatepass"))
    with pytest.raises(
        FileError, match=f"a:{lines + 1}: not valid UTF-(16LE, which its byte-order mark|32;)"
    ):
        read_text(tmp_path / "a", encoding=named)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04\x14\0\x06\0\xdf", r"a: a \.docx.*save its text"),
        (b"%PDF-1.4\n1 0 obj\n", "a: a PDF file"),
        (b"{\\rtf1\\ansi word}", "a: an RTF file"),
        (gzip.compress(b"word", mtime=0), "a: compressed data"),
        (b"\x7fELF\x02\x01\0\0\0\0\0\0\xf0", "a:1: .*binary or damaged"),
        (b"one\ntwo\n" + b"\0" * 100, "a:3: full of NUL bytes"),
        ("ذهب الولد إلى المدرسة في الصباح".encode("utf-16-le"), "a:1: full of NUL bytes.*utf-16-le"),
    ],
)
def test_what_is_not_text_is_told_apart_from_another_encoding(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(FileError, match=message):
        read_text(tmp_path / "a")


def test_a_stray_nul_is_kept(tmp_path):
    (tmp_path / "a").write_text("a\0b")
    assert read_text(tmp_path / "a") == "a\0b"
