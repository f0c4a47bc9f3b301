import pickle
import random

import numpy as np
import pytest
from support.toy_hebrew import (
    MISSED,
    gold_sentences,
    lattice_of,
    lattice_token,
    toy_corpus,
    toy_model,
    word,
)
from support.validation import assert_offsets_hold, conllu_errors

import hf_mrl
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.formats.model_comments import model_comments
from hf_mrl.inference.lattices import is_outside
from hf_mrl.lattices import Edge, Lattice, LatticeToken
from hf_mrl.models.ptrnet.gold import token_path
from hf_mrl.nn.ragged import lengths_of
from hf_mrl.runtime.backend import unnest
from hf_mrl.runtime.onnx_backend import OnnxBackend

GOLD = gold_sentences(20, seed=2)
LATTICES = [lattice_of(sentence) for sentence in GOLD]


@pytest.fixture(scope="module", params=["open", "paper"])
def either(request, tmp_path_factory):
    return hf_mrl.load(toy_model(tmp_path_factory, request.param))


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return hf_mrl.load(toy_model(tmp_path_factory, "open"))


def test_the_gold_comes_out_in_the_treebanks_scheme(either):
    [document] = either.disambiguate(LATTICES)
    assert [(token.text, token_path(token)) for token in document.tokens] == [
        t for each in GOLD for t in each
    ]
    assert_offsets_hold(document)
    assert not conllu_errors(document.to_conllu())


def test_neither_the_order_of_analyses_nor_misc_changes_the_result(either):
    generator = random.Random(0)

    def shuffled(token):
        return lattice_token(token.text, generator.sample(token.paths(), token.count_paths()))

    others = [Lattice([shuffled(token) for token in lattice.tokens]) for lattice in LATTICES]
    fresh = pickle.loads(pickle.dumps(either))  # Its caches are empty.
    assert others != LATTICES
    assert fresh.disambiguate(others, n_best=3) == either.disambiguate(LATTICES, n_best=3)


def test_an_open_lattice_gains_the_missed_analysis_and_marks_it(ours):
    lattice = lattice_of(next(each for each in GOLD if each[3][0] == MISSED))
    lattice.tokens[3] = lattice_token(MISSED, [(word(MISSED, "PROPN"),)])
    [opened], [closed] = (ours.disambiguate([lattice], closed=closed) for closed in (False, True))
    assert [token.text for token in opened.tokens if is_outside(token)] == [MISSED]
    assert (opened.tokens[3].words[0].upos, closed.tokens[3].words[0].upos) == ("ADV", "PROPN")
    assert not any(map(is_outside, closed.tokens))


@pytest.mark.parametrize("closed", [False, True])
def test_a_token_without_analyses_is_still_analysed(either, closed):
    lattice = lattice_of(GOLD[0])
    lattice.tokens[0].edges.clear()
    [document] = either.disambiguate([lattice], closed=closed)
    assert token_path(document.tokens[0]) == GOLD[0][0][1]
    assert is_outside(document.tokens[0])


def test_a_sentence_gets_the_same_words_alone_and_at_any_length(either):
    [together] = either.disambiguate(LATTICES)
    alone = [token for lattice in LATTICES for token in either.disambiguate(lattice)[0].tokens]
    assert list(map(token_path, alone)) == list(map(token_path, together.tokens))
    [long] = either.disambiguate(Lattice([token for each in LATTICES * 4 for token in each.tokens]))
    assert [token.text for token in long.tokens] == [token.text for token in together.tokens] * 4


def test_comments_and_spacing_are_kept(ours):
    tokens = lattice_of(GOLD[0]).tokens
    text = " ".join(token.text for token in tokens).replace(" .", ".")
    comments = ["# newdoc id = d", "# sent_id = s1", f"# text = {text}", "# genre = toy"]
    first, second = ours.disambiguate([Lattice(tokens, comments), Lattice(tokens, ["# newdoc"])])
    stamp = model_comments(ours.info.stamp, ours.info.language, None)
    assert (first.id, first.text, first.sentences[0].comments) == ("d", text, [*comments, *stamp])
    assert all(f"# model = {ours.info.stamp}\n" in each.to_conllu() for each in (first, second))
    assert first.tokens[-2].surface_misc == "SpaceAfter=No"
    assert second.sentences[0].id == "2"


def test_too_many_paths_are_refused_before_they_are_listed(ours):
    edges = [Edge(node, node + 1, word("א", tag)) for node in range(200) for tag in ("NOUN", "VERB")]
    with pytest.raises(HfMrlError, match=r"'פצצה' has more than a trillion paths, and the limit is 10,000"):
        ours.disambiguate([Lattice([LatticeToken("פצצה", 0, 200, edges)])])


@pytest.mark.parametrize(
    ("text", "tag", "advice"),
    [
        ("ספר", "NN", "ptrnet-hebrew-spmrl"),
        ("ılık", "NOUN", "ptrnet-turkish"),
        ("مدرسة", "NOUN", "train ptrnet"),
    ],
)
def test_another_scheme_is_refused_with_the_right_model(ours, text, tag, advice):
    with pytest.raises(CheckpointError, match=advice):
        ours.disambiguate([Lattice([lattice_token(text, [(word(text, tag),)])])])


def test_a_path_is_not_lattices(ours):
    with pytest.raises(HfMrlError, match="read_lattices"):
        ours.disambiguate("dev.conllul")


def test_raw_text_keeps_the_callers_letters(ours):
    document = ours(f"הַכֶּלֶב ראה תיק בגשר {MISSED}. https://example.org/א 😀 {'א' * 300}", n_best=3)
    assert [(word.text, word.form) for word in document.tokens[0].words] == [("הַ", "ה"), ("כֶּלֶב", "כלב")]
    assert [word.form for word in document.tokens[3].words] == ["ב", "ה_", "גשר"]
    assert [len(token.words) for token in document.tokens[-3:-1]] == [1, 1]
    assert_offsets_hold(document)
    for token in document.tokens:
        scores = [alternative.score for alternative in token.alternatives]
        assert token.alternatives[0].words == token.words
        assert scores == sorted(scores, reverse=True)


def test_retagging_keeps_the_given_words(either):
    [sentence] = sentences = [
        [("הכלב", ["הכלב"]), ("ספרו", ["ספר_", "_של_", "_הוא"]), ("xy", ["x", "?", "y"])]
    ]
    analyses = either.predictor.predict(
        [[text for text, _ in each] for each in sentences],
        words=[forms for each in sentences for _, forms in each],
    ).analyses
    assert [[word.form for word in each] for each in analyses] == [forms for _, forms in sentence]
    assert [word.upos for word in analyses[1]] == ["NOUN", "ADP", "PRON"]


def test_a_lexicon_joins_in_only_if_the_model_knows_its_labels(ours, tmp_path_factory):
    folder, lexicon = toy_model(tmp_path_factory, "open"), toy_corpus(tmp_path_factory) / "lexicon.conllul"
    helped = hf_mrl.load(folder, analyser=str(lexicon))("הכלב ראה מזלג.").tokens[2]
    assert helped.words[0].upos == "NOUN"
    assert helped.score != ours("הכלב ראה מזלג.").tokens[2].score
    with pytest.raises(CheckpointError, match="--analyser hspell"):
        hf_mrl.load(folder, analyser="hspell")


def chances(analyzer, lattices):
    processor, questions = analyzer.predictor.processor, list(map(analyzer.predictor.ask, lattices))
    entries = processor.entries([query for each in questions for query in each.queries])
    batch = processor.pack(entries, lengths_of([each.queries for each in questions]))
    return analyzer.predictor.backend.run("point", **unnest(batch))[0]


def test_onnx_runtime_gives_the_same_bits_alone_and_in_a_batch():
    analyzer = hf_mrl.load("ptrnet-hebrew")
    lattices = [Lattice(each.tokens[: 1 + index % 6]) for index, each in enumerate(LATTICES)]
    alone = np.concatenate([chances(analyzer, [lattice]) for lattice in lattices])
    assert isinstance(analyzer.predictor.backend, OnnxBackend)
    assert np.array_equal(chances(analyzer, lattices), alone)


def test_the_shipped_graph_agrees_with_torch():
    exported, eager = (chances(hf_mrl.load("ptrnet-hebrew", backend=b), LATTICES) for b in ("onnx", "torch"))
    assert np.abs(exported - eager).max() < 0.1
    assert np.abs(exported - eager).mean() < 0.002


def test_the_papers_pointer_says_that_it_needs_torch(tmp_path_factory):
    with pytest.raises(HfMrlError, match="runs on torch only"):
        hf_mrl.load(toy_model(tmp_path_factory, "paper"), backend="onnx")
