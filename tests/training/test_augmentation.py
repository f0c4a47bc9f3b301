import copy
import re
from random import Random

import pytest
from support.treebanks import treebank

from hf_mrl.text.normalizer import Normalizer
from hf_mrl.training.augmentation import Augmenter

TREEBANKS = {
    "he": [
        "נסענו/VERB ו/CCONJ+ל/ADP+חיפה/PROPN ב/ADP+1990/NUM|./PUNCT",
        'ה/DET+ילד/NOUN קרא/VERB ב/ADP+"/PUNCT+עיתון/NOUN|"/PUNCT|./PUNCT',
    ],
    "ar": ["سافر/VERB ب/ADP+ثلاثة/NUM كتب/NOUN ل/ADP+لندن/X|./PUNCT"],
    "tr": ["Dün/NOUN İzmir'de/PROPN yirmi/NUM litre/NOUN+lik/ADP şişe/NOUN aldı/VERB|./PUNCT"],
}


def copies(language):
    sentences = treebank(TREEBANKS[language] * 3)
    augment, rng = Augmenter(sentences, Normalizer(language)), Random(0)
    return [changed for _ in range(400) for sentence in sentences if (changed := augment(sentence, rng))]


def written(sentence):
    return " ".join("+".join(f"{word.form}/{word.upos}" for word in token.words) for token in sentence.tokens)


@pytest.mark.parametrize(
    ("language", "patterns"),
    [
        (
            "he",
            [
                r"ל/ADP\+[A-Z]\w+/PROPN",
                r"ו/CCONJ\+ל/ADP -/PUNCT [A-Z]\w+/PROPN",
                r"ב/ADP -/PUNCT \d+:\d\d/NUM",
                r"ל/ADP\+\"/PUNCT\+חיפה/PROPN \"/PUNCT",
                r"[גזצ]'\w+/PROPN",
                r"https://\S+/SYM",
                r"^נסענו/VERB$",
                r"^נסענו.*NUM$",
            ],
        ),
        ("ar", [r"ب/ADP \d+/NUM", r"ل/ADP\+[A-Z]\w+/X", r'ل/ADP "/PUNCT لندن/X', r"#\w+/X"]),
        (
            "tr",
            [
                r"[A-Z]+/NOUN\+'lik/ADP",
                r"[A-Z]{2,4}'de/PROPN",
                "İZMİR'DE",
                "izmir'de",
                r"\d+\./NUM",
                r"%/SYM \d",
            ],
        ),
    ],
)
def test_shows_what_the_treebank_lacks(language, patterns):
    lines = [written(sentence) for sentence in copies(language)]
    assert [pattern for pattern in patterns if not any(re.search(pattern, line) for line in lines)] == []


@pytest.mark.parametrize("language", TREEBANKS)
def test_words_still_spell_their_tokens(language):
    for sentence in copies(language):
        assert sentence.tokens
        for token in sentence.tokens:
            assert "".join(word.form for word in token.words) == token.text
            assert all(word.form and word.lemma and word.upos for word in token.words)


def test_is_repeatable_and_leaves_the_treebank_alone():
    sentences = treebank(TREEBANKS["he"] * 3)
    before = copy.deepcopy(sentences)
    augment = Augmenter(sentences, Normalizer("he"))
    first, second = ([augment(s, Random(seed)) for seed in range(100) for s in sentences] for _ in range(2))
    assert first == second and sentences == before


def test_a_treebank_without_lemmas_gets_none():
    sentences = treebank(TREEBANKS["ar"])
    for word in sentences[0].words:
        word.lemma = None
    augment, rng = Augmenter(sentences, Normalizer("ar")), Random(0)
    changed = filter(None, (augment(sentences[0], rng) for _ in range(300)))
    assert {word.lemma for sentence in changed for word in sentence.words} == {None}
