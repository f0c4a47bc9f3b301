"""The base of every torch model: how the Auto classes find it, and how it analyses text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import nn
from transformers import (
    AutoConfig,
    AutoModel,
    AutoProcessor,
    AutoTokenizer,
)
from transformers.utils import ModelOutput

from hf_mrl.documents import Document
from hf_mrl.errors import HfMrlError
from hf_mrl.models.base.storing import StoredModel
from hf_mrl.models.predictions import Predictor


@dataclass
class AnalysisOutput(ModelOutput):
    """What `model(**processor(texts))` gives.

    Args:
        documents: The analysis of each text.
        logits: Of a CATS model, the log-probabilities of `config.labels["upos"]`, (texts, words, tags). Row i
            of a text is for its `document.words[i]`, and later rows are zeros.
        last_hidden_state: Likewise the words' states, (texts, words, word_size).
    """

    documents: list[Document] | None = None
    logits: torch.Tensor | None = None
    last_hidden_state: torch.Tensor | None = None


class _NoTokenizer:
    @classmethod
    def from_pretrained(cls, *_: Any, **__: Any) -> None:
        raise HfMrlError(
            "an hf_mrl model splits text itself, so it has no tokenizer: get its inputs from "
            "AutoProcessor.from_pretrained(name)(text), or its tokens and words from hf_mrl.load(name)(text)"
        )


class MrlModel(StoredModel):
    """`forward` takes a collator's batch as keywords, and returns a `loss` averaged over its tokens."""

    analyzer_class: ClassVar[Any]  # Set by `integrations.auto`, as analysers are built on models.
    _analyzer: Any = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "processor_class" in vars(cls):
            AutoConfig.register(cls.config_class.model_type, cls.config_class)
            AutoModel.register(cls.config_class, cls)
            AutoProcessor.register(cls.config_class, cls.processor_class)
            AutoTokenizer.register(cls.config_class, _NoTokenizer)

    def __call__(self, *args: Any, input_ids: Any = None, attention_mask: Any = None, **kwargs: Any) -> Any:
        """An `AnalysisOutput` for what the processor makes of texts. A collator's batch goes to `forward`."""
        if args and torch.is_tensor(args[0]):
            input_ids, attention_mask, *_ = *args, attention_mask
        if input_ids is None:
            return super().__call__(*args, **kwargs)
        ids = torch.as_tensor(input_ids).long()
        mask = ids > 0 if attention_mask is None else torch.as_tensor(attention_mask).bool()
        texts = ["".join(map(chr, row[kept].tolist())) for row, kept in zip(ids, mask, strict=True)]
        documents = self.analyze(texts)
        return AnalysisOutput(documents, **self.word_tensors(documents))

    def word_tensors(self, documents: Sequence[Document]) -> dict[str, torch.Tensor]:
        """Those of `AnalysisOutput` that this architecture has."""
        return {}

    def predictor(self) -> Predictor:
        raise NotImplementedError

    @property
    def analyzer(self) -> Any:
        """What `hf_mrl.load` gives, running this very model on its device."""
        if not (self._analyzer and self.processor and self._analyzer.splitter is self.processor.splitter):
            info = self._info()
            # torch spreads each call over the cores itself.
            self._analyzer = self.analyzer_class(self.predictor(), self.processor.splitter, info, threads=1)
        return self._analyzer

    def analyze(self, texts: Any, **options: Any) -> Any:
        """A document for a string, or a list of them for an iterable. It takes `ids` and `n_best`."""
        was_training = self.training
        try:
            return self.eval().analyzer(texts, **options)
        finally:
            self.train(was_training)

    def train(self, mode: bool = True) -> Any:
        if mode:  # The weights are about to stop being those of the checkpoint.
            self._content_hash, self._is_compact, self._analyzer = "unsaved", False, None
        return super().train(mode)

    @property
    def _ddp_params_and_buffers_to_ignore(self) -> list[str]:
        """Buffers follow from the configuration, and torchrun cannot send their 16-bit integers."""
        return [name for name, _ in self.named_buffers()]

    def _init_weights(self, module: nn.Module) -> None:
        # Keep torch's initialisation, which transformers would replace with one made for its own layers.
        if hasattr(module, "reset_parameters"):
            module.reset_parameters()  # type: ignore[operator]
