"""Learning a splitter's habits: put its questions to the treebank's text, and fit the answers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

import numpy as np

from hf_mrl.documents import Sentence
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitting.atoms import WORDS, Habits, Question, describe, junction_questions
from hf_mrl.text.splitting.stops import STOPS, Ask, Paragraph, StopFinder
from hf_mrl.text.splitting.tokenizer import Tokenizer
from hf_mrl.text.splitting.unspaced import LONGEST_WORD, WordPaths, is_letter, letter_questions
from hf_mrl.text.token_kinds import is_private

Example = tuple[Question, bool]
_Item = TypeVar("_Item")

_LEAST_COUNT = 3  # Anything rarer is taken for a typing error.
_UNSPACED_SHARE = 0.05
_BARE_END_SHARE = 0.03
_MOST_LETTER_EXAMPLES = 300_000
_FOLDS = 10
# In a feature's name, such as "s 99 999", these give the lengths of numbers and not their digits.
_NUMBER_SHAPE = re.compile(r"(?<= )9+(?!\S)")


@dataclass(slots=True)
class _Gold:
    """A paragraph of the treebank. Offsets count from its start."""

    text: str = ""
    tokens: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: set[int] = field(default_factory=set)
    sentence_ends: set[int] = field(default_factory=set)


def learn_habits(sentences: Sequence[Sentence], normalizer: Normalizer, learn_sentence_ends: bool) -> Habits:
    """Each stage learns from the tokens that the stages before it really give."""
    paragraphs = [_lay_out(group) for group in _paragraphs(sentences)]
    habits = Habits(junctions=fit_weights(_junction_examples(paragraphs, normalizer)))
    _learn_letters(habits, paragraphs, normalizer)
    _learn_spaces(habits, paragraphs, normalizer)
    if learn_sentence_ends:
        _list_stops(habits, sentences, normalizer)
    _learn_stops(habits, paragraphs, normalizer, learn_sentence_ends)
    return habits


def _paragraphs(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    sentences = [each for each in sentences if each.tokens]
    groups: list[list[Sentence]] = []
    has_headings = _has_unmarked_headings(sentences)
    for sentence in sentences:
        if not groups or _opens(sentence, "par|doc") or (has_headings and _lacks_stop(groups[-1][-1])):
            groups.append([])
        groups[-1].append(sentence)
    return groups


def _has_unmarked_headings(sentences: Sequence[Sentence]) -> bool:
    """Whether those without a stop are headings and list items, whose line breaks the treebank has lost.

    Laid out as running text, they would teach that sentences end after a bracket or a noun.
    """
    bare = sum(_lacks_stop(each) and each.tokens[-1].text[0].isalnum() for each in sentences)
    is_minority = _BARE_END_SHARE * len(sentences) < bare < len(sentences) / 2
    return is_minority and not any(_opens(each, "par") for each in sentences)


def _opens(sentence: Sentence, units: str) -> bool:
    return any(re.match(rf"#\s*new({units})", line) for line in sentence.comments or ())


def _lacks_stop(sentence: Sentence) -> bool:
    return not any(STOPS.intersection(token.text) for token in sentence.tokens[-2:])


def _lay_out(sentences: list[Sentence]) -> _Gold:
    parts: list[str] = []
    gold, length, previous_end = _Gold(), 0, None
    for sentence in sentences:
        for token in sentence.tokens:
            gap = "" if previous_end in (None, token.start) else " "
            parts += gap, token.text
            gold.tokens.append(token.text)
            gold.starts.append(length + len(gap))
            length += len(gap) + len(token.text)
            gold.ends.add(length)
            previous_end = token.end
        gold.sentence_ends.add(length)
    gold.text = "".join(parts)
    return gold


def _junction_examples(paragraphs: list[_Gold], normalizer: Normalizer) -> Iterator[Example]:
    for gold in paragraphs:
        for chunk in re.finditer(r"\S+", gold.text):
            if not chunk[0].isalpha():
                for question in junction_questions(chunk[0], normalizer):
                    yield question, chunk.start() + question.offset in gold.ends


def _learn_letters(habits: Habits, paragraphs: list[_Gold], normalizer: Normalizer) -> None:
    def plain(token: str) -> str:
        return normalizer.lower(normalizer.normalize(token))

    words = [plain(token) for gold in paragraphs for token in gold.tokens]
    endings = Counter(
        plain(token)
        for gold in paragraphs
        for token, start in zip(gold.tokens, gold.starts, strict=True)
        if start and token[:1].isalpha() and is_letter(gold.text[start - 1])
    )
    if endings.total() > _UNSPACED_SHARE * len(words):
        habits.endings = None
        habits.lexicon = dict(
            Counter(word for word in words if len(word) <= LONGEST_WORD and not is_private(word))
        )
    else:
        habits.endings = sorted(ending for ending, count in endings.items() if count >= _LEAST_COUNT)
    if habits.endings != []:
        habits.letters = fit_weights(_letter_examples(habits, paragraphs, normalizer, words))


def _letter_examples(
    habits: Habits, paragraphs: list[_Gold], normalizer: Normalizer, words: list[str]
) -> Iterator[Example]:
    """A stretch of text is asked about with the other stretches' words, as new text will have unseen ones."""
    tokenizer = Tokenizer(normalizer, Habits(junctions=habits.junctions))
    runs = [(gold, *run) for gold in paragraphs for run in zip(*tokenizer.tokenize(gold.text), strict=True)]
    asked = 0
    for fold in range(_FOLDS):
        others = WordPaths(Counter(habits.lexicon) - Counter(_stretch(words, fold)))
        for gold, token, start in _stretch(runs, fold):
            for question in letter_questions(token, normalizer, words=others, endings=habits.endings):
                asked += 1
                yield question, start + question.offset in gold.ends
        if asked > _MOST_LETTER_EXAMPLES:
            return


def _stretch(items: list[_Item], fold: int) -> list[_Item]:
    return items[len(items) * fold // _FOLDS : len(items) * (fold + 1) // _FOLDS]


def _learn_spaces(habits: Habits, paragraphs: list[_Gold], normalizer: Normalizer) -> None:
    kinds = Counter(
        f"{describe(left, normalizer).kind} {describe(right, normalizer).kind}"
        for gold in paragraphs
        for token in gold.tokens
        for left, right in pairwise(token.split())
    )
    habits.spaced_kinds = sorted(pair for pair, count in kinds.items() if count >= _LEAST_COUNT)
    if habits.spaced_kinds:
        tokenizer = Tokenizer(normalizer, habits)
        habits.spaces = fit_weights(
            (question, question.offset - 1 in gold.ends)
            for gold in paragraphs
            for _, question in tokenizer.space_questions(gold.text, *tokenizer.tokenize(gold.text))
        )


def _list_stops(habits: Habits, sentences: Sequence[Sentence], normalizer: Normalizer) -> None:
    """Look at the sentences that have no usual stop near their end, although the paragraph goes on."""
    unstopped = [
        describe(sentence.tokens[-1].text, normalizer)
        for group in _paragraphs(sentences)
        for sentence in group[:-1]
        if _lacks_stop(sentence)
    ]
    signs = Counter(atom.key[0] for atom in unstopped if atom.kind not in WORDS)
    habits.stops = sorted(sign for sign, count in signs.items() if count >= _LEAST_COUNT)
    habits.words_end_sentences = len(unstopped) - signs.total() > _BARE_END_SHARE * len(sentences)


def _learn_stops(
    habits: Habits, paragraphs: list[_Gold], normalizer: Normalizer, learn_sentence_ends: bool
) -> None:
    tokenizer, finder = Tokenizer(normalizer, habits), StopFinder(habits)
    full_stops: list[Example] = []
    sentence_ends: list[Example] = []
    for gold in paragraphs:
        paragraph = Paragraph(*tokenizer.tokenize(gold.text), normalizer)
        stands_alone = _recorder(full_stops, gold.ends)
        list(
            finder.find(
                paragraph,
                stands_alone=stands_alone,
                ends_sentence=_recorder(sentence_ends, gold.sentence_ends),
            )
        )
    habits.full_stops = fit_weights(full_stops)
    if learn_sentence_ends:
        habits.sentence_ends = fit_weights(sentence_ends)


def _recorder(examples: list[Example], offsets: set[int]) -> Ask:
    """Answer as the treebank does, and keep the question."""

    def ask(question: Question) -> bool:
        examples.append((question, question.offset in offsets))
        return examples[-1][1]

    return ask


_STEPS = 150
_STEP_SIZE = 0.2
# A question's first feature is the one to generalise by, so a few examples should move it most.
_KEY_FEATURE_DISCOUNT = 0.1


def fit_weights(
    examples: Iterable[tuple[Question, bool]], *, l1: float = 0.3, l2: float = 0.05
) -> dict[str, float]:
    """Proximal Adam on the whole set, so the result is deterministic. Most weights end at zero."""
    counts = Counter(
        (question.prior, tuple(question.features), truth)
        for question, truth in examples
        if not question.is_settled
    )
    if all((prior > 0) == truth for prior, _, truth in counts):
        return {}
    ids: dict[str, int] = {}
    columns = np.array([ids.setdefault(name, len(ids)) for _, features, _ in counts for name in features])
    rows = np.repeat(np.arange(len(counts)), [len(features) for _, features, _ in counts])
    priors, truths = np.array([(prior, truth) for prior, _, truth in counts]).T
    repeats = np.array(list(counts.values()))
    thresholds = np.full(len(ids), l1)
    thresholds[[ids[features[0]] for _, features, _ in counts]] *= _KEY_FEATURE_DISCOUNT
    weights, momentum, squares = np.zeros((3, len(ids)))
    for step_size in np.linspace(_STEP_SIZE, 0, _STEPS, endpoint=False):
        odds = priors + np.bincount(rows, weights[columns], len(counts))
        errors = repeats * ((1 + np.tanh(odds / 2)) / 2 - truths)
        gradient = np.bincount(columns, errors[rows], len(ids)) + l2 * weights
        momentum = 0.8 * momentum + 0.2 * gradient
        squares = 0.9 * squares + 0.1 * gradient**2
        rates = step_size / np.sqrt(squares + 1e-2)
        weights -= rates * momentum
        weights = np.sign(weights) * np.maximum(np.abs(weights) - rates * thresholds, 0)
    return {
        name: weight
        for name, weight in zip(ids, weights.round(2).tolist(), strict=True)
        if weight and not is_private(_NUMBER_SHAPE.sub("", name))
    }
