"""Trees and entities as a user meets them: on a sentence, at the command line and in every output."""

import io
import json
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.markup import Page
from support.parsed_hebrew import toy_analyzer, toy_parser
from support.validation import conllu_errors
from transformers import pipeline

import hf_mrl
from hf_mrl import Document, HfMrlError
from hf_mrl.cli import main
from hf_mrl.documents import TOKENS_AT_ONCE
from hf_mrl.heads import SKIPPABLE

TEXT = "הכלב ראה חתול בארון אתמול. הסוס קנה תיק ודגל ספרו."
ODD = [" ", " ", " ", "\n\n", "\t", "_", "#", "|", "\u200f", "\xa0", "\u05b8", "ב", "New", "ל😀", "1.5"]
NAMES = [("הכלב", "PER"), ("ארון", "LOC"), ("הסוס", "PER")]


@pytest.fixture
def analyze(tmp_path_factory):
    return toy_analyzer(tmp_path_factory)


@pytest.fixture
def command(tmp_path_factory, tmp_path):
    def run(text, *options, name="in.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        files = [str(tmp_path / name), "--output-file", str(tmp_path / "out")]
        assert main(["analyze", *files, "--model", toy_parser(tmp_path_factory), *options]) == 0
        return (tmp_path / "out").read_text(encoding="utf-8")

    return run


def read(conllu, folder, **options):
    (folder / "read.conllu").write_text(conllu, encoding="utf-8")
    [document] = hf_mrl.read_conllu(folder / "read.conllu", **options)
    return document


def arcs(document):
    return [(word.head, word.deprel) for word in document.words]


def names(document):
    return [(each.text, each.category) for each in document.entities()]


def forms(words):
    return [word.form for word in words]


def test_a_tree_is_walked_from_its_root(analyze):
    sentence = analyze(TEXT).sentences[0]
    assert sentence.root.form == "ראה"
    assert forms(sentence.children(sentence.root)) == ["כלב", "חתול", "ארון", "אתמול", "."]
    assert forms(sentence.subtree(sentence.children(sentence.root)[2])) == ["ב", "ה_", "ארון"]
    assert sentence.subtree(sentence.root) == sentence.words
    assert sentence.children(sentence.words[0]) == []
    with pytest.raises(HfMrlError, match="one of the words of sentence 1"):
        sentence.children(analyze(TEXT).sentences[1].root)


def test_a_skipped_part_says_so_and_changes_nothing_else(analyze):
    whole, bare = analyze(TEXT), analyze.only(skip=["trees", "entities"])(TEXT)
    assert names(whole) == NAMES
    assert bare.words == [replace(word, head=None, deprel=None, labels=None) for word in whole.words]
    with pytest.raises(HfMrlError, match="do not skip trees"):
        _ = bare.sentences[0].root
    with pytest.raises(HfMrlError, match="do not skip entities"):
        bare.entities()


@pytest.mark.parametrize(
    ("options", "computed"),
    [
        ("", {"trees", "entities"}),
        ("--skip trees", {"entities"}),
        ("--skip entities trees", set()),
        ("--output terms", set()),
        ("--output segments", set()),
    ],
)
def test_the_command_computes_only_what_it_shows(options, computed, command, monkeypatch):
    ran = set()
    for part, head in SKIPPABLE.items():
        monkeypatch.setattr(head, "decode", lambda *_, part=part: ran.add(part) or {})
    assert command(TEXT, *options.split())
    assert ran == computed


def test_an_unknown_scheme_is_refused_with_the_choices(tmp_path_factory, capsys):
    assert main(["analyze", __file__, "--model", toy_parser(tmp_path_factory), "--scheme", "other"])
    assert "no scheme 'other'; it has train" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "length"), [("", TOKENS_AT_ONCE), ("--input tokens --placeholder-tree", 400)]
)
def test_conllu_is_valid_whatever_the_text(options, length, command):
    long = "הכלב ראה חתול בארון " * (length // 4 + 10)
    text = f"{TEXT}\n\nהכלב ראה New York ו北京 😀 http://a.b/c\n\n.\n\nOnly English\n\n{long}"
    assert not conllu_errors(command(text, *options.split()), level=2)


def test_stored_documents_keep_their_trees_and_names(analyze, tmp_path):
    document = analyze(TEXT, n_best=3)
    assert all(token.alternatives[0].words == token.words for token in document.tokens)
    fields = json.loads(json.dumps(document.to_dict()))
    assert Document.from_dict(fields) == document
    assert fields["entities"][1] == {"text": "ארון", "category": "LOC", "start": 15, "end": 19}
    assert not conllu_errors(document.to_conllu(), level=2)
    copy = read(document.to_conllu(), tmp_path)
    assert (arcs(copy), names(copy)) == (arcs(document), NAMES)


def test_a_streamed_document_has_the_entities_of_a_whole_one(analyze, command):
    text = f"{TEXT}\nאתמול\n{TEXT}\n"
    streamed = json.loads(command(text, "--input", "sentences", "--output", "jsonl"))
    assert len(streamed["entities"]) >= 4
    assert streamed["entities"] == Document.from_dict(streamed).to_dict()["entities"]


def test_tables_have_a_column_for_each(analyze, command):
    document = analyze(TEXT)
    file = pd.read_csv(io.StringIO(command(TEXT, "--output", "tsv")), sep="\t")
    for table in (file, pd.DataFrame(document.to_rows())):
        assert list(zip(table["head"], table.deprel, strict=True)) == arcs(document)
        assert table.entity.dropna().tolist() == ["B-PER", "E-PER", "S-LOC", "B-PER", "E-PER"]


def test_kept_words_keep_their_tree_or_get_one(analyze, command, tmp_path):
    expected, source = analyze(TEXT), analyze.only(skip=["trees", "entities"])(TEXT)
    own = source.sentences[0].words
    for number, word in enumerate(own):
        word.head, word.deprel = number, "dep" if number else "root"
    output = command(source.to_conllu(), "--keep-words", name="in.conllu")
    assert not conllu_errors(output, level=2)
    found = read(output, tmp_path)
    assert arcs(found) == arcs(source)[: len(own)] + arcs(expected)[len(own) :]
    assert names(found) == NAMES


def test_a_given_token_that_holds_a_space_stays_valid_when_it_is_split(command, tmp_path):
    rows = "# sent_id = 1\n# text = הכלב \u200f\n1\tהכלב \u200f" + "\t_" * 8 + "\n\n"
    output = command(rows, name="in.conllu")
    assert read(output, tmp_path).tokens[0].is_multiword and not conllu_errors(output, level=2)


def test_a_disambiguated_lattice_gets_a_tree(analyze, tmp_path):
    rows = ["0\t1\tה\tה\tDET", "1\t2\tכלב\tכלב\tNOUN", "2\t3\tראה\tראה\tVERB", "3\t4\tחתול\tחתול\tNOUN"]
    lines = ["0-2\tהכלב\t_", *(row + "\t_" * 4 for row in rows), ""]
    (tmp_path / "a.conllul").write_text("\n".join(lines), encoding="utf-8")
    chosen = hf_mrl.load("ptrnet-hebrew").disambiguate(hf_mrl.read_lattices(tmp_path / "a.conllul"))
    [parsed] = analyze.reanalyze(chosen, keep_words=True)
    assert forms(parsed.words) == forms(chosen[0].words)
    assert not conllu_errors(parsed.to_conllu(), level=2)


@pytest.mark.parametrize("options", [[], ["--keep-words"]])
@pytest.mark.parametrize("misc", ["NER=S-ORG", "Entity=(ORG)"])
def test_the_names_of_the_input_never_pass_for_the_model_s(misc, options, analyze, command, tmp_path):
    source = analyze.only(skip=["entities"])(TEXT + " אתמול")
    for token in source.tokens:
        token.words[0].misc = misc
    found = read(command(source.to_conllu(), *options, name="in.conllu"), tmp_path, labels=["NER"])
    assert names(found) == names(analyze(TEXT + " אתמול"))


def test_the_pipeline_gives_them_unless_told_to_skip(tmp_path_factory):
    run = pipeline("morphological-analysis", model=toy_parser(tmp_path_factory))
    document = Document.from_dict(run(TEXT))
    assert (document.sentences[0].root.form, names(document)) == ("ראה", NAMES)
    for bare in (run(TEXT, skip=["trees"]), next(run(iter([TEXT]), skip=["trees"]))):
        assert bare["entities"] and set(arcs(Document.from_dict(bare))) == {(None, None)}


def test_spacy_has_the_heads_labels_and_entities(tmp_path_factory):
    bridge = pytest.importorskip("hf_mrl.spacy_bridge")
    doc = bridge.load(toy_parser(tmp_path_factory))("\n" + TEXT.replace(". ", ".  "))
    assert [(each.text, each.label_) for each in doc.ents] == NAMES
    assert [(each.root.text, each.root.dep_) for each in doc.sents] == [("ראה", "ROOT"), ("קנה", "ROOT")]
    place = doc.ents[1].root
    assert (place.dep_, place.head.text, [each.text for each in place.children]) == ("obl", "ראה", ["ב"])
    assert place._.mrl_hidden[0]["deprel"] == "det"
    bare = bridge.load(toy_parser(tmp_path_factory), skip=["trees", "entities"])(TEXT)
    assert not bare.has_annotation("DEP") and not bare.has_annotation("ENT_IOB")


def test_spacy_keeps_sentences_whose_root_is_hidden_or_that_have_no_tree(analyze):
    bridge = pytest.importorskip("hf_mrl.spacy_bridge")
    document = analyze(TEXT)
    first, second = document.sentences
    hidden = forms(first.words).index("ה_") + 1
    for number, word in enumerate(first.words, 1):
        word.head = 0 if number == hidden else hidden
    for word in second.words:
        word.head = word.deprel = None
    doc = bridge.to_spacy(document)
    assert [each.text for each in doc.sents] == [TEXT[each.start : each.end] for each in document.sentences]


@pytest.mark.parametrize(("language", "text", "way"), [("he", TEXT, -1), ("tr", "bir iki üç dört", 1)])
def test_the_view_draws_an_arc_for_each_word_in_reading_order(language, text, way, analyze):
    document = replace(analyze(text), language=language)
    del document.sentences[1:]
    page = Page(document.to_html())
    assert page.is_inert and {word.deprel for word in document.words} <= set(page.texts)
    assert sum(each.get("class") == "arc" for each in page.attributes) == len(document.words)
    assert page.tags.count("mark") == page.tags.count("rect") == len(document.entities())
    assert page.drawn_words()[::way] == forms(document.words)


def test_the_view_keeps_a_foreign_name_in_its_own_order_and_labels_as_text(analyze):
    document = analyze.tokens([["ראה", "New", "York", "אתמול"]])
    document.words[0].deprel, document.words[0].labels = "<img>", {"NER": 'S-"><img>'}
    page = Page(document.to_html())
    assert page.drawn_words() == ["אתמול", "New", "York", "ראה"]
    assert page.is_inert and {"<img>", '"><img>'} <= set(page.texts)


def test_the_view_says_when_a_tree_is_too_long_to_draw(analyze):
    page = Page(analyze.tokens([["חתול"] * 1200])._repr_html_())
    assert "svg" not in page.tags and any("is not drawn" in text for text in page.texts)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*TEXT.split(), *ODD]) | st.text(st.characters(codec="utf-8"), max_size=3)))
def test_any_text_gets_valid_trees_that_spacy_can_hold(tmp_path_factory, pieces):
    document = toy_analyzer(tmp_path_factory)("".join(pieces), n_best=2)
    assert not conllu_errors(document.to_conllu(), level=2)
    doc = pytest.importorskip("hf_mrl.spacy_bridge").to_spacy(document)
    assert doc.text == document.text
    assert [each.text for each in doc.ents] == [each.text for each in document.entities() if each.text]
    assert not document.words or len(list(doc.sents)) == len(document.sentences)
