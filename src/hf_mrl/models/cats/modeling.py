"""`CatsForSegmentation`. Prediction calls its stages one by one; `forward` chains them for training."""

from dataclasses import dataclass
from typing import Any, Self

from torch import Tensor
from transformers.utils import ModelOutput

from hf_mrl.cats.predictor import CatsPredictor
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.models.base import MrlModel
from hf_mrl.models.cats.attention_decoder import AttentionDecoder
from hf_mrl.models.cats.configuration import CatsConfig
from hf_mrl.models.cats.edit_decoder import EditDecoder
from hf_mrl.models.encoders import CharacterEncoder, PretrainedContext, load_encoder
from hf_mrl.models.heads import Lemmatizer, WordTagger
from hf_mrl.models.layers import Convolutions, Dropout, cross_entropy
from hf_mrl.runtime.torch_backend import TorchBackend

Tensors = dict[str, Tensor]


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
        self.character_encoder = CharacterEncoder(
            characters=config.num_characters,
            strings=config.num_strings,
            string_size=config.string_size,
            size=config.character_size,
            dilations=config.character_dilations,
            token_size=config.context_size,
            dropout=dropout,
            hint_buckets=config.num_hint_buckets,
        )
        self.pretrained = None
        if config.encoder_config is not None:
            self.pretrained = PretrainedContext(
                config.encoder_config, size=config.context_size, frozen=config.freeze_encoder, dropout=dropout
            )
        self.dropout = Dropout(dropout)
        self.context = Convolutions(config.context_size, config.context_dilations, dropout=dropout)
        self.decoder = _build_decoder(config)
        self.tagger = WordTagger(
            config.labels,
            insertions=config.num_insertions,
            character_size=config.character_size,
            context_size=config.context_size,
            size=config.word_size,
            dropout=dropout,
        )
        self.lemmatizer = None
        if config.num_lemma_edits:
            self.lemmatizer = Lemmatizer(
                config.labels,
                insertions=config.num_insertions,
                edits=config.num_lemma_edits,
                size=config.character_size,
                dropout=dropout,
            )
        self.post_init()

    @classmethod
    def with_pretrained_encoder(cls, encoder: str, **options: Any) -> Self:
        """A new model whose context is `encoder`, a Hub id or a folder. `options` are `CatsConfig`'s."""
        base = load_encoder(encoder, options.get("encoder_layers", 0))
        model = cls(CatsConfig(context="encoder", encoder_config=base.config.to_dict(), **options))
        assert model.pretrained is not None
        model.pretrained.copy_weights(base)
        return model

    def predictor(self) -> CatsPredictor:
        return CatsPredictor(self.processor, TorchBackend(self), decoder=self.config.decoder)

    def encode(self, **tokens: Tensor) -> tuple[Tensor, Tensor]:
        return self.character_encoder(**tokens)

    def average(self, piece_ids: Tensor, piece_owners: Tensor, lengths: Tensor) -> Tensor:
        assert self.pretrained is not None
        return self.pretrained.average(piece_ids, piece_owners, int(lengths.sum()))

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

    def split(self, **inputs: Tensor) -> Any:
        return self.decoder(**inputs)

    def tag(self, **inputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.tagger(**inputs)

    def describe(self, **inputs: Tensor) -> list[Tensor]:
        return self.tagger.describe(**inputs)

    def lemmatize(self, **inputs: Tensor) -> Tensor:
        assert self.lemmatizer is not None
        return self.lemmatizer(**inputs)

    def forward(
        self,
        tokens: Tensors,
        sentences: Tensors,
        splits: Tensors,
        words: Tensor,
        lemmas: Tensors,
        gold: Tensors,
    ) -> CatsOutput:
        """The loss a token, on a batch of `CatsCollator`: each stage's inputs, and the `gold` answers."""
        smoothing = self.config.label_smoothing
        states, vectors = self.encode(**tokens)
        context = self.contextualize(vectors, **sentences)
        if isinstance(self.decoder, AttentionDecoder):
            loss, _ = self.decoder.follow(context, splits["spellings"], gold["spellings"])
        else:
            loss = cross_entropy(self.split(states=states, context=context, **splits), gold["edits"])
        hidden, upos = self.tag(states=states, context=context, words=words)
        others = self.describe(hidden=hidden, upos=gold["labels"][0].clamp(min=0))
        for scores, targets in zip([upos, *others], gold["labels"], strict=True):
            loss = loss + cross_entropy(scores, targets, smoothing=smoothing)
        if self.lemmatizer is not None:
            loss = loss + cross_entropy(self.lemmatize(states=states, **lemmas), gold["lemma_edits"])
        return CatsOutput(loss=loss / len(context))


def _build_decoder(config: CatsConfig) -> AttentionDecoder | EditDecoder:
    shared: dict[str, Any] = {"context_size": config.context_size, "size": config.decoder_size}
    if config.decoder == "attention":
        return AttentionDecoder(characters=config.num_characters, dropout=config.dropout, **shared)
    return EditDecoder(
        character_size=config.character_size, edits=config.num_edits, dropout=config.dropout, **shared
    )
