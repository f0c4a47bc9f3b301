"""Whether a token holds a word of the user's dictionary, and what its words then are."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hf_mrl.documents import Word
from hf_mrl.formats.terms import word_terms
from hf_mrl.inference.dictionary import Dictionary, Entry, Match
from hf_mrl.models.predictions import Analysis, PredictedWord, Predictor
from hf_mrl.nn.ragged import BoundedCache

_CACHED = 50_000
# Shorter words are part of too many others by chance.
_SHORTEST_STEM = 3
# A model without a list of words counts as knowing a token that it is this sure of.
_SURE = 0.8
_NAMES = ("PROPN", "X")


class Ruling(NamedTuple):
    """The forms of a token's words, and the place among them of the entry's."""

    forms: tuple[str, ...]
    place: int
    entry: Entry


class Judge:
    """A token that is a listed word is always ruled so. Part of one is, unless the model knows better.

    Args:
        knows: Tells whether the predictor knows a normalised word, if it has a list of them.
    """

    def __init__(
        self, dictionary: Dictionary, predictor: Predictor, knows: Callable[[str], bool] | None
    ) -> None:
        self.dictionary, self.predictor, self.knows = dictionary, predictor, knows
        self.normalizer = dictionary.normalizer
        self._rulings: BoundedCache[tuple[Any, ...], list[Ruling]] = BoundedCache(_CACHED)
        self._affixes: BoundedCache[tuple[str, str], list[tuple[Analysis, int, str]]] = BoundedCache(_CACHED)

    def __call__(self, token: str, analysis: Analysis, score: float, keeps_words: bool) -> list[Ruling]:
        """One ruling or none, given the model's own analysis and its score."""
        is_sure = not self.knows and score >= _SURE
        key = token, is_sure, keeps_words, *[word[1:4] for word in analysis]
        if (rulings := self._rulings.get(key)) is None:
            found = self._in_letters(token, analysis, is_sure, keeps_words) or self._restored(analysis)
            rulings = self._rulings.add(
                key, [found if keeps_words else _tidied(found, analysis)] if found else []
            )
        return rulings

    def _in_letters(self, token: str, analysis: Analysis, is_sure: bool, keeps_words: bool) -> Ruling | None:
        normalize, has_apostrophes = self.normalizer.normalize, self.normalizer.rules.apostrophe_suffixes
        view = normalize(token)
        spans = [(len(normalize(token[: w.start])), len(normalize(token[: w.end]))) for w in analysis]
        for match in self.dictionary.find(view):
            entry, start, end, is_exact = match
            inside = [place for place, (first, last) in enumerate(spans) if first < end and start < last]
            known = [place for place in inside if self._is_known(analysis[place], is_sure, entry)]
            if not is_exact and any(analysis[place].upos not in _NAMES for place in known):
                continue
            if end - start == len(view) and not keeps_words:
                return Ruling((token,), 0, entry)
            is_marked = has_apostrophes and view[end : end + 1] == "'"
            if len(inside) == 1:
                [place], (first, last) = inside, spans[inside[0]]
                is_cut_right = first == start and (last == end or (last > end and is_marked))
                if is_cut_right or self._inflects(analysis[place], entry):
                    return Ruling(forms_of(analysis), place, entry)
            if keeps_words or any(spans[place][0] < start or end < spans[place][1] for place in known):
                continue
            if is_marked and not start:
                return Ruling((token,), 0, entry)
            if ruling := self._with_affixes(view, match):
                return ruling if ruling.forms[1:] else Ruling((token,), 0, entry)
        return None

    def _restored(self, analysis: Analysis) -> Ruling | None:
        """A suffix may change the last letter of its word, which the model's form or lemma then restores."""
        for place, word in enumerate(analysis):
            for entry in filter(None, map(self.dictionary.folded.get, self._keys(word))):
                begins = self.dictionary.begins(self.normalizer.normalize(word.text), entry)
                if begins and len(entry.form) >= _SHORTEST_STEM and self._inflects(word, entry):
                    return Ruling(forms_of(analysis), place, entry)
        return None

    def _is_known(self, word: PredictedWord, is_sure: bool, entry: Entry) -> bool:
        """A lemma that is shorter than the entry explains less of the word than the entry does."""
        if not self.knows:
            return is_sure and word.upos not in _NAMES
        form, lemma = self.normalizer.normalize_all([word.form, word.lemma or word.form])
        return self.knows(form) or (len(lemma) >= len(entry.form) and self.knows(lemma))

    def _keys(self, word: PredictedWord) -> list[str]:
        return [self.dictionary.fold(each).strip("_") for each in (word.form, word.lemma) if each]

    def _inflects(self, word: PredictedWord, entry: Entry) -> bool:
        """Whether the model itself takes the word for a form of the entry's, and not of a verb so spelt."""
        is_verb = entry.upos == "VERB" if entry.upos else word.upos == "VERB" and not entry.form[0].isupper()
        return (word.upos == "VERB") == is_verb and self.dictionary.fold(entry.form) in self._keys(word)

    def _with_affixes(self, view: str, match: Match) -> Ruling | None:
        """If the model reads the letters around the match as affixes when they stand on a word it knows."""
        entry, start, end, _ = match
        key = view[:start], self.normalizer.lower(view[end:])
        if end - start < _SHORTEST_STEM:
            return None
        if (readings := self._affixes.get(key)) is None:
            readings = self._affixes.add(key, self._read_affixes(*key))
        if not readings:
            return None
        analysis, place, stand_in = readings[0]
        # A word that is split from its suffix has its own last letter back.
        is_bare = analysis[place].end == start + len(stand_in) and end < len(view)
        forms = list(forms_of(analysis))
        forms[place] = forms[place].replace(stand_in, entry.form if is_bare else view[start:end])
        return _tidied(Ruling(tuple(forms), place, entry), analysis)

    def _read_affixes(self, prefix: str, suffix: str) -> list[tuple[Analysis, int, str]]:
        """The analyses in which a stand-in survives these affixes, each with its place and itself."""
        rules = self.normalizer.rules
        probes = [[prefix + each + suffix] for each in rules.stand_ins]
        analyses = self.predictor.predict(probes).analyses if probes else []

        def is_form_of(word: PredictedWord, stand_in: str) -> bool:
            if word.lemma:
                return self.dictionary.fold(word.lemma) == self.dictionary.fold(stand_in)
            own, wanted = (word_terms([Word(each, each)], rules.code) for each in (word.form, stand_in))
            return own == wanted

        return [
            (analysis, place, stand_in)
            for stand_in, analysis in zip(rules.stand_ins, analyses, strict=True)
            for place, word in enumerate(analysis)
            if stand_in in word.form and is_form_of(word, stand_in)
        ]


def forms_of(analysis: Analysis) -> tuple[str, ...]:
    return tuple(word.form for word in analysis)


def _tidied(ruling: Ruling, analysis: Analysis) -> Ruling:
    """A name has no hidden article, which is a word of the analysis without letters."""
    forms, place, entry = ruling
    hidden = {word.form for word in analysis if not word.text and entry.upos == "PROPN"}
    before = [form for form in forms[:place] if form not in hidden]
    return Ruling((*before, *forms[place:]), len(before), entry)
