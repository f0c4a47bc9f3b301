import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.conllu_samples import RICH, conllu
from support.fake_analyzer import fake_analyzer
from support.validation import assert_offsets_hold, conllu_errors

from hf_mrl import Document, read_conllu, write_conllu
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.conllu import stream_conllu

TREEBANKS = Path(__file__).parents[2].parent / "shared" / "data" / "ud-2.5"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("conllu") / "in.conllu"

    def read(text, **options):
        path.write_bytes(text.encode())
        return read_conllu(path, **options)

    return read


def test_reading_then_writing_is_byte_identical_even_through_json(read, tmp_path):
    documents = read(RICH)
    copies = [Document.from_dict(json.loads(json.dumps(document.to_dict()))) for document in documents]
    assert copies == documents
    write_conllu(copies, tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_bytes() == RICH.encode()


@pytest.mark.skipif(not TREEBANKS.is_dir(), reason="the UD treebanks are not in ../shared")
def test_real_treebanks_come_back_byte_identical():
    for path in sorted(TREEBANKS.glob("*/*-dev.conllu")):
        assert "".join(document.to_conllu() for document in read_conllu(path)).encode() == path.read_bytes()


def test_the_text_is_rebuilt_with_true_offsets(read):
    garden, second = read(RICH)
    assert (garden.id, garden.text) == ("garden", "הכלב בגינתה.\n\n10 000 \t_")
    assert (second.id, second.text) == (None, " Tamam #\n")
    assert [word.text for word in garden.tokens[1].words] == ["ב", "גינת", "", "ה"]
    assert [[sentence.id for sentence in paragraph] for paragraph in garden.paragraphs] == [["g1"], ["g2"]]
    assert_offsets_hold(garden)
    assert_offsets_hold(second)


def test_the_text_comment_gives_the_spacing_that_misc_leaves_out(read):
    (document,) = read(conllu("# text = Evet.\n1 Evet _ _ _ _ _ _ _ _\n2 . _ _ _ _ _ _ _ _"))
    assert document.text == "Evet."


def test_missing_values(read):
    words = read(RICH)[0].words
    assert (words[6].lemma, words[6].feats, words[6].xpos, words[6].features) == (None, "", None, {})
    assert words[1].features == {"Gender": "Masc"}


def test_labels_travel_through_misc(read):
    garden, _ = read(RICH, labels=["NER"])
    assert [word.labels for word in garden.words[:2]] == [None, {"NER": "S-PER"}]
    garden.words[1].labels["NER"] = "a|b c"
    assert "\tNER=a\\pb\\sc|Gloss=dog\n" in garden.to_conllu()
    assert read(garden.to_conllu(), labels=["NER"])[0].words[1].labels == {"NER": "a|b c"}


def test_sentences_stream_one_at_a_time(tmp_path):
    (tmp_path / "a").write_text(RICH + "broken\n", encoding="utf-8")
    sentences = stream_conllu(tmp_path / "a")
    assert [next(sentences).text for _ in range(4)] == ["הכלב בגינתה.", "10 000 \t_", "Tamam", "#"]
    with pytest.raises(FileError):
        next(sentences)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + RICH.replace("\n", "\r\n"),
        RICH.replace("\n", "  \n"),
        "\n\n" + RICH.replace("\n\n", "\n\n \n\n"),
        RICH.rstrip("\n"),
    ],
    ids=["windows", "trailing spaces", "extra blank lines", "no final newline"],
)
def test_a_file_as_editors_save_it_reads_like_a_clean_one(read, saved):
    assert read(saved) == read(RICH)


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("1 a _ _ _ _ _ _ _", 1, "found 9"),
        ("# c\n1 a _ _ _ _ 2 _ _ _\n2 b _ _ _ _ 3 _ _ _\n3 c _ _ _ _ 2 _ _ _", 3, "cycle"),
        ("1 a _ _ _ _ 1 _ _ _", 1, "cycle"),
        ("1 a _ _ _ _ 0 _ _ _\n2 b _ _ _ _ 7 _ _ _", 2, "HEAD 7"),
        ("1 a _ _ _ _ ² _ _ _", 1, "HEAD must be a number"),
        ("1 a _ _ _ _ _ _ _ _\n3 b _ _ _ _ _ _ _ _", 2, "expected the ID 2"),
        ("1-2 ab _ _ _ _ _ _ _ _\n1 a _ _ _ _ _ _ _ _", 1, "range ends at word 2"),
        ("1-2 ab _ _ _ _ _ _ _ _\n1 a _ _ _ _ _ _ _ _\n2-3 bc _ _ _ _ _ _ _ _", 3, "overlaps"),
        ("2-3 ab _ _ _ _ _ _ _ _", 1, "from word 1"),
        ("1 a _ _ _ _ _ _ _ _\n# late", 2, "comment inside"),
        ("# alone", 1, "without words"),
    ],
)
def test_a_malformed_file_names_its_line(read, rows, line, cause):
    with pytest.raises(FileError, match=rf"in\.conllu:{line}: .*{cause}"):
        read(conllu(rows))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.integers(0, len(RICH)), st.integers(0, 6), st.text("\t\n #_-.0123=|\\uא", max_size=4))
def test_a_damaged_file_is_read_soundly_or_refused(read, place, removed, inserted):
    try:
        documents = read(RICH[:place] + inserted + RICH[place + removed :])
    except FileError:
        return
    for document in documents:
        assert_offsets_hold(document)


def test_raw_text_gets_its_comments_and_spacing():
    document = fake_analyzer()("Cafe\u0301  בבית.\n\nכן", ids="a b/c")
    document.meta = {"year": 2020}
    assert document.to_conllu() == conllu(r"""
        # newdoc id = a b/c
        # model = fake@0123456789ab
        # model_language = he
        # meta = {"year": 2020}
        # newpar
        # sent_id = a_b_c-1
        # text = Café בבית.
        1   Café café NOUN _ Number=Sing  _ _ _ SpacesAfter=\s\s
        2-4 בבית _    _    _ _            _ _ _ SpaceAfter=No
        2   ב    ב    ADP  _ _            _ _ _ _
        3   ה_   ה    DET  _ PronType=Art _ _ _ _
        4   בית  בית  NOUN _ Number=Sing  _ _ _ _
        5   .    .    NOUN _ Number=Sing  _ _ _ SpacesAfter=\n\n

        # newpar
        # sent_id = a_b_c-2
        # text = כן
        1 כן כן NOUN _ Number=Sing _ _ _ _
    """)


def test_written_text_reads_back_with_its_whitespace_id_and_fields(read):
    document = fake_analyzer()(" \tאחת\u00a0שתיים. שלוש\r\nארבע!\n \n\n  חמש ", ids="d")
    document.meta = {"note": "e\u0301\u2028"}
    (back,) = read(document.to_conllu())
    assert (back.id, back.text, back.model, back.meta) == ("d", document.text, document.model, document.meta)


def test_sentence_ids_are_unique_even_when_document_ids_are_not(tmp_path):
    documents = fake_analyzer()(["בוקר טוב. מה נשמע?", "ערב", "לילה", "יום"], ids=["a", "a", None, None])
    write_conllu(documents, tmp_path / "out.conllu", placeholder_tree=True)
    assert conllu_errors((tmp_path / "out.conllu").read_text(encoding="utf-8"), level=2) == ""


def test_a_placeholder_tree_leaves_real_trees_alone(read):
    garden, _ = read(RICH)
    (back,) = read(garden.to_conllu(placeholder_tree=True))
    assert [word.head for word in back.words] == [2, 0, 4, 2, 6, 4, 2, 0, 1]


def test_the_validator_in_these_tests_does_object():
    assert "unicode-normalization" in conllu_errors(conllu("1 e\u0301 _ _ _ _ _ _ _ _"))


def test_from_dict_ignores_unknown_keys_and_names_missing_ones():
    document = fake_analyzer()("בבית", n_best=2)
    fields = document.to_dict()
    fields["extra"] = fields["sentences"][0]["tokens"][0]["words"][0]["extra"] = 1
    assert Document.from_dict(fields) == document
    with pytest.raises(HfMrlError, match="'sentences' is missing"):
        Document.from_dict({"text": ""})
