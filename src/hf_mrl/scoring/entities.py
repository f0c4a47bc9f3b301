"""Entity F1: NEMO's (Bareket and Tsarfaty 2021), for which the words may differ, and that on tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.documents.entities import KEY, is_label, read_mentions
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.mentions import Mention, usual_name
from hf_mrl.scoring.pairing import Annotated, Side, pair_sides, paired_words, without_spaces
from hf_mrl.scoring.score import Score
from hf_mrl.text.alignment import word_spans

Labelled = Sequence[tuple[str, str]]
# The categories to score, each with the one that it counts as. None scores all as they are.
Classes = Mapping[str, str] | None


def entity_score(
    gold: Sequence[Labelled], predicted: Sequence[Labelled], *, classes: Classes = None
) -> Score:
    """Score sentences of (form, label) as multisets of (joined forms, category), positions ignored.

    Labels are BIO or BIOSE, and give the mentions that `Document.entities` does. PERSON is PER, and so on.

    Args:
        gold: for each sentence, its words' forms and labels.
        predicted: the same number of sentences, whose words may differ.
        classes: the only categories to score, each with the one that it counts as.
    """
    if len(gold) != len(predicted):
        raise HfMrlError(f"the gold has {len(gold)} sentences, and the prediction {len(predicted)}")
    score = Score.zeros(len(gold))
    for number, sentences in enumerate(zip(gold, predicted, strict=True)):
        score.add(number, *(_spelt_mentions(each, classes) for each in sentences))
    return score


def labelled_entity_score(
    gold: Annotated, predicted: Annotated, *, label: str = KEY, classes: Classes = None
) -> Score:
    """`entity_score` over documents, whose words hold their entity labels in `word.labels[label]`.

    Args:
        gold: a document, or any number of documents or sentences.
        predicted: the same text, as a system has analysed it.
        label: the key of the entity labels. A word without one is outside any entity.
        classes: the only categories to score, each with the one that it counts as.
    """
    sides = paired_words(gold, predicted, lambda word: (word.form, label_of(word, label)))
    return entity_score(*sides, classes=classes)


def token_entity_score(
    gold: Sequence[Labelled], predicted: Annotated, *, label: str = KEY, classes: Classes = None
) -> Score:
    """For a corpus that labels written tokens. A predicted mention counts as the gold tokens that it touches.

    Args:
        gold: for each sentence, its tokens and their labels.
        predicted: the same text as a system has analysed it, whose boundaries may all differ.
        label: the key of the entity labels in `word.labels`.
        classes: the only categories to score, each with the one that it counts as.
    """
    sentences = [Sentence(None, 0, 0, [Token(text, 0, 0, []) for text, _ in each]) for each in gold]
    gold_side, predicted_side = pair_sides(sentences, predicted)
    ends = [token.span.end for token in gold_side.tokens]
    found: list[list[tuple[str, int, int]]] = [[] for _ in gold]
    for category, start, end in _placed_mentions(predicted_side, label, classes):
        first, last = bisect_right(ends, start), bisect_left(ends, end)
        found[gold_side.tokens[first].span.gold_sentence].append((category, first, last + 1))
    score, offset = Score.zeros(len(gold)), 0
    for number, sentence in enumerate(gold):
        mentions = _mentions([each for _, each in sentence], classes)
        score.add(
            number, [(name, offset + at.start, offset + at.stop) for name, at in mentions], found[number]
        )
        offset += len(sentence)
    return score


def label_of(word: Word, key: str) -> str:
    return (word.labels or {}).get(key) or "O"


def _placed_mentions(side: Side, key: str, classes: Classes) -> Iterator[tuple[str, int, int]]:
    """Those that have letters, with their places in the text without its spaces."""
    for sentence, offset in zip(side.sentences, side.starts, strict=True):
        sizes = (
            len(without_spaces(token.text[start:end]))
            for token in sentence.tokens
            for start, end in word_spans(token.text, tuple(word.form for word in token.words))
        )
        edges = list(accumulate(sizes, initial=offset))
        for category, span in _mentions([label_of(word, key) for word in sentence.words], classes):
            if edges[span.start] < edges[span.stop]:
                yield category, edges[span.start], edges[span.stop]


def _spelt_mentions(sentence: Labelled, classes: Classes) -> list[tuple[str, str]]:
    mentions = _mentions([label for _, label in sentence], classes)
    return [("".join(form for form, _ in sentence[span]), category) for category, span in mentions]


def _mentions(labels: Sequence[str], classes: Classes) -> Iterable[Mention]:
    for label in labels:
        if not is_label(label):
            raise HfMrlError(f"{label!r} is not an entity label such as O, B-PER, I-PER, E-PER or S-PER")
    named = ((usual_name(category), span) for category, span in read_mentions(labels))
    return named if classes is None else ((classes[name], span) for name, span in named if name in classes)


def parse_classes(groups: Iterable[str]) -> Classes:
    """Of "PER" and "LOC+GPE+FAC", say, in which the last two count as LOC. None if there is no group."""
    names = [[usual_name(name) for name in group.split("+")] for group in groups]
    return {name: group[0] for group in names for name in group} or None
