"""What an architecture supplies to a training run, and the steps from treebanks to an untrained model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import torch
from transformers import AutoTokenizer, set_seed

from hf_mrl.errors import HfMrlError
from hf_mrl.languages import language_code
from hf_mrl.nn.encoders import load_encoder
from hf_mrl.nn.ragged import Array
from hf_mrl.nn.subwords import Subwords
from hf_mrl.nn.word_vectors import read_word_vectors
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.finetuning.base_model import choose_splitter, load_base
from hf_mrl.training.mixing import mix
from hf_mrl.training.sampling import Portion
from hf_mrl.training.trainer import say
from hf_mrl.training.treebank import Treebank


class Prepared(NamedTuple):
    """A model with its processor, and a Trainer's `train_dataset` and `sources` for it."""

    model: Any
    examples: list[Any]
    sources: Sequence[Portion] = ()


class Schedule(NamedTuple):
    """An architecture's defaults, which the settings of a run may override."""

    epochs: float
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.05
    # Whether to use mixed precision on a processor that has it.
    bf16: bool = False


@dataclass(kw_only=True)
class Design:
    """The options of one architecture, with the steps of a run that are its own.

    Args:
        base: a model to fine-tune, or its name, folder or Hub id.
        config: arguments of the model's configuration class.
    """

    model_class: ClassVar[Any]
    trainer_class: ClassVar[Any]
    # The weight whose last rows are the pretrained word vectors.
    vectors_weight: ClassVar[str]
    learns_entities: ClassVar[bool] = False

    base: Any = None
    config: dict[str, Any] = field(default_factory=dict)

    def checked(self) -> Self:
        """A copy with its base loaded. Options that do not fit together are an error."""
        self.model_class.config_class.check_options(self.config)
        base = self.base and load_base(self.model_class, self.base, self.config)
        return type(self)(**vars(self) | {"base": base})

    def pretrained_encoder(self) -> str | None:
        """The Hub id or folder of the transformer that a new model reads."""
        return None

    def fit(self, treebanks: Sequence[Treebank], splitter: Splitter, seed: int) -> Prepared:
        """A model whose vocabularies suit the treebanks, and its examples."""
        raise NotImplementedError

    def schedule(self, treebanks: Sequence[Treebank], prepared: Prepared) -> Schedule:
        raise NotImplementedError

    def report(self, treebank: Treebank, prepared: Prepared) -> None:
        """Say how much of the gold the model cannot represent."""

    def trainer_options(self, treebanks: Sequence[Treebank]) -> dict[str, Any]:
        return {"eval_dataset": [sentence for each in treebanks for sentence in each.dev]}

    def mix(self, treebanks: Sequence[Treebank], language: str | None) -> tuple[list[Treebank], Normalizer]:
        """Call it on a `checked` design. It gives the arguments of `prepare`."""
        normalizer = Normalizer(self._choose_language(language, treebanks))
        if not self.learns_entities and any(each.labels_only for each in treebanks):
            raise HfMrlError("only `train cats` learns from a corpus of entity labels; give CoNLL-U")
        return mix(treebanks, normalizer, self.base) if self.learns_entities else list(treebanks), normalizer

    def prepare(self, treebanks: Sequence[Treebank], normalizer: Normalizer, seed: int) -> Prepared:
        """The first treebank names the model's scheme."""
        splitter = self._fit_splitter(treebanks, normalizer)
        set_seed(seed)
        prepared = self.fit(treebanks, splitter, seed)
        about = prepared.model.processor.about
        licences = filter(None, [about.get("licence"), *(each.licence for each in treebanks)])
        inherits = treebanks[0].labels_only and self.base
        scheme = self.base.processor.about.get("scheme") if inherits else treebanks[0].scheme
        stated = {"scheme": scheme, "licence": " AND ".join(dict.fromkeys(licences))}
        about |= {key: value for key, value in stated.items() if value}
        return prepared

    def new_model(self, processor: Any, vectors: Array | None = None, **options: Any) -> Any:
        """An untrained model for `processor`, with the weights of its pretrained encoder and word vectors."""
        options = self.config | options | processor.model_sizes()
        if vectors is not None:
            options["vector_size"] = vectors.shape[1]
        if name := self.pretrained_encoder():
            processor.subwords = Subwords(AutoTokenizer.from_pretrained(name).backend_tokenizer)
            encoder = load_encoder(name, options.get("encoder_layers", 0))
            options["encoder_config"] = encoder.config.to_dict()
        model = self.model_class(self.model_class.config_class(**options))
        if name:
            model.pretrained.copy_weights(encoder)
        if vectors is not None:
            attrgetter(self.vectors_weight)(model).data[-len(vectors) :] = torch.from_numpy(vectors)
        model.processor = processor
        return model

    def _choose_language(self, stated: str | None, treebanks: Sequence[Treebank]) -> str | None:
        languages = {language_code(stated)} if stated else {each.language for each in treebanks} - {None}
        if len(languages) > 1:
            raise HfMrlError(f"the treebanks differ in language: {', '.join(sorted(map(str, languages)))}")
        language = languages.pop() if languages else self.base and self.base.processor.normalizer.language
        if not language:
            say(
                "no language is stated, so no language's own rules of spelling and splitting apply; "
                "give its ISO 639 code as --language, or language= in Python"
            )
        return language

    def _fit_splitter(self, treebanks: Sequence[Treebank], normalizer: Normalizer) -> Splitter:
        if not sentences_of(treebanks):
            raise HfMrlError("there is no sentence to train on")
        # Another scheme may cut its text into other tokens.
        treebanks = [each for each in treebanks if not each.labels_only and not scheme_of(each, treebanks)]
        sentences = [each for each in sentences_of(treebanks) if each.comment("spacing") != "guessed"]
        base = self.base and self.base.processor.splitter
        if not sentences or not self.has_spacing(treebanks):
            return base if base and base.normalizer == normalizer else Splitter(normalizer)
        learn_ends = not any(each.has_paragraphs for each in treebanks)
        return choose_splitter(base, sentences, normalizer, learn_sentence_ends=learn_ends)

    def has_spacing(self, treebanks: Sequence[Treebank]) -> bool:
        """Whether the gold shows how its text was written, so that a splitter can learn from it."""
        return True


def sentences_of(treebanks: Iterable[Treebank]) -> list[Any]:
    return [sentence for each in treebanks for sentence in each.sentences]


def schemes_of(treebanks: Sequence[Treebank]) -> list[str]:
    """A later treebank that names no scheme follows the first."""
    named = (each.scheme for each in treebanks[1:] if each.scheme and not each.labels_only)
    return list(dict.fromkeys([treebanks[0].scheme or "unknown", *named]))


def scheme_of(treebank: Treebank, treebanks: Sequence[Treebank]) -> int:
    return schemes_of(treebanks).index(treebank.scheme) if treebank.scheme and not treebank.labels_only else 0


def read_vectors(path: Path | None, needed: Iterable[str]) -> tuple[list[str], Array | None]:
    """The words and vectors of the file, if there is one. A rare word is kept only if it is `needed`."""
    return read_word_vectors(path, set(needed)) if path else ([], None)


def scaled_schedule(lengths: Sequence[int], *, epochs: int, most_epochs: int, batch_tokens: int) -> Schedule:
    """The keywords suit 100,000 tokens. A smaller treebank gets more passes, in smaller batches."""
    scale = (sum(lengths) / 100_000) ** 0.5
    batch_size = round(min(max(batch_tokens * scale, 150), 4000) * len(lengths) / sum(lengths))
    return Schedule(round(min(max(epochs / scale, 4), most_epochs)), max(batch_size, 1), 2e-3)
