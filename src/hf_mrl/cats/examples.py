"""Annotated sentences as a model's targets, and batches of them as its inputs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from hf_mrl.cats.annotations import Annotated, AnnotatedToken
from hf_mrl.cats.fitting import token_edits, word_lemma_edits
from hf_mrl.cats.layouts import Layout, lemma_inputs, word_inputs
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.inputs.encoder_vectors import EncoderVectors
from hf_mrl.inputs.ragged import (
    MISSING,
    Array,
    Arrays,
    distinct,
    flatten,
    lengths_of,
    owners_of,
    positions,
    ranges,
    starts_of,
)

# A string seen n times is hidden from a batch with chance _RARITY / (_RARITY + n), but never less often
# than _LEAST_HIDDEN, so that the model also learns to read words that it does not know.
_RARITY = 1.5
_LEAST_HIDDEN = 0.05
_SENTENCES_A_FILL = 4096


@dataclass(frozen=True, eq=False, slots=True)
class Target:
    """A token's answers. `labels` has one id a column for each word, and `lemma_edits` one a character."""

    text: str
    forms: tuple[str, ...]
    layout: Layout
    edits: list[int]
    labels: list[int]
    lemma_edits: list[int]


Example = list[Target]


def encode_examples(sentences: Sequence[Annotated], processor: CatsProcessor) -> list[Example]:
    ids = {name: {value: id for id, value in enumerate(values)} for name, values in processor.labels.items()}
    targets = {token: _target(token, processor, ids) for token in set(chain.from_iterable(sentences))}
    return [list(map(targets.__getitem__, sentence)) for sentence in sentences]


def _target(token: AnnotatedToken, processor: CatsProcessor, ids: dict[str, dict[Any, int]]) -> Target:
    edits = token_edits(token, processor.normalizer)
    layout = processor.layout(edits)
    lemmas: list[int] = []
    for plan, rewrite in zip(
        layout.plans, word_lemma_edits(token, layout.plans, processor.normalizer), strict=True
    ):
        known = processor.lemma_edits.ids(rewrite) if rewrite and processor.lemma_edits else None
        lemmas += known or [MISSING] * (plan.end - plan.start)
    labels = [values.get(word.label(name), MISSING) for word in token.words for name, values in ids.items()]
    forms = tuple([word.form for word in token.words])
    return Target(token.text, forms, layout, processor.edits.ids(edits), labels, lemmas)


def unrepresentable_share(sentences: Sequence[Annotated], processor: CatsProcessor) -> dict[str, float]:
    """The share of tokens whose split, and of words whose label or lemma, `processor` cannot write."""
    tokens = Counter(chain.from_iterable(sentences))
    words: Counter[str] = Counter()
    splits = 0
    for (token, count), [target] in zip(
        tokens.items(), encode_examples([[t] for t in tokens], processor), strict=True
    ):
        splits += count * (not processor.edits.allows(target.edits))
        for word, plan in zip(token.words, target.layout.plans, strict=True):
            words["all"] += count
            for name, values in processor.labels.items():
                words[name] += count * (word.label(name) is not None and word.label(name) not in values)
            if word.lemma and processor.lemma_edits:
                listed = processor.dictionary.get(word.form, word.upos, word.feats)
                reachable = processor.lemma_edits.allows(target.lemma_edits[plan.start : plan.end])
                words["lemma"] += count * (listed != word.lemma if listed else not reachable)
    total = words.pop("all", 1)
    return {"split": splits / max(tokens.total(), 1)} | {name: count / total for name, count in words.items()}


class CatsCollator:
    """Lays examples end to end, as the keyword arguments of `CatsForSegmentation.forward` in numpy."""

    def __init__(
        self,
        processor: CatsProcessor,
        examples: Sequence[Example],
        *,
        decoder: str = "edit",
        vectors: EncoderVectors | None = None,
    ) -> None:
        self.processor, self.decoder, self.vectors = processor, decoder, vectors
        counts: Counter[str] = Counter()
        for target, count in Counter(chain.from_iterable(examples)).items():
            counts[target.text] += count
        seen = processor.characters.count_strings(counts.items())
        self._rarities = np.maximum(_RARITY / (_RARITY + seen), _LEAST_HIDDEN).astype(np.float32)
        if processor.hints:
            processor.hints.encode(list(counts))  # One call to each analyser, not one a batch.

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        targets, chosen = distinct(list(chain.from_iterable(examples)))
        texts, text_of = distinct([target.text for target in targets])
        tokens = self.processor.encode_tokens(texts)
        tokens["rarities"] = self._rarities[tokens["strings"]]
        lengths, starts = lengths_of(texts)[text_of], starts_of(lengths_of(texts))[text_of]

        # Everything is gathered once for each distinct target, then repeated for the running tokens.
        words, counts = word_inputs([target.layout for target in targets], starts, text_of)
        labels = flatten(target.labels for target in targets).reshape(words.shape[1], -1).T
        running = ranges(starts_of(counts)[chosen], counts[chosen])
        running_words = words[:, running]
        running_words[3] = owners_of(counts[chosen])
        gold = {"labels": labels[:, running], "lemma_edits": flatten(each.lemma_edits for each in targets)}
        if self.decoder == "attention":
            splits = {"spellings": self.processor.spell([[text] for text in texts])[text_of[chosen]]}
            gold["spellings"] = self.processor.spell([target.forms for target in targets], closed=True)[
                chosen
            ]
        else:
            splits = {
                "letters": ranges(starts[chosen], lengths[chosen]),
                "owners": owners_of(lengths[chosen]),
            }
            edits = flatten(target.edits for target in targets)
            gold["edits"] = edits[ranges(starts_of(lengths)[chosen], lengths[chosen])]
        sizes = flatten([plan.end - plan.start for plan in target.layout.plans] for target in targets)
        return {
            "tokens": tokens,
            "sentences": self._sentences(examples, texts, text_of[chosen]),
            "splits": splits,
            "words": running_words,
            "lemmas": lemma_inputs(words, sizes, labels.clip(min=0)),
            "gold": gold,
        }

    def fill_cache(self, examples: Sequence[Example]) -> None:
        """In full batches, on the model's device, and before any worker process starts."""
        for start in range(0, len(examples) if self.vectors else 0, _SENTENCES_A_FILL):
            self._averages(examples[start : start + _SENTENCES_A_FILL])

    def _sentences(self, examples: Sequence[Example], texts: Sequence[str], types: Array) -> Arrays:
        if self.vectors is None:
            return self.processor.encode_sentences(texts, types, lengths_of(examples))
        return {"types": types, **positions(lengths_of(examples)), "averages": self._averages(examples)}

    def _averages(self, examples: Sequence[Example]) -> Array:
        assert self.vectors is not None
        found = self.vectors([[target.text for target in example] for example in examples])
        return np.concatenate([each[1:] for each in found])
