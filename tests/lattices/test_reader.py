import bz2

import pytest
from support.lattice_samples import (
    CALIMA,
    HEBLEX,
    LEXICON,
    SAVED_WAYS,
    SPMRL_GOLD,
    SPMRL_TOKENS,
    TRMORPH,
    save,
    tabbed,
)

from hf_mrl import read_lattices
from hf_mrl.errors import FileError
from hf_mrl.lattices import Morpheme, read_lexicon


def read(tmp_path, text, tokens=None):
    return list(read_lattices(save(tmp_path, "in", text), tokens=tokens and save(tmp_path, "tokens", tokens)))


def forms(token):
    return [" ".join(morpheme.form for morpheme in path) for path in token.paths()]


def test_a_span_line_for_every_token(tmp_path):
    first, _ = read(tmp_path, HEBLEX)
    assert (first.id, first.text, first.format) == ("h1", "בצל ירוק", "conllul")
    assert forms(first.tokens[0]) == ["ב ה צל", "ב צל", "בצל"]
    assert first.tokens[0].paths()[2][0].feats == "Gender=Fem|Gender=Masc"
    assert first.tokens[1].paths() == [(Morpheme("ירוק", None, "ADJ", "ADJ", ""),)]
    assert first.tokens[1].misc == "oov=1"


def test_span_lines_only_for_split_tokens(tmp_path):
    (lattice,) = read(tmp_path, TRMORPH)
    assert [(t.text, forms(t)) for t in lattice.tokens] == [
        ("Bu", ["Bu", "Bu"]),
        ("evdi", ["ev di"]),
        (".", ["."]),
    ]
    assert lattice.tokens[0].edges[0].misc == "goldId=1"
    assert "goldId" not in repr(lattice.paths())


def test_descending_nodes_and_empty_forms(tmp_path):
    (lattice,) = read(tmp_path, CALIMA)
    assert [(t.text, forms(t)) for t in lattice.tokens] == [("ودرسه", ["ودرس ه", "و درس ه"]), (":", [""])]


def test_an_edge_on_no_path_is_kept_and_counted_but_not_offered(tmp_path):
    lattice = read(tmp_path, HEBLEX)[1]
    assert (len(lattice.tokens[0].edges), lattice.count_dead_edges()) == (2, 1)
    assert forms(lattice.tokens[0]) == ["שלי"]


def test_spmrl_tokens_are_given_or_else_guessed(tmp_path):
    given, guessed = read(tmp_path, SPMRL_GOLD, SPMRL_TOKENS), read(tmp_path, SPMRL_GOLD)
    assert [(x.text, x.guessed_tokens) for x in given] == [("בגן #", False), ("אותו", False)]
    assert [(x.text, x.guessed_tokens) for x in guessed] == [("בגן #", True), ("אתהוא", True)]


def test_a_token_may_have_no_analysis(tmp_path):
    (conllul,) = read(tmp_path, tabbed("0-1 a _\n1-2 b _\n1 2 b b X X _ _ _"))
    (spmrl,) = read(tmp_path, tabbed("1 2 b b X X _ 2"), "a\nb\n")
    assert [forms(t) for t in conllul.tokens] == [forms(t) for t in spmrl.tokens] == [[], ["b"]]


@pytest.mark.parametrize("way", SAVED_WAYS.values(), ids=SAVED_WAYS)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, way):
    for sample in (HEBLEX, TRMORPH, CALIMA):
        assert read(tmp_path, way(sample)) == read(tmp_path, sample)
    assert read(tmp_path, way(SPMRL_GOLD), way(SPMRL_TOKENS)) == read(tmp_path, SPMRL_GOLD, SPMRL_TOKENS)
    assert list(read_lexicon(save(tmp_path, "a", way(LEXICON)))) == list(
        read_lexicon(save(tmp_path, "b", LEXICON))
    )


def test_compression_and_encodings(tmp_path):
    path = tmp_path / "old.conllul.bz2"
    path.write_bytes(bz2.compress(HEBLEX.encode("cp1255")))
    assert list(read_lattices(path, encoding="cp1255")) == read(tmp_path, HEBLEX)
    with pytest.raises(FileError, match=r":2: not valid UTF-8.*--encoding"):
        list(read_lattices(path))


EDGE = "a a X X _ _ _"


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        (f"0 1 {EDGE}\n1 2 a a X X _ _", 2, "expected 9 tab-separated columns, found 8"),
        ("0 1 a a X X _ 1\n1 2 a a X X 2", 2, "expected 8 tab-separated columns, found 7"),
        ("1 a a X X _ 0 root _ _", 1, "is this CoNLL-U"),
        ("0 1 a a X X _ _", 1, "is this a lexicon"),
        (f"0 x {EDGE}", 1, "TO must be a number"),
        (f"# c\n0-3 a _\n0 1 {EDGE}\n1 2 {EDGE}\n2 1 {EDGE}\n2 3 {EDGE}", 2, "cycle"),
        (f"0 1 {EDGE}\n1 1 {EDGE}", 1, "cycle"),
        ("0 1 a a X X _ 1\n1 0 a a X X _ 1", 1, "cycle"),
        (f"0-1 a _\n0 2 {EDGE}", 1, "leaves this token's nodes"),
        (f"0 1 {EDGE}\n0 2 {EDGE}", 2, "needs a span line"),
        (f"0 1 {EDGE}\n2 3 {EDGE}", 2, "is a row or a blank line missing"),
        (f"0-1 a _\n0 1 {EDGE}\n0-1 a _", 3, "is a row or a blank line missing"),
        ("0 1 a a X X _ 1\n1 2 a a X X _ 2\n0 1 a a X X _ 1", 3, "is a blank line missing"),
        ("0 1 a a X X _ 2", 1, "token 1 of this sentence has no rows"),
        (f"0 1 {EDGE}\n# late", 2, "a comment inside a sentence"),
        ("1-1 a _", 1, "does not ascend"),
    ],
)
def test_a_malformed_lattice_names_its_line(tmp_path, rows, line, cause):
    with pytest.raises(FileError, match=cause) as caught:
        read(tmp_path, tabbed(rows))
    assert (caught.value.path, caught.value.line) == (str(tmp_path / "in"), line)


@pytest.mark.parametrize(
    ("tokens", "cause"),
    [("a\n\nb\n", "has 2 tokens, but"), ("a\nb\n", "ends before"), ("a\nb\n\nc\n\nd\n", "more sentences")],
)
def test_a_tokens_file_must_fit_its_lattices(tmp_path, tokens, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, SPMRL_GOLD, tokens)


def test_lexicon_entries_of_seven_eight_and_nine_columns(tmp_path):
    entries = list(read_lexicon(save(tmp_path, "lexicon", LEXICON)))
    assert [(e.text, forms(e)) for e in entries] == [
        ("ev", ["ev"]),
        ("ev", ["ev"]),
        ("evli", ["ev li"]),
        ("su", ["su"]),
    ]
    assert (
        entries[0].paths()[0][0] == entries[2].paths()[0][0] == Morpheme("ev", "ev", "NOUN", None, "Case=Nom")
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("0-2 ab\n0 1 a a X _ _ _", "stops before node 2"), ("0 1 a a X _ Case=Nom", "found 7 columns")],
)
def test_a_malformed_lexicon_is_refused(tmp_path, rows, cause):
    with pytest.raises(FileError, match=f":1: .*{cause}"):
        list(read_lexicon(save(tmp_path, "lexicon", tabbed(rows))))
