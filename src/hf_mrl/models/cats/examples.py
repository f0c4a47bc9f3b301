"""From annotated sentences to a processor, to its targets, and to batches of those."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, filterfalse
from typing import Any

import numpy as np

from hf_mrl.heads import HEADS
from hf_mrl.heads.edits import Edit, EditSet, plan_words, splitting_edits, word_inputs
from hf_mrl.heads.gold import Annotated, AnnotatedToken, Example, GoldBatch, Target, TrainingText
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import (
    MISSING,
    Array,
    distinct,
    flatten,
    lengths_of,
    owners_of,
    positions,
    ranges,
    starts_of,
)
from hf_mrl.runtime.encoder_vectors import EncoderVectors
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.token_kinds import is_private

MOST_STRINGS = 75_000
_MOST_EDITS = 500
_SENTENCES_A_FILL = 4096


def fit_processor(
    gold: Sequence[Annotated],
    splitter: Splitter,
    *,
    labelled: Iterable[Annotated] = (),
    augmented: Iterable[Annotated] = (),
    generated: Iterable[Annotated] = (),
    schemes: Sequence[str] = (),
    most_strings: int = MOST_STRINGS,
) -> CatsProcessor:
    """No whole word of `generated` text is stored. `schemes` names the tokens', if there are several."""
    trusted, silver = Counter(chain.from_iterable(gold)), Counter(chain.from_iterable(labelled))
    counted = trusted + Counter(chain.from_iterable(augmented)) + silver
    tokens = dict.fromkeys(chain.from_iterable(generated), 0) | counted
    # A corpus of entities in another language, from which a multilingual encoder can learn, adds no script.
    native = Counter(token.text for token in trusted.elements() if not token.is_guessed)
    characters = CharacterVocabulary.fit(
        ((token.text, token.words, count) for token, count in tokens.items()),
        splitter.normalizer,
        most_strings=most_strings,
        gold=native,
    )
    splits = [_token_edits(token, splitter.normalizer) for token in tokens]
    plans = {split: plan_words(split) for split in dict.fromkeys(splits)}
    planned = dict(zip(tokens, map(plans.__getitem__, splits), strict=True))
    text = TrainingText(gold, trusted, planned, characters, silver)
    taught = [split for token, split in zip(tokens, splits, strict=True) if not token.is_guessed]
    insertions = Counter(plan.inserted for each in plans.values() for plan in each).most_common(_MOST_EDITS)
    return CatsProcessor(
        splitter,
        characters=characters,
        edits=EditSet.fit(taught, most=_MOST_EDITS, least_count=1),
        insertions=["", *sorted(filterfalse(is_private, dict(insertions)))],
        heads=filter(None, (kind.fit(text) for kind in HEADS)),
        schemes=schemes,
    )


def _token_edits(token: AnnotatedToken, normalizer: Normalizer) -> tuple[Edit, ...]:
    edits = splitting_edits(token.text, [word.form for word in token.words])
    return tuple(
        [each._replace(drops=normalizer.lower(each.drops)) if each.drops else each for each in edits]
    )


def encode_examples(sentences: Sequence[Annotated], processor: CatsProcessor) -> list[Example]:
    targets = {token: _target(token, processor) for token in set(chain.from_iterable(sentences))}
    return [Example(map(targets.__getitem__, sentence), sentence.arcs) for sentence in sentences]


def _target(token: AnnotatedToken, processor: CatsProcessor) -> Target:
    edits = _token_edits(token, processor.normalizer)
    layout = processor.layout(edits)
    answers = {name: head.answers(token, layout) for name, head in processor.heads.items()}
    return Target(
        token, layout, [MISSING] * len(edits) if token.is_guessed else processor.edits.ids(edits), answers
    )


def unrepresentable_share(sentences: Sequence[Annotated], processor: CatsProcessor) -> dict[str, float]:
    """The share of tokens whose split, and of words whose other fields, `processor` cannot write."""
    targets = Counter(chain.from_iterable(encode_examples(sentences, processor)))
    tokens, words = targets.total(), sum(len(each.token.words) * count for each, count in targets.items())
    unmeasured = {"form", *(name for head in processor.sentence_heads for name in head.fields)}
    shares = dict.fromkeys(["split", *filterfalse(unmeasured.__contains__, processor.fields)], 0.0)
    for target, count in targets.items():
        shares["split"] += count * (not processor.edits.allows(target.edits)) / tokens
        for name in (name for head in processor.heads.values() for name in head.misses(target)):
            shares[name] = shares.get(name, 0.0) + count / words
    return shares


class CatsCollator:
    """Lays examples end to end, as the keyword arguments of `CatsForSegmentation.forward` in numpy.

    Args:
        examples: all those of the training set, which tell how rare each string is.
        decoder: that of the model's configuration.
        vectors: a frozen encoder's, to stand in for its word pieces.
    """

    def __init__(
        self,
        processor: CatsProcessor,
        examples: Sequence[Example],
        *,
        decoder: str = "edit",
        vectors: EncoderVectors | None = None,
    ) -> None:
        self.processor, self.decoder, self.vectors = processor, decoder, vectors
        counts = Counter(target.token.text for target in chain.from_iterable(examples))
        self._rarities = processor.characters.rarities(counts, rarity=1.5, least=0.05)
        if processor.hints:
            processor.hints.encode(list(counts))  # One call to each analyser, not one a batch.

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        processor, sizes = self.processor, lengths_of(examples)
        targets, chosen = distinct(list(chain.from_iterable(examples)))
        kinds, text_of = distinct([(target.token.text, target.token.scheme) for target in targets])
        texts, schemes = zip(*kinds, strict=True)
        tokens = processor.encode_tokens(texts, schemes)
        tokens["rarities"] = self._rarities[tokens["strings"]]
        lengths, starts = lengths_of(texts)[text_of], starts_of(lengths_of(texts))[text_of]
        if self.vectors is None:
            sentences = processor.encode_sentences(texts, text_of[chosen], sizes)
        else:
            sentences = {"types": text_of[chosen], **positions(sizes), "averages": self._averages(examples)}
        if self.decoder == "attention":
            forms = [[word.form for word in target.token.words] for target in targets]
            splits = {
                "spellings": processor.spell([[text] for text in texts])[text_of[chosen]],
                "gold": processor.spell(forms, closed=True)[chosen],
            }
            splits["gold"][np.array([target.token.is_guessed for target in targets])[chosen]] = MISSING
        else:
            edits = flatten(target.edits for target in targets)
            splits = {
                "letters": ranges(starts[chosen], lengths[chosen]),
                "owners": owners_of(lengths[chosen]),
                "gold": edits[ranges(starts_of(lengths)[chosen], lengths[chosen])],
            }
        # Everything is gathered once for each distinct target, then repeated for the running tokens.
        words, counts = word_inputs([target.layout for target in targets], starts, text_of)
        batch = GoldBatch(examples, targets, words, ranges(starts_of(counts)[chosen], counts[chosen]))
        for name, head in processor.heads.items():
            batch.earlier[name] = head.targets(batch)
        running = np.vstack([words[:3, batch.running], owners_of(counts[chosen])])
        found = {"words": running, "lengths": np.add.reduceat(counts[chosen], starts_of(sizes))}
        return {
            "tokens": tokens,
            "sentences": sentences,
            "splits": splits,
            "words": found,
            "gold": batch.earlier,
        }

    def fill_cache(self, examples: Sequence[Example]) -> None:
        """In full batches, on the model's device, and before any worker process starts."""
        for start in range(0, len(examples) if self.vectors else 0, _SENTENCES_A_FILL):
            self._averages(examples[start : start + _SENTENCES_A_FILL])

    def _averages(self, examples: Sequence[Example]) -> Array:
        assert self.vectors is not None
        found = self.vectors([[target.token.text for target in example] for example in examples])
        return np.concatenate([each[1:] for each in found])
