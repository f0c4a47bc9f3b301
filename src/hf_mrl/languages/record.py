"""The record that holds what is known of a language before any treebank is read."""

from collections.abc import Callable, Mapping, Set
from dataclasses import KW_ONLY, dataclass, field

from hf_mrl.documents import Word


def words(listed: str) -> frozenset[str]:
    """The set of the words that spaces part in `listed`."""
    return frozenset(listed.split())


@dataclass(frozen=True, slots=True, eq=False)
class Language:
    """A language's own rules. It hashes by identity, so it is a cheap key for a cache.

    Listed words are normalised and in lower case, and abbreviations have no closing full stop.

    Args:
        code: The shortest ISO 639 code.
        name: The English name.
        other_codes: Longer ISO 639 codes that mean the same.
        script: The first word of its letters' Unicode names, such as LATIN.
        right_to_left: Whether it is written from right to left.
        example: A short sentence for model cards.
        models: The shipped models' names, under `cats`, `ptrnet` and `ptrnet-spmrl`.
        same_letters: Single letters that the model sees as other single letters.
        dotless_i: Whether the capitals of `ı` and `i` are `I` and `İ`.
        keeps_points: Whether Hebrew or Arabic vowel points are spelling, and so must not be dropped.
        keeps_joiners: Whether a zero-width joiner after an Arabic or Indic letter is spelling, as in Persian.
        abbreviations: Words whose full stop ends no sentence. Listing any also makes the rules sure of
            initials, so that no treebank can teach that one ends a sentence.
        also_words: The abbreviations that are words too, and so need a capital or a bracket to count.
        may_end_sentence: The abbreviations that close a list, a date or a measure, and often a sentence too.
        before_numbers: Words that are abbreviations only before a number, as in "No. 5".
        before_letter_labels: Words after which a single letter is no initial, as in "vitamin D."
        dotted_ordinals: Whether a number with a full stop is an ordinal.
        apostrophe_suffixes: Whether suffixes follow a name or a number behind an apostrophe.
        hyphen_after_prefix: Whether a hyphen parts a prefix from a number or a foreign name.
        geresh: Whether an apostrophe changes a Hebrew letter's sound and marks abbreviations.
        percent_first: Whether the percent sign stands before its number.
        stemmer: The Snowball algorithm that gives a word's search term when it has no lemma.
        term_words: Gives the words to index for one token's words, which it must leave as they are. It is for
            rules that need more than a lemma, such as one that keeps "without sugar" apart from "sugar".
        term_slips: The right lemma for a form and the wrong lemma that a treebank gives it, in terms only.
        term_spelling: Gives one spelling for all those of a term that people treat as the same word.
        closed_classes: For each UPOS tag that takes no new words, the forms and lemmas that a treebank may
            lack, without its underscores. A model makes up no other word of such a class.
        lemma_spelling: Mends a lemma that a model has made by changing a word's letters.
        same_lemma_form: For a form and its UPOS, another form that must have the same lemma, or None.
        stand_ins: Common nouns that between them take every affix. To read the affixes on a word of a user's
            dictionary, a model is shown them on these.
    """

    code: str | None
    name: str
    _: KW_ONLY
    other_codes: Set[str] = frozenset()
    script: str | None = None
    right_to_left: bool = False
    example: str = "Your text."
    models: Mapping[str, str] = field(default_factory=dict)
    same_letters: Mapping[str, str] = field(default_factory=dict)
    dotless_i: bool = False
    keeps_points: bool = False
    keeps_joiners: bool = True
    abbreviations: Set[str] = frozenset()
    also_words: Set[str] = frozenset()
    may_end_sentence: Set[str] = frozenset()
    before_numbers: Set[str] = frozenset()
    before_letter_labels: Set[str] = frozenset()
    dotted_ordinals: bool = False
    apostrophe_suffixes: bool = False
    hyphen_after_prefix: bool = False
    geresh: bool = False
    percent_first: bool = False
    stemmer: str | None = None
    term_words: Callable[[list[Word]], list[Word]] | None = None
    term_slips: Mapping[tuple[str, str], str] = field(default_factory=dict)
    term_spelling: Callable[[str], str] = str
    closed_classes: Mapping[str, Set[str]] = field(default_factory=dict)
    lemma_spelling: Callable[[str], str] = str
    same_lemma_form: Callable[[str, str | None], str | None] | None = None
    stand_ins: tuple[str, ...] = ()
