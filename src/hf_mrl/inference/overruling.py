"""A dictionary's words put into what a model of any architecture predicts.

The model reads the text as usual. Where it has cut or tagged a listed word otherwise, it labels that sentence
again with the right words, so that features, trees and entities agree with them.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

from hf_mrl.documents import Word
from hf_mrl.formats.terms import word_terms
from hf_mrl.inference.dictionary import Dictionary, Entry, Match
from hf_mrl.models.predictions import Analysis, GivenWords, PredictedWord, Predictions, Predictor
from hf_mrl.nn.ragged import BoundedCache

_CACHED = 50_000
# Shorter words are part of too many others by chance.
_SHORTEST_STEM = 3
# A model without a list of words counts as knowing a token that it is this sure of.
_SURE = 0.8
_NAMES = ("PROPN", "X")


class _Ruling(NamedTuple):
    """The forms of a token's words, and which of them is the entry's."""

    forms: tuple[str, ...]
    place: int
    entry: Entry


class Overruler:
    """A predictor whose answers agree with a dictionary."""

    def __init__(self, predictor: Predictor, dictionary: Dictionary) -> None:
        self.predictor, self.dictionary, self.processor = predictor, dictionary, predictor.processor
        self._rulings: BoundedCache[tuple[Any, ...], list[_Ruling]] = BoundedCache(_CACHED)
        self._affixes: BoundedCache[tuple[str, str], list[tuple[Analysis, int, str]]] = BoundedCache(_CACHED)

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
    ) -> Predictions:
        found = self.predictor.predict(sentences, n_best=n_best, words=words)
        tokens = zip(chain.from_iterable(sentences), found.analyses, found.scores, strict=True)
        rulings = {
            place: ruling
            for place, (token, analysis, score) in enumerate(tokens)
            for ruling in self._cached_ruling(token, analysis, score >= _SURE, bool(words))
        }
        differing = {place: each for place, each in rulings.items() if _differs(found.analyses[place], each)}
        if differing:
            self._relabel(found, sentences, differing)
        for place, (_, index, entry) in rulings.items():
            analysis = found.analyses[place]
            found.analyses[place] = (
                *analysis[:index],
                _as_listed(analysis[index], entry),
                *analysis[index + 1 :],
            )
            if found.alternatives:
                found.alternatives[place] = [(found.analyses[place], found.scores[place])]
        return found

    def _relabel(
        self, found: Predictions, sentences: Sequence[Sequence[str]], rulings: dict[int, _Ruling]
    ) -> None:
        """The ruled tokens get new analyses, and their sentences new trees and entities."""
        spans = [range(*each) for each in pairwise(accumulate(map(len, sentences), initial=0))]
        chosen = [index for index, span in enumerate(spans) if not rulings.keys().isdisjoint(span)]
        places = [place for index in chosen for place in spans[index]]
        forms = [rulings[at].forms if at in rulings else _forms(found.analyses[at]) for at in places]
        given: dict[str, Any] = {"words": forms}
        if getattr(self.predictor, "takes_tags", False):
            given["tags"] = [
                _tags(rulings.get(at), len(each)) for at, each in zip(places, forms, strict=True)
            ]
        again = self.predictor.predict([sentences[index] for index in chosen], **given)
        old_ends, new_ends = (list(accumulate(map(len, each.analyses), initial=0)) for each in (found, again))
        done = len(places)
        for span in (spans[index] for index in reversed(chosen)):
            old = slice(old_ends[span.start], old_ends[span.stop])
            for name, values in again.columns.items():
                found.columns[name][old] = values[new_ends[done - len(span)] : new_ends[done]]
            done -= len(span)
        for place, analysis, score in zip(places, again.analyses, again.scores, strict=True):
            if place in rulings:
                found.analyses[place], found.scores[place] = analysis, score

    def _cached_ruling(
        self, token: str, analysis: Analysis, is_sure: bool, keeps_words: bool
    ) -> list[_Ruling]:
        key = token, is_sure, keeps_words, *[word[1:4] for word in analysis]
        if (ruling := self._rulings.get(key)) is None:
            found = self._ruling(token, analysis, is_sure, keeps_words)
            ruling = self._rulings.add(key, [found] if found else [])
        return ruling

    def _ruling(self, token: str, analysis: Analysis, is_sure: bool, keeps_words: bool) -> _Ruling | None:
        """A token that is a listed word is always ruled. Part of one is, unless the model knows better."""
        normalize, dictionary = self.processor.normalizer.normalize, self.dictionary
        view = normalize(token)
        spans = [
            (len(normalize(token[: word.start])), len(normalize(token[: word.end]))) for word in analysis
        ]
        for match in dictionary.find(view):
            entry, start, end, is_exact = match
            inside = [index for index, (first, last) in enumerate(spans) if first < end and start < last]
            known = [index for index in inside if self._knows(analysis[index], is_sure, entry)]
            if not is_exact and any(analysis[index].upos not in _NAMES for index in known):
                continue
            if end - start == len(view) and not keeps_words:
                return _Ruling((token,), 0, entry)
            is_name = self.processor.normalizer.rules.apostrophe_suffixes and view[end : end + 1] == "'"
            first, last = spans[inside[0]]
            if first == start and (last == end or (last > end and is_name)):
                return _rule(analysis, inside[0], entry, keeps_words)
            if len(inside) == 1 and self._inflects(analysis[inside[0]], entry):
                return _rule(analysis, inside[0], entry, keeps_words)
            if not keeps_words and all(start <= spans[at][0] and spans[at][1] <= end for at in known):
                if is_name and not start:
                    return _Ruling((token,), 0, entry)
                if ruling := self._with_affixes(view, match):
                    return ruling
        # A suffix may change the last letter of its word, which the model then restores.
        for index, word in enumerate(analysis):
            letters = normalize(word.text) if word.text else ""
            for entry in filter(None, (dictionary.folded.get(key) for key in self._keys(word))):
                if dictionary.begins(letters, entry) and self._inflects(word, entry):
                    return _rule(analysis, index, entry, keeps_words)
        return None

    def _knows(self, word: PredictedWord, is_sure: bool, entry: Entry) -> bool:
        """A lemma that is shorter than the entry explains less of the word than the entry does."""
        if not (knows := self.processor.splitter.knows):
            return is_sure and word.upos not in _NAMES
        form, lemma = self.processor.normalizer.normalize_all([word.form, word.lemma or word.form])
        return knows(form) or (len(lemma) >= len(entry.form) and knows(lemma))

    def _keys(self, word: PredictedWord) -> list[str]:
        return [self.dictionary.fold(each).strip("_") for each in (word.form, word.lemma) if each]

    def _inflects(self, word: PredictedWord, entry: Entry) -> bool:
        """Whether the model itself takes the word for a form of the entry's, and not of a verb so spelt."""
        is_verb = entry.upos == "VERB" if entry.upos else word.upos == "VERB" and not entry.form[0].isupper()
        return (word.upos == "VERB") == is_verb and self.dictionary.fold(entry.form) in self._keys(word)

    def _with_affixes(self, view: str, match: Match) -> _Ruling | None:
        """If the model reads the letters around the match as affixes when they stand on a word it knows."""
        entry, start, end, _ = match
        key = view[:start], self.processor.normalizer.lower(view[end:])
        if end - start < _SHORTEST_STEM:
            return None
        if (readings := self._affixes.get(key)) is None:
            readings = self._affixes.add(key, self._read_affixes(*key))
        for analysis, place, stand_in in readings[:1]:
            word = analysis[place]
            # A word that is split from its suffix has its own last letter back.
            is_bare = word.end == start + len(stand_in) and end < len(view)
            form = word.form.replace(stand_in, entry.form if is_bare else view[start:end])
            return _rule((*analysis[:place], word._replace(form=form), *analysis[place + 1 :]), place, entry)
        return None

    def _read_affixes(self, prefix: str, suffix: str) -> list[tuple[Analysis, int, str]]:
        """The analyses in which a stand-in survives these affixes, each with its place and itself."""
        rules = self.processor.normalizer.rules
        probes = [[prefix + each + suffix] for each in rules.stand_ins]
        analyses = self.predictor.predict(probes).analyses if probes else []

        def term(form: str, lemma: str | None) -> Any:
            return self.dictionary.fold(lemma) if lemma else word_terms([Word(form, form)], rules.code)

        return [
            (analysis, place, stand_in)
            for stand_in, analysis in zip(rules.stand_ins, analyses, strict=True)
            for place, word in enumerate(analysis)
            if stand_in in word.form
            and term(word.form, word.lemma) == term(stand_in, word.lemma and stand_in)
        ]


def _rule(analysis: Analysis, place: int, entry: Entry, keeps_words: bool = False) -> _Ruling:
    """These words, but for a hidden article before a name."""
    is_name = entry.upos == "PROPN" and not keeps_words
    before = [word.form for word in analysis[:place] if word.text or not is_name]
    return _Ruling((*before, *_forms(analysis[place:])), len(before), entry)


def _forms(analysis: Analysis) -> tuple[str, ...]:
    return tuple(word.form for word in analysis)


def _differs(analysis: Analysis, ruling: _Ruling) -> bool:
    return _forms(analysis) != ruling.forms or ruling.entry.upos not in (None, analysis[ruling.place].upos)


def _tags(ruling: _Ruling | None, words: int) -> list[str | None]:
    return [ruling.entry.upos if ruling and place == ruling.place else None for place in range(words)]


def _as_listed(word: PredictedWord, entry: Entry) -> PredictedWord:
    if entry.upos in (None, word.upos):
        return word._replace(lemma=entry.lemma)
    # The model could not be told the tag, so the rest that it says belongs to another.
    return word._replace(lemma=entry.lemma, upos=entry.upos, feats=word.feats and "", xpos=None)
