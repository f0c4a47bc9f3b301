import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fake_analyzer import fake_analyzer

from hf_mrl.documents import Document, join_parts
from hf_mrl.formats.writers import WRITERS
from hf_mrl.inference import drafts

PIECES = [
    "בבית",
    "שלום",
    "Word",
    "e.g.",
    "3",
    ".",
    ". ",
    "! ",
    "?",
    '"',
    ")",
    " ",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\u200f",
]


def analyze_chunks(chunks):
    analyze = fake_analyzer(threads=1)
    return analyze.complete(drafts.draft_chunks(analyze.splitter, chunks, Document("name", "", [])))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=50).map("".join), st.integers(1, 30))
def test_text_in_chunks_gives_what_it_gives_whole(text, size):
    # A reader never parts the two characters of a Windows line end.
    marked = text.replace("\r\n", "\0")
    chunks = [marked[i : i + size].replace("\0", "\r\n") for i in range(0, len(marked), size)]
    whole = fake_analyzer()(text, ids="name")
    assert "".join(WRITERS["conllu"].format(analyze_chunks(chunks))) == whole.to_conllu()
    assert json.loads("".join(WRITERS["jsonl"].format(analyze_chunks(chunks)))) == whole.to_dict()
    assert list(join_parts(analyze_chunks(chunks))) == [whole]


def test_a_call_takes_a_long_text_in_parts_and_gives_it_whole():
    analyze, text = fake_analyzer(threads=2), "a" + "\r\n" * 10_000 + "בבית גדול. ועוד\r\nאחד! " * 3000
    (whole,) = analyze.complete([drafts.draft_text(analyze.splitter, Document(7, text, []))])
    assert analyze(["קצר", text], ids=[1, 7])[1] == whole.document


def test_no_chunk_ends_inside_a_line_end():
    text = "a" + "\r\n" * 20_000
    pieces = drafts._CHUNK.findall(text)
    assert "".join(pieces) == text and len(pieces) > 1 and all(piece.endswith("\n") for piece in pieces)


@pytest.mark.parametrize("chunk", ["משפט קצר אחד. ועוד אחד ", "בלי שום סימן פיסוק "])
def test_a_text_without_blank_lines_is_never_held_whole(monkeypatch, chunk):
    monkeypatch.setattr(drafts, "LONGEST_RUN", 30)
    parts = list(analyze_chunks([chunk] * 300))
    assert max(len(part.document.tokens) for part in parts) <= 60
    assert list(join_parts(parts)) == [fake_analyzer()(chunk * 300, ids="name")]


def test_an_endless_token_is_split_a_bounded_number_of_times(monkeypatch):
    monkeypatch.setattr(drafts, "_SMALL_BUFFER", 100)
    seen = []
    split = drafts._split
    monkeypatch.setattr(
        drafts, "_split", lambda splitter, text: seen.append(len(text)) or split(splitter, text)
    )
    (part,) = analyze_chunks(["א" * 10] * 2000)
    assert [len(token.text) for token in part.document.tokens] == [20_000]
    assert sum(seen) < 4 * 20_000
