import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fake_analyzer import fake_analyzer

import hf_mrl
from hf_mrl import Document, Sentence, Token, Word

analyze = fake_analyzer()
ANY_TEXT = st.text(st.one_of(st.sampled_from("++\\\\@@bב \r\n<>"), st.characters()), max_size=40)
MARKERS = st.sampled_from(["+", "@@", "+ ", " ", "b", "<+>", "aba", ".*", "\u2063"])


def test_markers_stand_between_written_words_and_whitespace_stays():
    assert analyze(" בגן\t\tבבית.\r\n\r\nסוף ").to_segments() == " ב+גן\t\tב+בית.\r\n\r\nסוף "


def test_a_marker_or_backslash_in_the_text_is_escaped():
    assert analyze(r"1 + 1 \ בגן").to_segments() == r"1 \+ 1 \\ ב+גן"
    assert analyze("1 + 1 | בגן").to_segments("|") == r"1 + 1 \| ב|גן"


@settings(max_examples=300, deadline=None, derandomize=True)
@given(ANY_TEXT, MARKERS)
def test_desegment_inverts_any_text(text, marker):
    assert hf_mrl.desegment(analyze(text).to_segments(marker), marker) == text


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(ANY_TEXT, min_size=1, max_size=4), MARKERS)
def test_desegment_inverts_any_split(pieces, marker):
    text, words = "", []
    for piece in pieces:
        words.append(Word(piece, piece, start=len(text), end=len(text + piece)))
        text += piece
    document = Document(None, text, [Sentence("1", 0, len(text), [Token(text, 0, len(text), words)])])
    assert hf_mrl.desegment(document.to_segments(marker), marker) == text


def test_a_language_models_stray_backslash_stays():
    assert hf_mrl.desegment("ב+גן \\n \\") == "בגן \\n \\"


@pytest.mark.parametrize("marker", ["", "\\", "+\n", None])
def test_a_marker_that_could_not_be_undone_is_refused(marker):
    with pytest.raises(hf_mrl.HfMrlError, match="a marker is"):
        analyze("בגן").to_segments(marker)
    with pytest.raises(hf_mrl.HfMrlError, match="a marker is"):
        hf_mrl.desegment("בגן", marker)
