"""The torch half of CATS. Prediction calls its stages one by one, and `forward` chains them for training."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import default_convert
from transformers.utils import ModelOutput

from hf_mrl.documents import Document
from hf_mrl.errors import HfMrlError
from hf_mrl.heads import HEADS, TagHead
from hf_mrl.heads.gold import Annotated, AnnotatedToken, AnnotatedWord, annotate
from hf_mrl.models.base import MrlConfig, MrlModel
from hf_mrl.models.cats.attention_decoder import AttentionDecoder
from hf_mrl.models.cats.examples import CatsCollator, encode_examples
from hf_mrl.models.cats.predictor import CatsPredictor
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.nn.encoders import CharacterEncoder, PretrainedContext
from hf_mrl.nn.layers import BoundedLinear, Convolutions, Dropout, Tensors, cross_entropy
from hf_mrl.nn.ragged import MARGIN, cut_windows, lengths_of, ranges, starts_of
from hf_mrl.runtime.torch_backend import TorchBackend

DECODERS = ("edit", "attention")


class CatsConfig(MrlConfig):
    """The shape of a `CatsForSegmentation`.

    Args:
        decoder: "edit" labels each character in one pass; "attention" is the paper's, and writes the words
            character by character.
        context: "convolution" reads the tokens' characters alone; "encoder" adds a pretrained transformer.
        encoder_config: that transformer's configuration, so that a checkpoint needs no base model.
        encoder_layers: if not 0, only so many of its first layers are kept, which is quicker.
        character_dilations, context_dilations: one convolution each, and how far apart its inputs lie.
        parser_size, parser_layers: the width in each direction, and the depth, of the parser's BiLSTM.
        entity_size: the width of the convolutions that find entities.
        labels: the values of each label column, "upos" first.
        heads: the sizes of each sentence head, by its name.

    The counts at the end come from the processor: see `CatsProcessor.model_sizes`.
    """

    model_type = "cats"

    decoder: str = "edit"
    context: str = "convolution"
    encoder_config: dict[str, Any] | None = None
    encoder_layers: int = 0
    freeze_encoder: bool = False
    string_size: int = 64
    character_size: int = 96
    character_dilations: list[int] = field(default_factory=lambda: [1, 1, 2])
    context_size: int = 192
    context_dilations: list[int] = field(default_factory=lambda: [1, 2, 4, 1])
    decoder_size: int = 128
    word_size: int = 256
    parser_size: int = 128
    parser_layers: int = 2
    entity_size: int = 128
    dropout: float = 0.3
    label_smoothing: float = 0.0

    labels: dict[str, list[str]] = field(default_factory=lambda: {"upos": [""]})
    heads: dict[str, dict[str, Any]] = field(default_factory=dict)
    num_characters: int = 1
    num_strings: int = 1
    num_edits: int = 1
    num_insertions: int = 1
    num_lemma_edits: int = 0
    num_hint_buckets: int = 0
    num_schemes: int = 1

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        # A saved configuration has its keys sorted, so the columns' order must not rest on the file's.
        self.labels = {
            name: self.labels[name] for name in sorted(self.labels, key=lambda n: (n != "upos", n))
        }
        if self.decoder not in DECODERS:
            raise HfMrlError(f"unknown decoder {self.decoder!r}; choose from {', '.join(DECODERS)}")
        if self.context not in ("convolution", "encoder"):
            raise HfMrlError(f"unknown context {self.context!r}; choose from convolution, encoder")
        if (self.context == "encoder") != (self.encoder_config is not None):
            raise HfMrlError('context="encoder" and encoder_config go together; use CatsDesign(encoder=)')
        if sum(self.context_dilations) > MARGIN:
            raise HfMrlError(f"context_dilations must add up to at most {MARGIN}, the overlap of windows")


class EditDecoder(nn.Module):
    """Scores every character's edit at once."""

    def __init__(
        self, *, character_size: int, context_size: int, size: int, edits: int, dropout: float
    ) -> None:
        super().__init__()
        self.read_character = BoundedLinear(character_size, size)
        self.read_context = BoundedLinear(context_size, size)
        self.score = BoundedLinear(size, edits, rectified=True)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, context: Tensor, letters: Tensor, owners: Tensor) -> Tensor:
        """Log-probabilities, (letters, edits). Each letter indexes `states`, and its owner `context`."""
        hidden = self.read_character(self.dropout(states.index_select(0, letters)))
        hidden = hidden + self.read_context(self.dropout(context)).index_select(0, owners)
        return self.score(hidden).log_softmax(dim=-1)


@dataclass
class CatsOutput(ModelOutput):
    loss: Tensor | None = None


class CatsForSegmentation(MrlModel):
    """Splits tokens into words, and gives each word its tags and lemma."""

    config_class = CatsConfig
    config: CatsConfig
    processor_class = CatsProcessor
    base_model_prefix = "cats"
    main_input_name = "tokens"

    def __init__(self, config: CatsConfig) -> None:
        super().__init__(config)
        dropout = config.dropout
        self.character_encoder = CharacterEncoder(config)
        self.pretrained = None
        if config.encoder_config is not None:
            self.pretrained = PretrainedContext(
                config.encoder_config, size=config.context_size, frozen=config.freeze_encoder, dropout=dropout
            )
        self.dropout = Dropout(dropout)
        self.context = Convolutions(config.context_size, config.context_dilations, dropout=dropout)
        self.decoder = _build_decoder(config)
        self.heads = {kind.name: network for kind in HEADS if (network := kind.network(config)) is not None}
        for name, network in self.heads.items():
            self.add_module(name, network)
        self.post_init()

    def predictor(self) -> CatsPredictor:
        return CatsPredictor(self.processor, TorchBackend(self), decoder=self.config.decoder)

    def contextualize(
        self, vectors: Tensor, types: Tensor, before: Tensor, after: Tensor, **encoded: Tensor
    ) -> Tensor:
        """(tokens, context_size) for running tokens, each of which is the row `types` of `vectors`.

        `encoded` is a pretrained encoder's input or, from a cache, its `averages`.
        """
        running = self.dropout(vectors.index_select(0, types))
        if self.pretrained is not None and "averages" in encoded:
            running = running + self.pretrained.read(encoded["averages"])
        elif self.pretrained is not None:
            running = running + self.pretrained(**encoded, tokens=len(types))
        return self.context(running, before, after)

    def forward(
        self, tokens: Tensors, sentences: Tensors, splits: Tensors, words: Tensors, gold: dict[str, Tensors]
    ) -> CatsOutput:
        """The loss a token, on a batch of `CatsCollator`. `gold` has each head's targets."""
        states, vectors = self.character_encoder(**tokens)
        context = self.contextualize(vectors, **sentences)
        if isinstance(self.decoder, AttentionDecoder):
            loss, _ = self.decoder.follow(context, splits["spellings"], splits["gold"])
        else:
            loss = cross_entropy(
                self.decoder(states, context, splits["letters"], splits["owners"]), splits["gold"]
            )
        seen = {"states": states, "context": context, **words}
        for name, network in self.heads.items():
            loss = loss + network.loss(seen, **gold[name])
        return CatsOutput(loss=loss / len(context))

    def word_tensors(self, documents: Sequence[Document]) -> Tensors:
        """The words are read again as they were split, in one pass that gradients can follow."""
        processor, counts = self.processor, [len(each.words) for each in documents]
        sentences = [sentence for each in documents for sentence in each.sentences if sentence.tokens]
        if not sentences:
            return {}
        examples = encode_examples(
            annotate(sentences, processor.normalizer, scheme=processor.scheme), processor
        )
        batch = send_to_device(default_convert(CatsCollator(processor, examples)(examples)), self.device)
        states, vectors = self.character_encoder(**batch["tokens"])
        context = self.contextualize(vectors, **batch["sentences"])
        hidden, logits = self.heads[TagHead.name](states, context, batch["words"]["words"])
        # A long sentence is read in windows, whose margins repeat words.
        sizes = lengths_of([target.layout.plans for example in examples for target in example])
        windows = np.array(cut_windows(len(each.tokens) for each in sentences))
        kept = ranges(starts_of(windows[:, 1]) + windows[:, 2], windows[:, 3])
        rows = ranges(starts_of(sizes)[kept], sizes[kept])
        found = {"logits": logits[rows], "last_hidden_state": hidden[rows]}
        return {
            name: pad_sequence(list(each.split(counts)), batch_first=True) for name, each in found.items()
        }

    def sample_stages(self) -> dict[str, Tensors]:
        word = AnnotatedWord("", None, None, None, None, ())
        tokens = [
            AnnotatedToken(text, (word._replace(form=text),)) for text in ("one", "two", "three", "one")
        ]
        sentence = Annotated(tokens, [((1, None),)] * len(tokens))
        examples = encode_examples([sentence, sentence[1:]], self.processor)
        batch = default_convert(CatsCollator(self.processor, examples)(examples))
        del batch["tokens"]["rarities"], batch["splits"]["gold"]
        states, vectors = self.character_encoder(**batch["tokens"])
        sentences = {"vectors": vectors, **batch["sentences"]}
        seen = {"states": states, "context": self.contextualize(**sentences)}
        stages = {
            "character_encoder": batch["tokens"],
            "contextualize": sentences,
            "decoder": seen | batch["splits"],
        }
        seen |= batch["words"]
        for name, network in self.heads.items():
            for method, inputs in network.stages(seen, **batch["gold"][name]).items():
                stages[name if method == "forward" else f"{name}.{method}"] = inputs
        return stages


def _build_decoder(config: CatsConfig) -> AttentionDecoder | EditDecoder:
    shared: dict[str, Any] = {"context_size": config.context_size, "size": config.decoder_size}
    if config.decoder == "attention":
        return AttentionDecoder(characters=config.num_characters, dropout=config.dropout, **shared)
    return EditDecoder(
        character_size=config.character_size, edits=config.num_edits, dropout=config.dropout, **shared
    )
