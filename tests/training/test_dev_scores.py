from copy import deepcopy

import pytest
from support.parsed_hebrew import parsed_sentences

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.training.dev_scores import dev_scores


def labelled(labels):
    words = [
        Word(form, form, feats="", labels={"KEY": label})
        for form, label in zip("abc", labels.split(), strict=True)
    ]
    return [Sentence(None, 0, 0, [Token(word.form, 0, 0, [word]) for word in words])]


@pytest.mark.parametrize(
    ("gold", "predicted", "score"),
    [
        ("B-PER I-PER O", "B-PER O O", 0),
        ("B-PER E-PER S-LOC", "B-PER E-PER slip", 66.667),
        ("red blue O", "red O O", 66.667),
    ],
)
def test_entities_count_by_mention_and_other_labels_by_word(gold, predicted, score):
    assert dev_scores(labelled(gold), labelled(predicted), ["KEY"], ["KEY"]) == {"KEY": score}


def test_a_field_that_the_model_lacks_scores_nothing():
    same = labelled("O O O")
    assert dev_scores(same, same, ["form", "feats"], ["form", "lemma"]) == {"Words": 100, "UFeats": 0}


def test_a_base_without_a_parser_scores_nothing_on_gold_trees():
    gold = parsed_sentences(2)
    bare = deepcopy(gold)
    for word in (word for sentence in bare for word in sentence.words):
        word.head = word.deprel = None
    assert dev_scores(gold, bare, ["form", "head"], ["form"]) == {"Words": 100, "UAS": 0}
