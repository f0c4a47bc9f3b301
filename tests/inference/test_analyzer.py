import gc
import itertools
import multiprocessing
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from support.conllu_samples import RICH
from support.fake_analyzer import PrefixPredictor, fake_analyzer
from support.validation import assert_offsets_hold

from hf_mrl import read_conllu
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.inference import drafts

TEXTS = ["ישבנו בגינה. אחר כך הלכנו.", "", " \n\t", "כן", "פסקה אחת\n\nבפסקה שנייה יש עוד. " * 20]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(drafts, "BLOCK_TOKENS", 7)


def test_a_string_gives_a_document_in_the_published_schema():
    word = {"text": "כן", "form": "כן", "lemma": "כן", "upos": "NOUN", "feats": "Number=Sing"}
    token = {"text": "כן", "start": 1, "end": 3, "score": 1.0, "words": [word | {"start": 1, "end": 3}]}
    assert fake_analyzer()(" כן").to_dict() == {
        "id": None,
        "text": " כן",
        "model": "fake@0123456789ab",
        "language": "he",
        "sentences": [{"id": "1", "start": 1, "end": 3, "tokens": [token]}],
    }


@pytest.mark.parametrize("threads", [1, 3])
def test_a_result_does_not_depend_on_its_batch(monkeypatch, threads):
    alone = [fake_analyzer()(text, n_best=2) for text in TEXTS]
    monkeypatch.setattr(drafts, "BLOCK_TOKENS", 7)
    analyze = fake_analyzer(threads=threads)
    assert analyze(TEXTS * 3, n_best=2) == list(analyze.stream(TEXTS * 3, n_best=2)) == alone * 3
    assert [len(document.sentences) for document in alone[:4]] == [2, 0, 0, 1]
    for document in alone:
        assert_offsets_hold(document)


def test_columns_and_generators_are_input():
    table = pd.DataFrame({"text": TEXTS, "id": np.arange(5) * 10}, index=[9, 8, 7, 6, 5])
    expected = fake_analyzer()(TEXTS, ids=[0, 10, 20, 30, 40])
    assert fake_analyzer()(table["text"], ids=table["id"]) == expected
    documents = fake_analyzer()((text for text in TEXTS), ids=table["id"].to_numpy())
    assert documents == expected
    assert type(documents[0].id) is int


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["a", None], {}, "position 1 is a missing value"),
        (pd.Series(["a", "b", None]), {}, "position 2 is a missing value"),
        (["a", ["b"]], {}, "position 1 is of type list"),
        (pd.DataFrame({"text": ["a"]}), {}, "not DataFrame"),
        ({"text": "a"}, {}, "not dict"),
        (b"a", {}, "not bytes"),
        (None, {}, "not NoneType"),
        (["a", "b"], {"ids": [1]}, "position 1 has no id"),
        (["a"], {"ids": [1, 2]}, "longer"),
        (["a", "b"], {"ids": "xy"}, "one id for each text"),
        ("a", {"n_best": 0}, "n_best must be"),
    ],
)
def test_bad_input_is_named(texts, options, message):
    with pytest.raises(HfMrlError, match=message):
        fake_analyzer()(texts, **options)


def test_a_stream_is_lazy():
    source = itertools.count()
    documents = fake_analyzer(threads=2).stream(f"מספר {number}" for number in source)
    assert next(documents).text == "מספר 0"
    assert next(source) == 1
    assert len(list(itertools.islice(documents, 200))) == 200
    assert next(source) < 4 * drafts.BLOCK_TOKENS


def test_a_slow_source_does_not_hold_results_back():
    def source():
        yield from ["מהר"] * 100
        time.sleep(0.15)
        yield "לאט"
        raise AssertionError("read further than it had to")

    assert [doc.text for doc in itertools.islice(fake_analyzer().stream(source()), 101)][-1] == "לאט"


def test_a_stream_gives_all_that_precedes_a_bad_item(small_blocks):
    seen = []
    with pytest.raises(HfMrlError, match="position 100"):
        seen.extend(fake_analyzer(threads=2).stream([*["מילה טובה"] * 100, 5]))
    assert len(seen) == 100


def test_given_tokens_are_kept_and_still_split():
    document = fake_analyzer().tokens([["ד״ר", "בבית", "a.b,c"], [], ["New York"]])
    assert [[token.text for token in s.tokens] for s in document.sentences] == [
        ["ד״ר", "בבית", "a.b,c"],
        [],
        ["New York"],
    ]
    assert [word.form for word in document.tokens[1].words] == ["ב", "ה_", "בית"]
    assert_offsets_hold(document)


@pytest.mark.parametrize(
    ("sentences", "message"),
    [(["a", "b"], "list of sentences"), ([["a"], ["b", ""]], "token 1 of sentence 1"), ([[3]], "token 0")],
)
def test_badly_shaped_tokens_are_named(sentences, message):
    with pytest.raises(HfMrlError, match=message):
        fake_analyzer().tokens(sentences)


@pytest.fixture
def treebank(tmp_path):
    (tmp_path / "in.conllu").write_text(RICH, encoding="utf-8")
    return read_conllu(tmp_path / "in.conllu")


def test_reanalysis_keeps_comments_and_tokens_only(treebank):
    garden, _ = fake_analyzer().reanalyze(treebank)
    assert [word.form for word in garden.sentences[0].words] == ["הכלב", "ב", "ה_", "גינתה", "."]
    assert [token.surface_misc for token in garden.tokens[:2]] == ["Translit=hakelev", "SpaceAfter=No"]
    assert {word.head for word in garden.words} == {garden.sentences[0].empty_nodes} == {None}
    comments = treebank[0].sentences[0].comments
    recorded = ["# model = fake@0123456789ab", "# model_language = he"]
    assert garden.sentences[0].comments == [*comments[:2], *recorded, *comments[2:]]
    assert fake_analyzer().reanalyze([garden]) == [garden]
    assert "".join(document.to_conllu() for document in treebank) == RICH


def test_keeping_words_keeps_their_trees_and_retags(treebank):
    garden, _ = fake_analyzer().reanalyze(treebank, keep_words=True)
    for old, new in zip(treebank[0].words, garden.words, strict=True):
        kept = ("form", "start", "end", "head", "deprel", "deps", "misc")
        assert [getattr(new, name) for name in kept] == [getattr(old, name) for name in kept]
        assert (new.upos, new.feats) == ("X", "Foreign=Yes")
    assert garden.sentences[0].empty_nodes == treebank[0].sentences[0].empty_nodes


def test_keeping_words_keeps_what_the_model_cannot_predict(tmp_path):
    (path := tmp_path / "gold.conllu").write_text(RICH, encoding="utf-8")
    gold = read_conllu(path, labels=["NER", "Gloss"])
    dog = fake_analyzer(fields=("form", "upos")).reanalyze(gold, keep_words=True)[0].words[1]
    assert (dog.lemma, dog.upos, dog.xpos, dog.feats) == ("כלב", "X", "NN", "Gender=Masc")
    assert dog.labels == {"NER": "S-PER", "Gloss": "dog"}

    dog = fake_analyzer(fields=("form", "NER")).reanalyze(gold, keep_words=True)[0].words[1]
    assert (dog.upos, dog.labels, dog.misc) == ("NOUN", {"Gloss": "dog"}, "Gloss=dog")


def test_n_best_is_bounded_and_makes_blocks_smaller():
    analyze, sizes = fake_analyzer(threads=1), []
    with pytest.raises(HfMrlError, match="is 21, and the limit is 20"):
        analyze("כן", n_best=21)
    predict = analyze.predictor.predict
    analyze.predictor.predict = lambda some, **options: sizes.append(len(some)) or predict(some, **options)
    analyze.tokens([["כן"]] * 2000, n_best=20)
    assert sum(sizes) == 2000 and max(sizes) < 500


def test_a_model_for_text_says_that_it_cannot_disambiguate():
    with pytest.raises(CheckpointError, match="PtrNetMD"):
        fake_analyzer().disambiguate([])


def test_the_garbage_collector_is_left_as_it_was_found():
    usual = gc.get_threshold()
    assert {gc.get_threshold() for _ in fake_analyzer().stream(TEXTS)} == {usual}
    with pytest.raises(HfMrlError):
        fake_analyzer()([None])
    assert gc.get_threshold() == usual


class ThreadRecorder(PrefixPredictor):
    def __init__(self):
        self.threads = set()

    def predict(self, sentences, **options):
        self.threads.add(threading.current_thread())
        time.sleep(0.002)
        return super().predict(sentences, **options)


@pytest.mark.parametrize(("threads", "text", "workers"), [(1, TEXTS[4], 0), (3, "כן", 0), (3, TEXTS[4], 3)])
def test_threads_share_one_long_document_and_none_start_for_a_short_one(small_blocks, threads, text, workers):
    analyze = fake_analyzer(threads=threads)
    analyze.predictor = ThreadRecorder()
    analyze(text)
    assert len(analyze.predictor.threads - {threading.current_thread()}) == workers


def test_an_analyser_is_shared_by_threads_pickled_and_forked(small_blocks):
    analyze = fake_analyzer(threads=2)
    expected = analyze(TEXTS)
    assert pickle.loads(pickle.dumps(analyze))(TEXTS) == expected
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(analyze, [TEXTS] * 8)) == [expected] * 8
    with multiprocessing.get_context("fork").Pool(1) as processes:
        assert processes.apply_async(analyze, [TEXTS]).get(timeout=60) == expected
