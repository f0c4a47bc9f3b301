import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lattice_samples import DATA, needs_data
from support.toy_hebrew import HIDDEN_THE, IN, THE, noun, possessed, toy_analyser

from hf_mrl.models.ptrnet.fitting import analysed_tokens, bare_reading
from hf_mrl.models.ptrnet.gold import read_gold
from hf_mrl.models.ptrnet.guesser import Request
from hf_mrl.models.ptrnet.matching import forms_and_tags
from hf_mrl.models.ptrnet.templates import learn_rewrite
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.text.normalizer import Normalizer

TEXTS = st.text("abמיה{}().\\_\n", min_size=1, max_size=8)


@given(TEXTS, TEXTS)
def test_a_rewrite_gives_back_its_example(source, target):
    assert learn_rewrite(source, target).apply(source) == target


@pytest.mark.parametrize(
    ("source", "target", "other", "expected"),
    [
        ("kitabı", "kitap", "dolabı", "dolap"),
        ("מדברים", "דיבר", "מבקשים", "ביקש"),
        ("evde", "ev", "okul", None),
    ],
)
def test_a_rewrite_carries_over_to_other_stems(source, target, other, expected):
    assert learn_rewrite(source, target).apply(other) == expected


@pytest.mark.parametrize(
    ("token", "path"),
    [("המזלג", (THE, noun("מזלג"))), ("במזלג", (IN, HIDDEN_THE, noun("מזלג"))), ("מזלגו", possessed("מזלג"))],
)
def test_an_unseen_stem_takes_the_clitics_of_seen_ones(token, path):
    assert not toy_analyser().seen(token)
    assert path in toy_analyser().analyse([token])[0]


@given(st.text(min_size=1, max_size=12))
def test_every_token_gets_an_analysis(token):
    [paths] = toy_analyser().analyse([token])
    assert paths
    assert all(word.form and word.upos for path in paths for word in path)


def test_it_survives_json():
    copy = TreebankAnalyser.from_dict(json.loads(json.dumps(toy_analyser().to_dict())))
    tokens = ["ספר", "ספרו", "במזלג"]
    assert copy.analyse(tokens) == toy_analyser().analyse(tokens)


@needs_data
def test_recall_on_turkish_dev():
    normalizer = Normalizer("tr")

    def tokens(split):
        sentences = read_gold(DATA / f"ud-2.2/UD_Turkish-IMST/tr_imst-ud-{split}.conllu").sentences
        return list(analysed_tokens(bare_reading(0, sentence, normalizer) for sentence in sentences))

    texts, gold = zip(*tokens("dev")[:2000], strict=True)
    found = TreebankAnalyser.fit(tokens("train"), normalizer).analyse(texts)
    hits = [
        forms_and_tags(path) in map(forms_and_tags, paths) for path, paths in zip(gold, found, strict=True)
    ]
    assert sum(hits) / len(hits) > 0.98


@given(st.lists(st.tuples(st.text("בהספרוa1.", min_size=1, max_size=9), st.integers(0, 5), st.booleans())))
def test_a_guess_does_not_depend_on_its_batch(fields):
    requests = [Request(*each) for each in fields]
    together = toy_analyser().guess(requests)
    assert together == [toy_analyser().guess([each])[0] for each in requests]
    assert all(
        min(each.limit, 1) <= len(found) <= each.limit for each, found in zip(requests, together, strict=True)
    )
