"""Tokens as the word pieces of a pretrained encoder."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from hf_mrl.checkpoints import TOKENIZER
from hf_mrl.nn.ragged import Array, Arrays, distinct, flatten, lengths_of, owners_of, ranges, starts_of

_MOST_PIECES = 500
_MOST_PIECES_A_TOKEN = 10


class Subwords:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        probe = tokenizer.encode("a")
        special = probe.special_tokens_mask
        self._opening = probe.ids[: special.index(0)]
        self._closing = probe.ids[len(special) - special[::-1].index(0) :]

    @classmethod
    def load(cls, folder: Path) -> Self:
        from tokenizers import Tokenizer  # Only a teacher needs it, and the plain install lacks it.

        return cls(Tokenizer.from_file(str(folder / TOKENIZER)))

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)

    def encode_sentences(self, sentences: Sequence[Sequence[str]]) -> Arrays:
        return self.encode(*distinct(list(chain.from_iterable(sentences))), lengths_of(sentences))

    def encode(self, tokens: Sequence[str], types: Array, lengths: Array) -> Arrays:
        """`piece_ids` and `piece_owners`, (sentences, pieces), for sentences of `tokens[types]`.

        A piece's owner is its token's row, -1 for a special piece and -2 for padding.
        """
        used, types = np.unique(types, return_inverse=True)
        texts = [" " + tokens[index] for index in used.tolist()]
        pieces = [each.ids for each in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
        counts = lengths_of(pieces)
        sizes = np.minimum(counts[types], _MOST_PIECES_A_TOKEN)
        # A sentence that would overflow the encoder keeps the first pieces of every token.
        overflows = np.add.reduceat(sizes, starts_of(lengths)) > _MOST_PIECES
        allowed = np.where(overflows, _MOST_PIECES // lengths, _MOST_PIECES)
        sizes = np.minimum(sizes, allowed.repeat(lengths))
        totals = np.add.reduceat(sizes, starts_of(lengths))

        opening, closing = len(self._opening), len(self._closing)
        ids = np.zeros((len(lengths), opening + totals.max() + closing), np.int64)
        owners = np.full_like(ids, -2)
        places = owners_of(totals), ranges(np.full_like(totals, opening), totals)
        owners[np.arange(ids.shape[1]) < (opening + totals + closing)[:, None]] = -1
        owners[places] = owners_of(sizes)
        ids[places] = flatten(pieces)[ranges(starts_of(counts)[types], sizes)]
        ids[:, :opening] = self._opening
        np.put_along_axis(ids, (opening + totals)[:, None] + np.arange(closing), self._closing, axis=1)
        return {"piece_ids": ids, "piece_owners": owners}
