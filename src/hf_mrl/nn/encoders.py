"""The character and context encoders that every architecture shares."""

import hashlib
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoConfig, AutoModel

from hf_mrl.nn.characters import KINDS, UNKNOWN
from hf_mrl.nn.layers import BoundedLinear, Convolutions, Dropout, Embedding

_FARTHEST_POSITION = 11
_CHARACTER_DROPOUT = 0.02
# A rare string gets few updates, so each must count for more.
_STRING_GAIN = 3.0
_PIECES_AT_ONCE = 6144
# A CPU gains nothing from large groups, and pays for their padding.
_PIECES_AT_ONCE_ON_CPU = 1024
# Not cuDNN's, which compiles a kernel for each new shape, and shapes seldom repeat here.
_ATTENTIONS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class CharacterEncoder(nn.Module):
    """Reads each distinct token once, out of context. Its inputs are `CharacterVocabulary.encode`'s."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        size, string_size, dropout = config.character_size, config.string_size, config.dropout
        hint_buckets, schemes = getattr(config, "num_hint_buckets", 0), getattr(config, "num_schemes", 1)
        self.characters = Embedding(config.num_characters, size)
        self.strings = Embedding(config.num_strings, string_size, deviation=0.01)
        self.shapes = Embedding(len(KINDS) * (_FARTHEST_POSITION + 1), size, deviation=0.1)
        self.endings = Embedding(_FARTHEST_POSITION + 1, size, deviation=0.1)
        self.hints = Embedding(hint_buckets, size, deviation=0.01) if hint_buckets else None
        # The first scheme has no vector, so that fine-tuning on it alone starts from what the model knew.
        self.schemes = Embedding(schemes - 1, size) if schemes > 1 else None
        self.read_strings = BoundedLinear(2 * string_size, size)
        self.convolutions = Convolutions(size, config.character_dilations, dropout=dropout / 2)
        self.summarize = BoundedLinear(3 * size, config.context_size)
        self.dropout = Dropout(dropout)

    def forward(
        self,
        characters: Tensor,
        kinds: Tensor,
        strings: Tensor,
        probes: Tensor,
        before: Tensor,
        after: Tensor,
        hints: Tensor | None = None,
        schemes: Tensor | None = None,
        rarities: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """States, (characters, size), and vectors, (tokens, context_size).

        `rarities`, (characters, 2), is the chance that training hides each string.
        """
        if self.training:
            characters, strings = _hide(characters, strings, before, rarities)
        # Position and kind share a table, so that a capital can mean something else at the start.
        shapes = before.clamp(max=_FARTHEST_POSITION) * len(KINDS) + kinds
        states = self.characters(characters) + self.shapes(shapes)
        states = states + self.endings(after.clamp(max=_FARTHEST_POSITION))
        states = states + self.read_strings(self.dropout(self.strings(strings).flatten(1) * _STRING_GAIN))
        if self.hints is not None and hints is not None:
            states = states.index_add(0, hints[:, 0], self.dropout(self.hints(hints[:, 1])))
        if self.schemes is not None and schemes is not None:
            states = states + self.schemes((schemes - 1).clamp(min=0)) * (schemes > 0)[:, None]
        states = self.convolutions(states, before, after)
        probed = nn.functional.embedding(probes, states)
        summary = torch.cat([probed[:, 0], probed[:, -1], probed.amax(dim=1)], dim=1)
        return states, self.summarize(self.dropout(summary))


def _hide(
    characters: Tensor, strings: Tensor, before: Tensor, rarities: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Make some of the training text look unseen."""
    draws = torch.rand(2, len(characters), device=characters.device)
    characters = characters.masked_fill(draws[0] < _CHARACTER_DROPOUT, UNKNOWN)
    if rarities is not None:
        # One draw a token: a new word's rare strings are all unknown together.
        firsts = torch.arange(len(before), device=before.device) - before
        strings = strings.masked_fill(draws[1, firsts, None] < rarities, UNKNOWN)
    return characters, strings


def load_encoder(name: str, layers: int = 0) -> Any:
    """A Hub id or a folder. Unless `layers` is 0, its `config` describes only so many of its first layers."""
    base = AutoModel.from_pretrained(name)
    if layers:
        base.config.num_hidden_layers = min(layers, base.config.num_hidden_layers)
    return base


class PretrainedContext(nn.Module):
    """A transformer's word pieces, averaged over each token. Its inputs are `Subwords.encode`'s."""

    def __init__(self, config: dict[str, Any], *, size: int, frozen: bool, dropout: float) -> None:
        super().__init__()
        self.transformer = AutoModel.from_config(AutoConfig.for_model(**config), dtype=torch.float32)
        if getattr(self.transformer, "pooler", None) is not None:
            self.transformer.pooler = None
        self.frozen = frozen
        self.project = nn.Linear(self.transformer.config.hidden_size, size)
        self.dropout = Dropout(dropout)

    def copy_weights(self, base: nn.Module) -> None:
        weights = base.state_dict()
        self.transformer.load_state_dict({name: weights[name] for name in self.transformer.state_dict()})

    def digest(self) -> bytes:
        """Identifies the transformer's weights."""
        digest = hashlib.sha256()
        for weights in self.transformer.parameters():
            # A finished model is saved in half precision, and is still the same encoder.
            digest.update(weights.detach().half().cpu().numpy().data)
        return digest.digest()

    def forward(self, piece_ids: Tensor, piece_owners: Tensor, tokens: int) -> Tensor:
        """(tokens, size)."""
        return self.read(self.average(piece_ids, piece_owners, tokens))

    def read(self, averages: Tensor) -> Tensor:
        return self.project(self.dropout(averages.to(self.project.weight.dtype)))

    def average(self, piece_ids: Tensor, piece_owners: Tensor, tokens: int | Tensor) -> Tensor:
        """(tokens, the transformer's size)."""
        tokens = int(tokens)
        self.transformer.train(self.training and not self.frozen)
        groups = list(_similar_lengths(piece_ids, piece_owners))
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self.frozen), sdpa_kernel(_ATTENTIONS):
            outputs = [self.transformer(ids, attention_mask=owners > -2)[0] for ids, owners in groups]
        pieces = torch.cat([each.flatten(0, 1) for each in outputs]).float()
        # Row 0 collects the pieces that belong to no token.
        rows = (torch.cat([owners.flatten() for _, owners in groups]) + 1).clamp(min=0)
        sums = pieces.new_zeros(tokens + 1, pieces.shape[1]).index_add(0, rows, pieces)
        counts = pieces.new_zeros(tokens + 1).index_add(0, rows, pieces.new_ones(len(rows)))
        return (sums / counts.clamp(min=1)[:, None])[1:]


def _similar_lengths(ids: Tensor, owners: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Groups of rows, each cut to its longest, or one long sentence would pad hundreds of short ones."""
    most = _PIECES_AT_ONCE_ON_CPU if ids.is_cpu else _PIECES_AT_ONCE
    if ids.numel() <= most:
        yield ids, owners
        return
    lengths, order = (owners > -2).sum(dim=1).sort(descending=True)
    widths, start = lengths.tolist(), 0
    while start < len(widths):
        rows = order[start : start + max(most // widths[start], 1)]
        yield ids[rows, : widths[start]], owners[rows, : widths[start]]
        start += len(rows)
