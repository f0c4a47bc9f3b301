"""The words that a model knows, by which it tells a real word from one that its edits have made up."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.heads.gold import AnnotatedToken
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import is_private

# By how much a known lemma's log-probability may trail that of an unknown one, and still win.
_BONUS = 3.0
_BONUS_WITH_TAG = 5.0
_BONUS_WITH_OTHER_TAG = 2.0
_BONUS_IN_CLOSED_CLASS = 12.0
# The same for a token's whole analysis, against one with an unknown lemma or an unknown function word.
_UNKNOWN_LEMMA_COST = 2.0
_UNKNOWN_FUNCTION_WORD_COST = 4.0
_LEAST_COUNT = 3
_MOST_LABELLED = 80_000
_NONE: frozenset[str] = frozenset()

# For each UPOS tag, lemmas in lower case with a tab between them.
LemmaList = dict[str, str]


class Lexicon:
    """The forms and lemmas of a treebank's `dictionary`, the `listed` lemmas, and the closed classes."""

    def __init__(self, dictionary: Mapping[str, str], listed: LemmaList, normalizer: Normalizer) -> None:
        self._lower, self._is_listed = normalizer.lower, bool(listed)
        self._gold = _NONE if listed else frozenset(dictionary.values())
        self._lemmas = defaultdict(set, {upos: set(each.split("\t")) for upos, each in listed.items()})
        self._closed = {upos: set(each) for upos, each in normalizer.rules.closed_classes.items()}
        keys = [key.rpartition("\n")[2].split("\t", 2) for key in dictionary]
        forms, lemmas = self._all_bare([key[0] for key in keys]), self._all_bare(dictionary.values())
        for key, form, lemma in zip(keys, forms, lemmas, strict=False):
            self._lemmas[key[1]].add(lemma)
            if key[1] in self._closed:
                self._closed[key[1]].update((form, lemma))
        self._forms = set(forms).union(*self._closed.values())
        self._all = set().union(*self._lemmas.values())

    def __contains__(self, word: str) -> bool:
        """Whether this normalised word is a known lemma or form."""
        return (bare := self._bare(word)) in self._all or bare in self._forms

    def has_lemma(self, lemma: str) -> bool:
        return self._bare(lemma) in self._all

    def is_closed(self, upos: str | None) -> bool:
        return upos in self._closed

    def most_bonus(self, upos: str | None) -> float:
        return (
            _BONUS_IN_CLOSED_CLASS if upos in self._closed else _BONUS_WITH_TAG if self._is_listed else _BONUS
        )

    def bonus(self, lemma: str, upos: str | None, letters: str) -> float:
        """What being known adds to the log-probability of a lemma for these letters."""
        if upos in self._closed and self._bare(lemma) in self._closed[upos]:
            return _BONUS_IN_CLOSED_CLASS
        if not self._is_listed:  # A treebank alone has too few lemmas to say which tags they lack.
            return _BONUS * (lemma in self._gold)
        # No list has every name.
        if (bare := self._bare(lemma)) in self._lemmas.get(upos or "", _NONE) or (
            upos == "PROPN" and lemma == letters
        ):
            return _BONUS_WITH_TAG
        return _BONUS_WITH_OTHER_TAG * (bare in self._all)

    def cost(self, form: str, letters: str, lemma: str, upos: str | None, *, is_split: bool) -> float:
        """What a word takes from the log-probability of its token's analysis, if it is not known."""
        if (closed := self._closed.get(upos or "")) is None:
            is_unknown = self._is_listed and lemma.isalpha() and not self.has_lemma(lemma)
            return _UNKNOWN_LEMMA_COST * is_unknown
        if (bare := self._bare(form)) in closed or not is_split:
            return 0.0
        return _UNKNOWN_FUNCTION_WORD_COST if bare == self._bare(letters) else math.inf

    def _bare(self, word: str) -> str:
        return self._lower(word).strip("_")

    def _all_bare(self, words: Iterable[str]) -> list[str]:
        """In one call, as a model's first answer waits for it."""
        return [word.strip("_") for word in self._lower("\t".join(words)).split("\t")]


def labelled_lemmas(tokens: Mapping[AnnotatedToken, int], normalizer: Normalizer) -> list[tuple[str, str]]:
    """The lemmas of counted model-labelled tokens that are unlikely to be slips, with their UPOS.

    A model repeats its slip wherever it meets the same form, so a lemma must be a form too, or have two.
    """
    counts: Counter[tuple[str, str]] = Counter()
    forms, spell = defaultdict(set), normalizer.rules.lemma_spelling
    for token, count in tokens.items():
        for word in token.words:
            if word.lemma and word.upos:
                counts[lemma := normalizer.lower(word.lemma), word.upos] += count
                forms[lemma].add(normalizer.lower(word.form))
    return [
        (lemma, upos)
        for (lemma, upos), count in counts.most_common(_MOST_LABELLED)
        if count >= _LEAST_COUNT
        and (lemma in forms[lemma] or (len(forms[lemma]) > 1 and spell(lemma) == lemma))
    ]


def list_lemmas(pairs: Iterable[tuple[str, str]], characters: CharacterVocabulary) -> LemmaList:
    """Of these lemmas with their UPOS, those in the model's own script that are nobody's secret."""
    lemmas, normalizer = defaultdict(set), characters.normalizer
    for lemma, upos in pairs:
        lemma = normalizer.lower(normalizer.normalize(lemma))
        if characters.scripts.is_native(lemma) and not (any(map(str.isdecimal, lemma)) or is_private(lemma)):
            lemmas[upos].add(lemma)
    return {upos: "\t".join(sorted(each)) for upos, each in sorted(lemmas.items())}


def joined_lists(first: LemmaList, second: LemmaList) -> LemmaList:
    both = {upos: f"{first.get(upos, '')}\t{second.get(upos, '')}" for upos in first | second}
    return {upos: "\t".join(sorted(set(each.split("\t")) - {""})) for upos, each in both.items()}


def read_lemmas(path: PathLike) -> list[tuple[str, str]]:
    """The lemma and UPOS tag of each line of a file, in which a tab parts the two."""
    pairs = []
    for number, line in read_lines(path):
        if cells := [cell.strip() for cell in line.split("\t") if cell.strip()]:
            if len(cells) != 2 or not (cells[1].isascii() and cells[1].isupper()):
                cause = f"expected a lemma, a tab and a UPOS tag such as NOUN, not {line!r:.60}"
                raise FileError(display_name(path), number, cause)
            pairs.append((cells[0], cells[1]))
    return pairs
