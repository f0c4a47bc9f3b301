"""The CATS paper's measures of segmentation: the F1 of Shao et al. 2018, and its error classes by rule."""

from collections.abc import Sequence
from typing import NamedTuple

from hf_mrl.documents import Token
from hf_mrl.scoring.pairing import Annotated, common_length, pair_sides, paired_tokens, paired_words
from hf_mrl.scoring.score import Score
from hf_mrl.text.alignment import word_spans

ERROR_CLASSES = (
    "over-split prefix",
    "under-split prefix",
    "over-split suffix",
    "under-split suffix",
    "artifact",
    "tokenization",
)
_CONTENT_TAGS = frozenset({"ADJ", "ADV", "NOUN", "NUM", "PROPN", "VERB"})

Spans = Sequence[tuple[int, int]]


class SegmentationError(NamedTuple):
    """A wrongly split token. `sentence` is the gold `sent_id`, or else the sentence's number."""

    sentence: str
    token: str
    gold: tuple[str, ...]
    predicted: tuple[str, ...]


def segmentation_score(gold: Annotated, predicted: Annotated, *, with_upos: bool = False) -> Score:
    """A sentence's matches are the longest common subsequence of its gold and predicted word forms.

    Where the sentence boundaries differ, the gold's are used for both. `with_upos` makes a word's
    tag part of it, which is the paper's POS F1.

    Args:
        gold: a document, or any number of documents or sentences.
        predicted: the same text, as a system has analysed it.
        with_upos: whether a word must have the right tag too.
    """
    left, right = paired_words(gold, predicted, lambda word: (word.form, with_upos and word.upos))
    return Score(list(map(common_length, left, right)), list(map(len, right)), list(map(len, left)))


def segmentation_errors(gold: Annotated, predicted: Annotated) -> dict[str, list[SegmentationError]]:
    """Each wrong gold token in one class. "tokenization" holds those that no predicted token spans.

    Args:
        gold: a document, or any number of documents or sentences.
        predicted: the same text, as a system has analysed it.
    """
    errors: dict[str, list[SegmentationError]] = {name: [] for name in ERROR_CLASSES}
    for left, right in paired_tokens(*pair_sides(gold, predicted)):
        forms = _forms(right.token) if right else ()
        if left and forms != _forms(left.token):
            sentence = left.sentence.id or str(left.span.gold_sentence + 1)
            error = SegmentationError(sentence, left.token.text, _forms(left.token), forms)
            errors[_classify(left.token, forms) if forms else "tokenization"].append(error)
    return errors


def _forms(token: Token) -> tuple[str, ...]:
    return tuple(word.form for word in token.words)


def _classify(gold: Token, predicted: tuple[str, ...]) -> str:
    """Compare what stands before and after the host word. A token wrong at both ends is a prefix error."""
    gold_spans, spans = word_spans(gold.text, _forms(gold)), word_spans(gold.text, predicted)
    gold_host = max(range(len(gold_spans)), key=lambda index: _host_rank(gold, gold_spans, index))
    start, end = gold_spans[gold_host]
    host = max(range(len(spans)), key=lambda index: min(end, spans[index][1]) - max(start, spans[index][0]))
    if predicted[host] not in _forms(gold) and _is_garbled(predicted, host, gold.text):
        return "artifact"
    sides = zip(("prefix", "suffix"), _affixes(gold_spans, gold_host), _affixes(spans, host), strict=True)
    # A boundary that moved is a splitting error only if neither side respells the token.
    can_move = "".join(predicted) == "".join(_forms(gold))
    for side, expected, found in sides:
        if found[0] != expected[0] or (can_move and found != expected):
            return f"{'over' if found > expected else 'under'}-split {side}"
    return "artifact"


def _host_rank(token: Token, spans: Spans, index: int) -> tuple[bool, bool, int]:
    word, (start, end) = token.words[index], spans[index]
    return word.upos in _CONTENT_TAGS, not word.form.startswith("_"), end - start


def _affixes(spans: Spans, host: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The words and the letters that are split off before the host, and after it."""
    return (host, spans[host][0]), (len(spans) - 1 - host, spans[-1][1] - spans[host][1])


def _is_garbled(forms: tuple[str, ...], host: int, token: str) -> bool:
    letters = forms[host].strip("_")
    # A suffix may change its host's last letter, as in Hebrew's construct state.
    return (letters if host == len(forms) - 1 else letters[:-1]) not in token
