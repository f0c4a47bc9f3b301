"""What a Trainer makes of its model's analysis of dev: scores, and a calibration of its confidences."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hf_mrl.documents import Sentence, Token
from hf_mrl.documents.entities import is_label
from hf_mrl.models.predictions import Calibration
from hf_mrl.scoring import Score, conll18_scores
from hf_mrl.scoring.entities import entity_score
from hf_mrl.training.treebank import annotates

_METRIC_OF_FIELD = {
    "form": "Words",
    "upos": "UPOS",
    "feats": "UFeats",
    "lemma": "Lemmas",
    "head": "UAS",
    "deprel": "LAS",
}


def dev_scores(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], fields: Sequence[str], filled: Sequence[str]
) -> dict[str, float]:
    """The F1 of each of `fields` as a percentage, which is 0 unless the model has `filled` it.

    A field is scored on the sentences that annotate it, and is left out if there are none.
    """

    def sides(places: tuple[int, ...]) -> tuple[list[Sentence], list[Sentence]]:
        return [gold[place] for place in places], [predicted[place] for place in places]

    standard = cache(lambda places: conll18_scores(*sides(places)))
    scores = {}
    for field in dict.fromkeys([*_METRIC_OF_FIELD, *fields]):
        places = tuple(place for place, sentence in enumerate(gold) if annotates(sentence, field))
        if places and field in fields and field != "xpos":
            name = _METRIC_OF_FIELD.get(field)
            scores[name or field] = 0.0
            if field in filled:
                score = standard(places)[name] if name else _label_score(*sides(places), field)
                scores[name or field] = round(100 * score.f1, 3)
    return scores


def _label_score(gold: Sequence[Sentence], predicted: Sequence[Sentence], column: str) -> Score:
    """Over mentions if the gold has BIO or BIOSE labels, and otherwise over each token's labelled words."""

    def labelled(token: Token) -> list[tuple[str, str]]:
        pairs = [(word.form, (word.labels or {}).get(column, "")) for word in token.words]
        return [pair for pair in pairs if pair[1] not in ("", "O")]

    if all(is_label(label) for each in gold for token in each.tokens for _, label in labelled(token)):
        return entity_score(*([_entity_labels(each, column) for each in side] for side in (gold, predicted)))
    score = Score.zeros(1)
    for theirs, ours in _token_pairs(gold, predicted):
        score.add(0, labelled(theirs), labelled(ours))
    return score


def _entity_labels(sentence: Sentence, column: str) -> list[tuple[str, str]]:
    """A slip in the training data can teach a label that names no mention, and must not stop the run."""
    pairs = ((word.form, (word.labels or {}).get(column, "")) for word in sentence.words)
    return [(form, label if is_label(label) else "O") for form, label in pairs]


def as_metrics(scores: dict[str, float], prefix: str) -> dict[str, float]:
    counted = [value for name, value in scores.items() if "/" not in name]
    scores = scores | {"score": round(sum(counted) / max(len(counted), 1), 3)}
    return {f"{prefix}_{name.lower()}": value for name, value in scores.items()}


def _token_pairs(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[tuple[Token, Token]]:
    return [
        pair
        for theirs, ours in zip(gold, predicted, strict=True)
        for pair in zip(theirs.tokens, ours.tokens, strict=True)
    ]


def calibrate(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Calibration:
    pairs = _token_pairs(gold, predicted)
    scores = np.log(np.clip([ours.score for _, ours in pairs], 5e-5, 1 - 5e-5))
    return Calibration.fit(scores, np.array([is_right(*pair) for pair in pairs], float))


def is_right(gold: Token, predicted: Token) -> bool:
    """What a token's score is the probability of. A tag that the gold lacks cannot be wrong."""
    return len(gold.words) == len(predicted.words) and all(
        theirs.form == ours.form and theirs.upos in (None, ours.upos)
        for theirs, ours in zip(gold.words, predicted.words, strict=True)
    )
