import statistics
from functools import cache
from random import Random

import pytest

from hf_mrl import HfMrlError, Sentence, Token, Word
from hf_mrl.scoring import (
    Score,
    aligned_mset,
    bootstrap_interval,
    entity_score,
    labelled_entity_score,
    mset_score,
    paired_bootstrap,
    segmentation_errors,
    segmentation_score,
)
from hf_mrl.scoring.pairing import common_length


def sentence(*tokens):
    """A token is "text" or "text=form+form", and a form may end in /TAG."""
    built = []
    for token in tokens:
        text, _, analysis = token.partition("=")
        pieces = [word.partition("/") for word in (analysis or text).split("+")]
        built.append(Token(text, 0, 0, [Word("", form, upos=tag or None) for form, _, tag in pieces]))
    return Sentence(None, 0, 0, built)


def counts(score):
    return sum(score.correct), sum(score.predicted), sum(score.gold)


def test_the_example_of_the_paper():
    score = aligned_mset(predictions=[[["b/IN", "bit/NOUN"]]], references=[[["b/IN", "h/DET", "bit/NOUN"]]])
    assert score.to_dict() == {"precision": 1.0, "recall": 2 / 3, "f1": 0.8}


def test_mset_agrees_with_crossing_out_and_is_symmetric():
    random = Random(0)
    for _ in range(200):
        left, right = (
            [random.choices(["a", "b", ("a", "X"), 1], k=random.randrange(5)) for _ in range(4)] for _ in "lr"
        )
        matches = sum(min(a.count(x), b.count(x)) for a, b in zip(left, right, strict=True) for x in set(a))
        score = aligned_mset(predictions=[left], references=[right])
        assert counts(score) == (matches, sum(map(len, left)), sum(map(len, right)))
        assert aligned_mset(predictions=[right], references=[left]).recall == score.precision


@pytest.mark.parametrize(
    "predictions",
    [
        None,
        "a",
        ["a"],
        [["a"]],
        [[("a", "X")]],
        [[[["a"]]]],
        [[[None]]],
        [[["a"], ["b"]]],
        [[["a"]], [["a"]]],
    ],
)
def test_a_wrong_shape_is_refused_with_the_right_one(predictions):
    with pytest.raises(HfMrlError, match=r"predictions.*sentences > tokens > signatures, as in \[\[\["):
        aligned_mset(predictions=predictions, references=[[["a"]]])


def test_on_documents_an_unpaired_token_is_wrong_and_sentence_boundaries_do_not_matter():
    gold = [sentence("ab=a+b", "cd=c+d"), sentence("e")]
    predicted = [sentence("a", "b"), sentence("cd=d+c", "e")]
    score = mset_score(gold, predicted, fields=["form"])
    assert (score.correct, score.predicted, score.gold) == ([2, 1], [4, 1], [4, 1])
    assert counts(segmentation_score(gold, predicted)) == (4, 5, 5)


def test_the_dependency_mset_compares_the_forms_of_heads():
    gold, predicted = sentence("bbit=b+h+bit", "gr"), sentence("bbit=b+bit", "gr")
    trees = {"b": "case", "h": "det", "bit": "obl", "gr": "root"}
    for words, heads in ((gold.words, [3, 3, 4, 0]), (predicted.words, [3, 3, 0])):
        for word, head in zip(words, heads, strict=True):
            word.head, word.deprel = head, trees[word.form]
    assert counts(mset_score([gold], [predicted], fields=["form", "head", "deprel"])) == (2, 3, 4)


def test_common_length_agrees_with_its_definition():
    @cache
    def longest(a, b):
        if not (a and b):
            return 0
        return 1 + longest(a[1:], b[1:]) if a[0] == b[0] else max(longest(a[1:], b), longest(a, b[1:]))

    random = Random(0)
    for _ in range(300):
        a, b = ("".join(random.choices("abc", k=random.randrange(14))) for _ in "ab")
        assert common_length(a, b) == longest(a, b)


def labelled(text):
    return [[tuple(item.split("/")) for item in text.split()]]


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ("h/B-ORG bank/E-ORG x/O", "x/O hbank/S-ORG", (1, 1, 1)),
        ("dan/S-PER dan/S-PER", "dan/S-PER dan/S-GPE", (1, 2, 2)),
        ("a/B-ORG b/I-ORG c/E-ORG", "a/B-ORG b/O c/E-ORG", (0, 2, 1)),
        ("a/B-ORG b/I-ORG c/B-PER", "a/B-ORG b/I-ORG c/O", (1, 1, 2)),
        ("lh/O^B-ORG bank/E-ORG", "lh/B-ORG^I-ORG bank/I-ORG^E-ORG", (1, 1, 1)),
    ],
)
def test_entities_are_multisets_of_joined_forms(gold, predicted, expected):
    assert counts(entity_score(labelled(gold), labelled(predicted))) == expected


def test_entities_in_documents_may_have_different_words():
    gold, predicted = sentence("hbank=h+bank"), sentence("hbank")
    for word, label in zip([*gold.words, *predicted.words], ["B-ORG", "E-ORG", "S-ORG"], strict=True):
        word.labels = {"NER": label}
    assert labelled_entity_score([gold], [predicted]).f1 == 1


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ("בצל", "בצל=ב+צל", "over-split prefix"),
        ("בגן=ב+גן", "בגן=ב+ה_+גן", "over-split prefix"),
        ("ובגן=ו+ב+גן", "ובגן=ו+בגן", "under-split prefix"),
        ("כשבא=כש/SCONJ+בא/VERB", "כשבא=כ+שבא", "under-split prefix"),
        ("ספרו", "ספרו=ספר_+_של_+_הוא", "over-split suffix"),
        ("evdeydi=evde/NOUN+ydi/AUX", "evdeydi", "under-split suffix"),
        ("בגינה=ב+גינה", "בגינה=ב+גננה", "artifact"),
        ("ספרה=ספר_+_של_+_היא", "ספרה=ספר_+_של_+_הוא", "artifact"),
        ("אבג", "א בג", "tokenization"),
    ],
)
def test_error_classes(gold, predicted, expected):
    errors = segmentation_errors([sentence("ok", gold)], [sentence("ok", *predicted.split())])
    assert {name: [e.token for e in found] for name, found in errors.items() if found} == {
        expected: [gold.partition("=")[0]]
    }


def accuracy(correct):
    return Score(list(correct), [1] * len(correct), [1] * len(correct))


def test_the_interval_is_as_wide_as_theory_says():
    correct = [1] * 320 + [0] * 80
    margin = 1.96 * statistics.pstdev(correct) / 20
    assert bootstrap_interval(accuracy(correct)) == pytest.approx((0.8 - margin, 0.8 + margin), abs=0.005)


def test_pairing_finds_a_gain_that_the_intervals_hide():
    baseline, better = accuracy([1] * 200 + [0] * 200), accuracy([1] * 210 + [0] * 190)
    assert bootstrap_interval(baseline).high > better.f1
    comparison = paired_bootstrap(baseline, better)
    assert comparison.p_value < 0.01 and 0 < comparison.interval.low < comparison.difference
    assert comparison == paired_bootstrap(baseline, better)
    assert paired_bootstrap(better, baseline).p_value == comparison.p_value
    assert paired_bootstrap(baseline, baseline) == (0, (0, 0), 1)
    assert paired_bootstrap(baseline, accuracy([0] * 199 + [1] * 201)).p_value > 0.5
    with pytest.raises(HfMrlError, match="same gold"):
        paired_bootstrap(baseline, accuracy([1]))
