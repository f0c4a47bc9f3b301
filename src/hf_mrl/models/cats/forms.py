"""The forms of a split token's words: as the treebank spells them, and in the caller's own characters."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product

from hf_mrl.heads.edits import WordPlan
from hf_mrl.heads.gold import Annotated
from hf_mrl.models.cats.marks import Marks
from hf_mrl.text.alignment import word_spans
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import is_private

_LEAST_SWAPS = 5
_LEAST_RAW_COUNT = 3
_MOST_WORDS = 40_000
_MOST_CANDIDATES = 256
# The model's spelling gives way to one that is this many times as common.
_MARGIN = 3
# A shorter word is too easily another one, as أب ("father") is آب ("August").
_SHORTEST_RESPELT = 3


@dataclass
class Spellings:
    """Which known word a split token's letters stand for, where a treebank corrects their spelling.

    PADT writes the words of وتاتي and حياته as و تأتي and حياة ه. A model learns which letters may change,
    but only a word list knows in which words they do.

    `swaps` are the letters that may replace a letter, which is keyed with its place by `_places`.
    `settled` are the words that the treebank has inside split tokens, which never give way.
    """

    swaps: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    settled: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._settled = frozenset(self.settled)
        self._swapped = frozenset(place[0] for place in self.swaps)

    @classmethod
    def fit(cls, gold: Sequence[Annotated], labelled: Iterable[Annotated] = ()) -> "Spellings":
        """Of model-labelled text only unsplit tokens count, as no model has respelt them."""
        split = [token for token in chain.from_iterable(gold) if len(token.words) > 1]
        seen = Counter(
            swap for token in split for swap in _swaps(token.text, [word.form for word in token.words])
        )
        swaps: dict[str, str] = {}
        for (place, letter), count in seen.most_common():
            if count >= _LEAST_SWAPS:
                swaps[place] = swaps.get(place, "") + letter
        if not swaps:
            return cls()
        raw = Counter(token.text for token in chain.from_iterable(labelled) if len(token.words) == 1)
        counts = Counter(word.form for token in chain.from_iterable(gold) for word in token.words)
        counts.update({word: n for word, n in raw.items() if n >= _LEAST_RAW_COUNT or word in counts})
        # Only a word with a letter on either side of a swap is ever looked up.
        sides = {letter + place[1:] for place, letters in swaps.items() for letter in place[0] + letters}
        kept = [
            word
            for word, _ in counts.most_common()
            if not is_private(word)
            and not sides.isdisjoint([*_places(word, is_last=True), *_places(word, is_last=False)])
        ]
        settled = {word.form for token in split for word in token.words}.intersection(kept)
        return cls(swaps, {word: counts[word] for word in kept[:_MOST_WORDS]}, sorted(settled))

    def inherit(self, base: "Spellings") -> "Spellings":
        """With the words that `base` counted too, in what may have been far more text."""
        return replace(self, counts=dict(Counter(self.counts) | Counter(base.counts))) if self.swaps else self

    def spell(self, plan: WordPlan, token: str) -> str:
        form, letters = plan.spell(token), token[plan.start : plan.end]
        return self.choose(form, letters, is_last=plan.end == len(token)) if self.swaps else form

    def choose(self, form: str, letters: str, *, is_last: bool) -> str:
        """The spelling for a word that the model has written as `form`, from these `letters` of its token."""
        if len(form) != len(letters) or form in self._settled or self._swapped.isdisjoint(letters):
            return form
        if len(form) < _SHORTEST_RESPELT:
            return form
        options = [place[0] + self.swaps.get(place, "") for place in _places(letters, is_last=is_last)]
        if not all(map(str.__contains__, options, form)):
            return form
        candidates = map("".join, islice(product(*options), _MOST_CANDIDATES))
        best = max(candidates, key=lambda each: self.counts.get(each, 0))
        return best if self.counts.get(best, 0) > _MARGIN * self.counts.get(form, 0) else form


def _places(letters: str, *, is_last: bool) -> Iterator[str]:
    """Each letter, then ^ if it starts the word, $ if it ends the token, and + if another word follows."""
    for index, letter in enumerate(letters):
        ends = "$" if is_last else "+"
        yield letter + ("^" if index == 0 else ends if index == len(letters) - 1 else "")


def _swaps(token: str, forms: Sequence[str]) -> Iterator[tuple[str, str]]:
    for form, (start, end) in zip(forms, word_spans(token, forms), strict=True):
        if len(form) == end - start and form.isalpha():
            places = _places(token[start:end], is_last=end == len(token))
            yield from (pair for pair in zip(places, form, strict=True) if pair[0][0] != pair[1])


def place_forms(
    text: str, view: str, plans: Sequence[WordPlan], forms: list[str], normalizer: Normalizer, marks: Marks
) -> list[tuple[str, str, int, int]]:
    """Each word's text, form, start and end in the caller's `text`, of which the model saw `view`."""
    starts: Sequence[int] = range(len(text) + 1)
    if text != view:
        starts, letters = zip(*normalizer.pieces(text), (len(text), ""), strict=True)
        pairs = zip(forms, plans, strict=True)
        forms = [plan.spell(letters) if form == plan.spell(view) else form for form, plan in pairs]
    return [
        (text[starts[start] : starts[end]], marks.forms.get(form, form), starts[start], starts[end])
        for form, (start, end, _) in zip(forms, plans, strict=True)
    ]
