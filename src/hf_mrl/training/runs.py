"""A whole training run as the commands make it: from settings to a finished checkpoint."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from accelerate import PartialState
from tqdm import tqdm
from transformers import PrinterCallback, ProgressCallback, TrainerCallback, TrainingArguments
from transformers.utils import logging

from hf_mrl import checkpoints
from hf_mrl.checkpoints.uploads import open_repository
from hf_mrl.errors import HfMrlError
from hf_mrl.languages import language_code
from hf_mrl.runtime.torch_backend import find_device
from hf_mrl.training.folders import check_checkpoint_folders, checkpoint_folders
from hf_mrl.training.sampling import Source
from hf_mrl.training.settings import RunSettings
from hf_mrl.training.trainer import MrlTrainer, say

Item = TypeVar("Item")


class Prepared(NamedTuple):
    """A model with its processor, and a Trainer's `train_dataset` and `sources` for it."""

    model: Any
    examples: list[Any]
    sources: list[Source]


def choose_language(stated: str | None, base: Any = None) -> str | None:
    """The language whose rules a new model follows: the one stated, or else that of the model `base`."""
    if language := stated or (base and base.processor.normalizer.language):
        return language_code(language)
    say(
        "no language is stated, so no language's own rules of spelling and splitting apply; "
        "give its ISO 639 code as --language, or language= in Python"
    )
    return None


def hold_out(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """Train and dev: the last tenth is dev, so that few documents are in both."""
    if len(items) < 2:
        raise HfMrlError("training needs at least two sentences, or a --dev file")
    size = max(len(items) // 10, 1)
    return list(items[:-size]), list(items[-size:])


def check_output(settings: RunSettings, *, has_tokenizer: bool = False) -> None:
    """Refuse, before any work is done, to replace the user's files, or a model or a run unless asked to."""
    if settings.device:
        find_device(settings.device)
    if settings.public and not settings.push:
        raise HfMrlError("--public needs --push ORG/NAME")
    if settings.out.is_file():
        raise HfMrlError(f"{settings.out} is a file, and --out takes a folder")
    checkpoints.check_replaceable(settings.out, tokenizer=has_tokenizer)
    check_checkpoint_folders(settings.out)
    is_unfinished = bool(checkpoint_folders(settings.out))
    if is_unfinished and not (settings.resume or settings.overwrite):
        raise HfMrlError(
            f"{settings.out} holds an unfinished run; add --resume, or --overwrite to start again"
        )
    if (settings.out / checkpoints.CONFIG).exists() and not (is_unfinished or settings.overwrite):
        raise HfMrlError(f"{settings.out} holds a model already; choose another --out, or add --overwrite")
    if settings.push:
        open_repository(settings.push, public=settings.public)


def training_arguments(settings: RunSettings, *, epochs: float, batch_size: int, learning_rate: float) -> Any:
    """The keywords are the architecture's defaults."""
    interval = min(1 / settings.evaluations, 0.999999)
    device = choose_device(settings.device)
    arguments = TrainingArguments(
        output_dir=str(settings.out),
        num_train_epochs=settings.epochs or epochs,
        per_device_train_batch_size=settings.batch_size or batch_size,
        learning_rate=settings.learning_rate or learning_rate,
        warmup_steps=0.04,
        weight_decay=settings.weight_decay,
        adam_beta2=0.98,
        max_grad_norm=5.0,
        eval_strategy="steps",
        eval_steps=interval,
        save_steps=interval,
        logging_steps=interval,
        logging_nan_inf_filter=False,
        save_total_limit=2,
        load_best_model_at_end=True,
        seed=settings.seed,
        use_cpu=device.type == "cpu",
        bf16=settings.bf16,
        dataloader_num_workers=settings.workers,
        ddp_find_unused_parameters=True,
        accelerator_config={"non_blocking": device.type == "cuda"},
        push_to_hub=settings.push is not None,
        hub_model_id=settings.push,
        hub_strategy="checkpoint",
        hub_private_repo=not settings.public,
        report_to=[],
    )
    if arguments.world_size == 1:
        # TrainingArguments takes the first device that it finds, and has no option for another.
        arguments._setup_devices = PartialState().device = device
        if device.type == "cuda":
            torch.cuda.set_device(device)
    elif ":" in (settings.device or ""):
        raise HfMrlError(f"each process takes a device of its own, so --device cannot be {settings.device}")
    return arguments


def choose_device(name: str | None) -> torch.device:
    """A GPU by default, if there is one."""
    return find_device(name or str(torch.accelerator.current_accelerator(check_available=True) or "cpu"))


def run_training(
    trainer: MrlTrainer, settings: RunSettings, *, treebank: str, base: Any = None
) -> dict[str, float]:
    """Train, and leave the best model in `settings.out`, in half precision. Gives its dev scores.

    `base` is the model that is being fine-tuned, whose dev scores are printed beside them.
    """
    _describe(trainer.processing_class.about, settings, treebank)
    _report_on_standard_error(trainer)
    trainer.saves_half_precision = True
    if base is not None:
        say(f"before, on dev, from its tokens: {format_scores(trainer.evaluate_other(base))}")
    if trainer.is_world_process_zero() and not settings.resume:
        _remove_checkpoints(settings.out)
    trainer.accelerator.wait_for_everyone()
    trainer.train(resume_from_checkpoint=trainer.last_checkpoint() if settings.resume else None)
    metrics = trainer.evaluate(metric_key_prefix="final")
    trainer.accelerator.wait_for_everyone()  # Another process may still be reading the best checkpoint.
    trainer.save_model(_internal_call=True)
    if trainer.is_world_process_zero():
        _remove_checkpoints(settings.out)
    say(f"saved {settings.out}; on dev, from its tokens: {format_scores(metrics)}")
    if settings.push:
        say(f"pushed {trainer.hub_model_id}")
    return metrics


def _describe(about: dict[str, Any], settings: RunSettings, treebank: str) -> None:
    licences = filter(None, (about.get("licence"), settings.licence))
    about.update(
        name=settings.name or settings.out.resolve().name,
        version="1",
        scheme=settings.scheme or treebank,
        licence=" AND ".join(dict.fromkeys(licences)) or None,
    )


def format_scores(metrics: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name.partition('_')[2]} {value:.2f}" for name, value in metrics.items() if "score" not in name
    )


def _remove_checkpoints(out: Path) -> None:
    for folder in checkpoint_folders(out):
        shutil.rmtree(folder)


def _report_on_standard_error(trainer: MrlTrainer) -> None:
    logging.disable_progress_bar()
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(_Progress())


class _Progress(TrainerCallback):
    """A bar on a terminal, and one line an evaluation."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if args.world_size > 1:
            say(f"training in {args.world_size} processes")
        if state.global_step:
            say(f"resuming from step {state.global_step}")
        hidden = None if state.is_world_process_zero else True
        self.bar = tqdm(total=state.max_steps, initial=state.global_step, disable=hidden, unit="step")

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        scores = {name: value for name, value in logs.items() if name.startswith("eval_")}
        if scores and state.is_world_process_zero:
            place = f"epoch {state.epoch:.1f}, step {state.global_step} of {state.max_steps}"
            tqdm.write(f"{place}: {format_scores(scores)}", file=sys.stderr)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()
