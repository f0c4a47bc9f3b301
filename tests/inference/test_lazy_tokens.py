"""A sentence's tokens become objects when they are first read, and no caller can tell."""

import copy
import dataclasses
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest
from support.parsed_hebrew import toy_analyzer
from support.toy_hebrew import gold_sentences

from hf_mrl import Document, Sentence
from hf_mrl.documents import Part, packed_tokens
from hf_mrl.formats.writers import WRITERS

TEXT = "\n\n".join(" ".join(text for text, _ in each) for each in gold_sentences(12, seed=3))
TEXT += "\n\n a\u00a0b  \ufffd \ud800 x|y=z\t«שָׁלוֹם»."


@pytest.fixture
def analyze(tmp_path_factory):
    return toy_analyzer(tmp_path_factory)


def unread_and_read(analyze, text=TEXT, **options):
    unread, read = analyze([text, text], **options)
    assert read.words and all(map(packed_tokens, unread.sentences))
    assert not any(map(packed_tokens, read.sentences))
    return unread, read


@pytest.mark.parametrize("n_best", [None, 2])
@pytest.mark.parametrize("output", WRITERS)
def test_a_writer_gives_the_same_text_either_way(analyze, output, n_best):
    ours, theirs = (
        "".join(WRITERS[output].format([Part(d)])) for d in unread_and_read(analyze, n_best=n_best)
    )
    assert ours == theirs


@pytest.mark.parametrize(
    "view",
    [
        *(Document.to_dict, Document.to_rows, Document.term_spans, Document.entities),
        *(repr, dataclasses.asdict, dataclasses.astuple, copy.deepcopy),
        lambda document: document,
        lambda document: pickle.loads(pickle.dumps(document)),
        lambda document: orjson.dumps(document.sentences[0]),
        lambda document: dataclasses.replace(document.sentences[0], id="new"),
    ],
)
def test_every_view_is_the_same_either_way(analyze, view):
    unread, read = unread_and_read(analyze)
    assert view(unread) == view(read)


def test_a_pickle_holds_only_the_public_classes(analyze):
    assert b"packed" not in pickle.dumps(analyze(TEXT))


def test_a_change_is_kept_and_written_and_reaches_no_other_word(analyze):
    document, untouched = analyze(TEXT), analyze(TEXT).to_dict()
    shallow = copy.copy(document.sentences[0])
    word = shallow.tokens[0].words[0]
    word.lemma, word.labels["NER"] = "changed", "S-ORG"
    document.sentences[1].tokens = []
    assert document.words[0] is word and document.to_conllu().count("changed") == 1
    assert document.to_conllu().count("S-ORG") == 1 and document.sentences[1].words == []
    analyze(TEXT).to_dict()["sentences"][0]["tokens"][0]["words"][0]["labels"]["NER"] = "S-ORG"
    assert analyze(TEXT).to_dict() == untouched


def test_threads_that_read_at_once_get_the_same_objects(analyze):
    document, interval = analyze(TEXT * 20), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            seen = list(pool.map(lambda _: document.tokens, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert len({tuple(map(id, tokens)) for tokens in seen}) == 1


def test_a_sentence_is_still_a_plain_dataclass(analyze):
    assert type(analyze(TEXT).sentences[0]) is Sentence
    assert [field.name for field in dataclasses.fields(Sentence)][:4] == ["id", "start", "end", "tokens"]
