"""Our scores against the official scorer's, on treebanks that are perturbed at random."""

import io
from copy import deepcopy
from itertools import pairwise
from random import Random

import pytest
from support.lattice_samples import DATA, needs_data
from udtools import udeval

from hf_mrl import Document, HfMrlError, Sentence, Token, Word, read_conllu
from hf_mrl.scoring import conll18_scores

LABELS = {
    "lemma": [None, "a", "b"],
    "upos": [None, "NOUN", "ADP"],
    "xpos": [None, "N"],
    "feats": ["", "Case=Nom", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom", "Case=Nom|Local=Yes"],
    "deprel": ["obj", "nmod", "nmod:poss", "case", "det", "punct"],
}


def random_word(form, random):
    return Word("", form, **{name: random.choice(values) for name, values in LABELS.items()})


def random_token(text, random):
    forms = [text] if random.random() < 0.5 else random.choices(["a", "A", "b", text], k=random.randint(2, 4))
    return Token(text, 0, 0, [random_word(form, random) for form in forms])


def cut(items, rate, random):
    inner = [index for index in range(1, len(items)) if random.random() < rate]
    return [items[start:end] for start, end in pairwise([0, *inner, len(items)])]


def with_tree(tokens, random):
    """Mostly the same shape each time, so that many heads agree."""
    sentence = Sentence(None, 0, 0, tokens, [])
    for index, word in enumerate(sentence.words):
        word.head = random.randint(1, index) if index and random.random() < 0.2 else index
    return sentence


def random_treebank(random):
    texts = cut("".join(random.choices("abA", k=120)), 0.4, random)
    tokens = [random_token(text if len(text) < 4 else f"{text[0]} {text[1:]}", random) for text in texts]
    return [with_tree(group, random) for group in cut(tokens, 0.15, random)]


def perturbed(sentences, random):
    """Other tokens, words, labels, heads and sentence boundaries over the same text."""
    result = []
    for sentence in deepcopy(sentences):
        tokens = []
        for group in cut(sentence.tokens, 0.9, random):
            if len(group) > 1 or random.random() < 0.1:
                text = "".join(token.text for token in group).replace(" ", "")
                group = [random_token(piece, random) for piece in cut(text, 0.3, random)]
            tokens += group
        for word in (word for token in tokens for word in token.words if random.random() < 0.3):
            name = random.choice(list(LABELS))
            setattr(word, name, random.choice(LABELS[name]))
        if result and random.random() < 0.1:
            tokens = result.pop().tokens + tokens
        for group in cut(tokens, 0.03, random):
            intact = [t.text for t in group] == [t.text for t in sentence.tokens] and group == sentence.tokens
            result.append(sentence if intact else with_tree(group, random))
    return result


def assert_official(gold, predicted):
    files = (io.StringIO(Document(None, "", side).to_conllu()) for side in (gold, predicted))
    official = udeval.evaluate(*(udeval.load_conllu(file, "file", {}) for file in files))
    ours = conll18_scores(gold, predicted)
    assert set(ours) == set(official) - {"ELAS", "EULAS"}
    for name, score in ours.items():
        theirs = official[name]
        counts = sum(score.correct), sum(score.predicted), sum(score.gold)
        assert counts == (theirs.correct, theirs.system_total, theirs.gold_total), name
        assert (score.precision, score.recall, score.f1) == (theirs.precision, theirs.recall, theirs.f1), name


def test_random_treebanks_score_as_they_do_officially():
    for seed in range(200):
        random = Random(seed)
        gold = random_treebank(random)
        assert_official(gold, perturbed(gold, random))


@needs_data
@pytest.mark.parametrize("name", ["UD_Hebrew-HTB/he_htb", "UD_Turkish-IMST/tr_imst"])
def test_real_treebanks_score_as_they_do_officially(name):
    gold = [s for document in read_conllu(DATA / f"ud-2.5/{name}-ud-dev.conllu") for s in document.sentences]
    assert_official(gold, perturbed(gold, Random(0)))


def test_output_without_trees_loses_only_the_tree_scores():
    gold = random_treebank(random := Random(0))
    predicted = perturbed(gold, random)
    with_trees = conll18_scores(gold, predicted)
    for word in (word for sentence in predicted for word in sentence.words):
        word.head = word.deprel = None
    assert conll18_scores(gold, predicted) == dict(list(with_trees.items())[:8])


def test_different_texts_are_refused_with_the_place():
    gold = random_treebank(Random(0))
    with pytest.raises(HfMrlError, match=f"gold sentence {len(gold)} on.*prediction nothing more"):
        conll18_scores(gold, gold[:-1])
    with pytest.raises(HfMrlError, match="expected documents or sentences"):
        conll18_scores("gold.conllu", "predicted.conllu")
