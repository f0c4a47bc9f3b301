"""Learning a processor's vocabularies from training data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from hf_mrl.cats.annotations import Annotated, AnnotatedToken, AnnotatedWord
from hf_mrl.cats.edit_set import EditSet
from hf_mrl.cats.lemmas import LemmaDictionary, lemma_edits
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.edits import Edit, WordPlan, plan_words, splitting_edits
from hf_mrl.inputs.characters import CharacterVocabulary
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.protected import is_private
from hf_mrl.text.splitter import Splitter

MOST_STRINGS = 75_000
_MOST_EDITS = 500
_MOST_LEMMA_EDITS = 600
_MOST_LABELS = 20_000


def fit_processor(
    gold: Sequence[Annotated],
    splitter: Splitter,
    *,
    extra: Iterable[Annotated] = (),
    most_strings: int = MOST_STRINGS,
) -> CatsProcessor:
    """`extra` is augmented or model-labelled text, which stays out of the lemma dictionary."""
    normalizer = splitter.normalizer
    trusted = Counter(chain.from_iterable(gold))
    tokens = trusted + Counter(chain.from_iterable(extra))
    splits = [token_edits(token, normalizer) for token in tokens]
    texts: Counter[str] = Counter()
    parts: Counter[str] = Counter()
    for token, count in tokens.items():
        texts[token.text] += count
        for word in token.words:
            for part in sorted({word.form, word.lemma or word.form} - {token.text}):
                parts[part] += count
    written = Counter(token.text for token in chain.from_iterable(gold))
    lemmas = [
        edits
        for token, split in zip(tokens, splits, strict=True)
        for edits in word_lemma_edits(token, plans_of(split), normalizer)
        if edits
    ]
    dictionary = LemmaDictionary.fit(
        (word, count) for token, count in trusted.items() for word in token.words
    )
    insertions = Counter(plan.inserted for split in set(splits) for plan in plans_of(split))
    return CatsProcessor(
        splitter,
        characters=CharacterVocabulary.fit(texts, parts, normalizer, most_strings=most_strings, gold=written),
        edits=EditSet.fit(splits, most=_MOST_EDITS, least_count=1),
        insertions=[
            "",
            *sorted(text for text, _ in insertions.most_common(_MOST_EDITS) if text and not is_private(text)),
        ],
        labels=_fit_labels([word for token in trusted for word in token.words], tokens),
        lemma_edits=EditSet.fit(lemmas, most=_MOST_LEMMA_EDITS, least_count=2)
        if dictionary.entries
        else None,
        dictionary=dictionary,
    )


def token_edits(token: AnnotatedToken, normalizer: Normalizer) -> tuple[Edit, ...]:
    edits = splitting_edits(token.text, [word.form for word in token.words])
    return tuple(
        [edit._replace(drops=normalizer.lower(edit.drops)) if edit.drops else edit for edit in edits]
    )


plans_of = lru_cache(maxsize=20_000)(plan_words)


def word_lemma_edits(
    token: AnnotatedToken, plans: Sequence[WordPlan], normalizer: Normalizer
) -> Iterator[Sequence[Edit]]:
    """For each word, its lemma's edits; none where the lemma is missing or the word has no letters."""
    for word, plan in zip(token.words, plans, strict=True):
        letters = token.text[plan.start : plan.end]
        yield lemma_edits(letters, word.lemma, normalizer) if letters and word.lemma else ()


def _fit_labels(gold: Sequence[AnnotatedWord], tokens: Iterable[AnnotatedToken]) -> dict[str, list[str]]:
    """The values of UPOS, and of every other column that the gold fills, commonest first."""
    columns = {"feats", "xpos", *(name for word in gold for name, _ in word.labels)}
    columns = {name for name in columns if any(word.label(name) for word in gold)}
    kinds = Counter(word._replace(form="", lemma=None) for token in tokens for word in token.words)
    labels = {}
    for name in ["upos", *sorted(columns)]:
        values = Counter(value for word in kinds if (value := word.label(name)) is not None)
        labels[name] = [value for value, _ in values.most_common(_MOST_LABELS)] or [""]
    if not any(word.upos for word in gold):
        labels["upos"] = [""]
    return labels
