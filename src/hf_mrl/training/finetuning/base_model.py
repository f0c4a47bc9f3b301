"""What a fine-tuned model inherits whatever its architecture: its splitter, its licence and its weights."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import torch

from hf_mrl.checkpoints import check_model_type
from hf_mrl.checkpoints.locating import is_hub_id
from hf_mrl.documents import Sentence
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.heads.head import Rows
from hf_mrl.models.base import MrlConfig, MrlModel
from hf_mrl.models.processing import MrlProcessor
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter

_TRAINING_OPTIONS = {"dropout", "label_smoothing", "freeze_encoder"}
# As an attribute of its model, a base would be trained and saved with it.
_BASES: WeakKeyDictionary[MrlModel, MrlModel] = WeakKeyDictionary()


def load_base(kind: Any, base: Any, options: Mapping[str, Any]) -> Any:
    """`base` is a model, or what `from_pretrained` takes. `options` must leave its shape alone."""
    if fixed := sorted(options.keys() - _TRAINING_OPTIONS):
        raise HfMrlError(f"fine-tuning keeps the model's shape, so it cannot set {', '.join(fixed)}")
    model = base if isinstance(base, MrlModel) else kind.from_pretrained(base, dtype=torch.float32)
    check_model_type(model.config.model_type, kind.config_class.model_type, model.name_or_path)
    if model.processor is None:
        raise CheckpointError(f"{model.name_or_path} has no vocabularies, so it cannot be fine-tuned")
    return model


def choose_splitter(
    base: Splitter | None, sentences: Sequence[Sentence], normalizer: Normalizer, **options: bool
) -> Splitter:
    """A base's splitter has seen more text, so it stays unless a new one does better on held-out text."""
    if base and normalizer.language == base.normalizer.language:
        cut = len(sentences) * 3 // 4
        trial = Splitter.fit(sentences[:cut], normalizer, **options) if cut else base
        if _splitting_errors(base, sentences[cut:]) <= _splitting_errors(trial, sentences[cut:]):
            return base
    return Splitter.fit(sentences, normalizer, **options)


def _splitting_errors(splitter: Splitter, sentences: Sequence[Sentence]) -> int:
    """Tokens and sentence starts that are in the gold or in the splitter's output, but not in both."""
    text, previous_end = "", None
    gold: set[Hashable] = set()
    for sentence in sentences:
        for token in sentence.tokens:
            text += "" if previous_end in (None, token.start) else " "
            gold.add((len(text), token.text))
            if token is sentence.tokens[0]:
                gold.add(len(text))
            text, previous_end = text + token.text, token.end
    split = splitter.split(text)
    found = {pair for each in split for pair in zip(each.starts, each.tokens, strict=True)}
    return len(gold ^ {*found, *(each.starts[0] for each in split)})


def rebuild(base: MrlModel, processor: MrlProcessor, options: Mapping[str, Any]) -> Any:
    """An untrained model of the base's shape for `processor`, which records where it comes from."""
    inherited = {field.name for field in fields(MrlConfig)}
    shape = {f.name: getattr(base.config, f.name) for f in fields(base.config) if f.name not in inherited}
    model = type(base)(type(base.config)(**(shape | dict(options) | processor.model_sizes())))
    model.processor, _BASES[model] = processor, base
    info, name = base.analyzer.info, str(base.name_or_path)
    hub_id = name if is_hub_id(name) and not Path(name).exists() else None
    processor.about |= {
        "base": {"stamp": info.stamp, "hub_id": hub_id, "licence": info.licence},
        "licence": info.licence,
    }
    if sources := base.processor.about.get("sources"):
        processor.about["sources"] = sources
    return model


def base_of(model: MrlModel) -> MrlModel | None:
    """What training `model` must beat: the model that it was adapted from, or itself as it was loaded."""
    return _BASES.get(model) or (duplicate(model) if model.name_or_path else None)


def duplicate(model: MrlModel) -> Any:
    """With weights and a description of its own."""
    with torch.random.fork_rng(devices=[]):
        twin = type(model)(copy.deepcopy(model.config))
    twin.load_state_dict(model.state_dict())
    twin.processor = copy.copy(model.processor)
    twin.processor.about = dict(model.processor.about)
    return twin.eval()


@torch.no_grad()
def transplant(base: MrlModel, old: Mapping[str, Rows], model: MrlModel, new: Mapping[str, Rows]) -> None:
    """Copy the base's weights. Those in `old` and `new` go row by row, and an unmatched row stays fresh."""
    weights = dict(base.named_parameters())
    name_of = {rows.role: name for name, rows in old.items()}
    for name, weight in model.named_parameters():
        if name not in new and name in weights and weights[name].shape == weight.shape:
            weight.copy_(weights[name])
        elif name in new and (source := name_of.get(new[name].role)):
            targets, sources = _match(old[source].keys, new[name].keys)
            weight[targets] = weights[source][sources].to(weight)


def _match(old: Sequence[Sequence[Hashable]], new: Sequence[Sequence[Hashable]]) -> tuple[list[int], ...]:
    row_of = {key: row for row, keys in reversed(list(enumerate(old))) for key in keys}
    found = [next((row_of[key] for key in keys if key in row_of), None) for keys in new]
    return [row for row, each in enumerate(found) if each is not None], [i for i in found if i is not None]


def character_rows(prefix: str, processor: Any) -> dict[str, Rows]:
    """A new string starts as the unknown one, which is what the base took it for."""
    vocabulary = processor.characters
    return {
        f"{prefix}.characters.weight": Rows(
            "characters", [[each] for each in [None, *vocabulary.characters]]
        ),
        f"{prefix}.strings.weight": Rows("strings", [[each, None] for each in [None, *vocabulary.strings]]),
    }
