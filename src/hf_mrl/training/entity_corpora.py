"""Corpora that label entities and nothing else. They get their words from the treebanks beside them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.documents.entities import read_mentions
from hf_mrl.formats.conllu_syntax import NumberedLine
from hf_mrl.formats.mentions import KEY, Mention, outermost_labels, parse_bmes, parse_spans, without_clitics
from hf_mrl.formats.textfile import PathLike
from hf_mrl.models.predictions import analyze_like
from hf_mrl.models.ptrnet.gold import token_path
from hf_mrl.models.ptrnet.guesser import Request
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.text.alignment import word_spans
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter

# A form is a clitic if it is nearly always written together with its neighbour.
_CLITIC_SHARE, _LEAST_CLITIC_COUNT = 0.95, 20
# A corpus has a line for each word, and not for each token, if more than this share of its lines are clitics.
_CLITIC_LINES = 0.03


class Named(NamedTuple):
    """A sentence of such a corpus. `lines` are its words or tokens with their labels, if it lists any.

    Otherwise `mentions` are ranges of the characters of `text`.
    """

    text: str
    lines: Sequence[tuple[str, str]] = ()
    mentions: Sequence[Mention] = ()


def parse_named(lines: Iterable[NumberedLine], path: PathLike, kind: str) -> list[Named]:
    if kind == "spans":
        return [Named(text, mentions=spans) for text, spans in parse_spans(lines, path) if text.strip()]
    listed = (each.items for each in parse_bmes(lines, path) if "-DOCSTART-" not in each.items[0][0])
    return [Named(" ".join(form for form, _ in items), items) for items in listed]


def letters(texts: Iterable[str]) -> str:
    """What a sentence is known by, however it is spaced and whether or not it marks its hidden words."""
    return "".join("".join(texts).split()).replace("_", "")


def spellings(sentence: Sentence) -> tuple[str, str]:
    """The `letters` of its tokens, and of its words."""
    return letters(token.text for token in sentence.tokens), letters(word.form for word in sentence.words)


def with_mentions(sentence: Sentence, named: Named) -> Sentence:
    """A copy of `sentence`, which has the same letters, with the labels of `named` on its words."""
    words, by_word = sentence.words, [part for _, label in named.lines for part in label.split("^")]
    forms = [letters(form) for form, _ in named.lines]
    is_split = len(words) > len(sentence.tokens)
    if (is_split and forms == [letters(word.form) for word in words]) or _matches_parts(sentence, named):
        mentions = list(read_mentions(by_word))
    else:
        mentions = list(without_clitics(_locate(sentence, named), sentence))
    labels = iter(outermost_labels(mentions, len(words)))
    tokens = [
        replace(token, words=[replace(w, labels=(w.labels or {}) | {KEY: next(labels)}) for w in token.words])
        for token in sentence.tokens
    ]
    return replace(sentence, tokens=tokens)


def _matches_parts(sentence: Sentence, named: Named) -> bool:
    """Whether each token has a label for each of its words, joined by `^`."""
    return [len(token.words) for token in sentence.tokens] == [n.count("^") + 1 for _, n in named.lines]


def _locate(sentence: Sentence, named: Named) -> Iterator[Mention]:
    """The words that each mention has letters of."""
    if named.lines:
        offsets = [0, *accumulate(len(letters(form)) for form, _ in named.lines)]
        mentions = list(read_mentions([label for _, label in named.lines]))
    else:
        offsets, mentions = [0, *accumulate(map(len, map(letters, named.text)))], list(named.mentions)
    pieces = [word.form for word in sentence.words]
    if letters(pieces) != letters(named.text):
        spans = ((t.text, word_spans(t.text, [word.form for word in t.words])) for t in sentence.tokens)
        pieces = [text[start:end] for text, each in spans for start, end in each]
    ends = list(accumulate(map(len, map(letters, pieces))))
    for category, span in mentions:
        start, end = offsets[span.start], offsets[span.stop]
        if start < end:
            yield category, slice(bisect_right(ends, start), bisect_left(ends, end) + 1)


class WordGuesser:
    """Splits the sentences that no treebank has: by a `model` if there is one, or as the `treebank` would."""

    def __init__(self, treebank: Sequence[Sentence], normalizer: Normalizer, model: Any = None) -> None:
        self._model, self._tokens = model, [token for sentence in treebank for token in sentence.tokens]
        self._splitter = model.processor.splitter if model else Splitter(normalizer)
        self._prefixes, self._suffixes = (self._clitics(side) for side in (slice(-1), slice(1, None)))
        self._texts = {tuple(letters(word.form) for word in each.words): each.text for each in self._tokens}

    def __call__(self, corpus: Sequence[Named]) -> list[Sentence]:
        forms = [[form for form, _ in each.lines] for each in corpus]
        listed = list(chain.from_iterable(forms))
        if sum(letters(form) in self._prefixes for form in listed) > _CLITIC_LINES * len(listed):
            return [
                with_mentions(self._joined(each), named) for each, named in zip(forms, corpus, strict=True)
            ]
        texts = [
            given or [token for part in self._splitter.split(each.text) for token in part.tokens]
            for given, each in zip(forms, corpus, strict=True)
        ]
        found = [Sentence(None, 0, 0, [Token(text, 0, 0, []) for text in each]) for each in texts]
        if self._model:
            found = analyze_like(self._model.predictor(), found) if found else []
        else:
            guessed = self._guess(list(dict.fromkeys(chain.from_iterable(texts))))
            for token in (token for sentence in found for token in sentence.tokens):
                token.words = guessed[token.text]
        return list(map(with_mentions, found, corpus))

    def _clitics(self, side: slice) -> set[str]:
        counts = Counter(letters(word.form) for token in self._tokens for word in token.words)
        joined = Counter(letters(word.form) for token in self._tokens for word in token.words[side])
        return {
            form for form, n in joined.items() if n >= max(_LEAST_CLITIC_COUNT, _CLITIC_SHARE * counts[form])
        }

    def _joined(self, forms: Sequence[str]) -> Sentence:
        """Words as the tokens that they were written as."""
        groups = [[forms[0]]]
        for before, form in pairwise(forms):
            if letters(before) in self._prefixes or letters(form) in self._suffixes or form.startswith("_"):
                groups[-1].append(form)
            else:
                groups.append([form])
        texts = (self._texts.get(tuple(map(letters, each))) or letters(each) or each[0] for each in groups)
        tokens = [Token(t, 0, 0, [Word(f, f) for f in each]) for t, each in zip(texts, groups, strict=True)]
        return Sentence(None, 0, 0, tokens)

    def _guess(self, texts: Sequence[str]) -> dict[str, list[Word]]:
        if not any(len(token.words) > 1 for token in self._tokens):
            return {text: [Word(text, text)] for text in texts}
        normalizer = self._splitter.normalizer
        seen = ((normalizer.normalize(token.text), token_path(token)) for token in self._tokens)
        analyser = TreebankAnalyser.fit(seen, normalizer)
        views = normalizer.normalize_all(texts)
        guesses = analyser.guess([Request(view, 1, quickly=True) for view in views])
        found = {}
        for text, view, guessed in zip(texts, views, guesses, strict=True):
            paths = analyser.seen(view) or guessed
            path = max(paths, key=paths.__getitem__)
            found[text] = [Word(word.form, word.form if path[1:] else text, upos=word.upos) for word in path]
        return found


def only_labels(sentence: Sentence) -> Sentence:
    """Without the guessed tags, which served to find the mentions' words and must teach nothing."""
    tokens = [
        replace(token, words=[Word(w.text, w.form, labels={KEY: (w.labels or {})[KEY]}) for w in token.words])
        for token in sentence.tokens
    ]
    return replace(sentence, tokens=tokens)
