"""What a Trainer makes of its model's analysis of dev: scores, and a calibration of its confidences."""

from collections.abc import Sequence

import numpy as np

from hf_mrl.documents import Sentence, Token
from hf_mrl.models.predictions import Calibration
from hf_mrl.scoring import Score, conll18_scores, labelled_entity_score
from hf_mrl.scoring.entities import is_label

_METRIC_OF_FIELD = {"form": "Words", "upos": "UPOS", "feats": "UFeats", "lemma": "Lemmas"}


def dev_scores(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], fields: Sequence[str], filled: Sequence[str]
) -> dict[str, float]:
    """The F1 of each of `fields` as a percentage, which is 0 unless the model has `filled` it."""
    standard = conll18_scores(gold, predicted)
    scores = {field: standard[name] for field, name in _METRIC_OF_FIELD.items() if field in fields}
    for column in fields:
        if column not in _METRIC_OF_FIELD and column != "xpos":
            scores[column] = _label_score(gold, predicted, column)
    return {
        _METRIC_OF_FIELD.get(field, field): round(100 * score.f1, 3) if field in filled else 0.0
        for field, score in scores.items()
    }


def _label_score(gold: Sequence[Sentence], predicted: Sequence[Sentence], column: str) -> Score:
    """Over mentions if the gold has BIO or BIOSE labels, and otherwise over each token's labelled words."""

    def labelled(token: Token) -> list[tuple[str, str]]:
        pairs = [(word.form, (word.labels or {}).get(column, "")) for word in token.words]
        return [pair for pair in pairs if pair[1] not in ("", "O")]

    if all(is_label(label) for each in gold for token in each.tokens for _, label in labelled(token)):
        # A slip in the training data can teach a label that names no mention, and must not stop the run.
        for labels in (word.labels for each in predicted for word in each.words):
            if labels and not is_label(labels.get(column, "O")):
                del labels[column]
        return labelled_entity_score(gold, predicted, label=column)
    score = Score.zeros(1)
    for theirs, ours in _token_pairs(gold, predicted):
        score.add(0, labelled(theirs), labelled(ours))
    return score


def as_metrics(scores: dict[str, float], prefix: str) -> dict[str, float]:
    scores = scores | {"score": round(sum(scores.values()) / len(scores), 3)}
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
    """What a token's score is the probability of."""
    return [(w.form, w.upos) for w in gold.words] == [(w.form, w.upos) for w in predicted.words]
