"""A whole training run as the commands make it: from settings to a finished checkpoint."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from tqdm import tqdm
from transformers import PrinterCallback, ProgressCallback, TrainerCallback, TrainingArguments
from transformers.utils import logging

from hf_mrl import checkpoints
from hf_mrl.errors import HfMrlError
from hf_mrl.runtime.torch_backend import find_device
from hf_mrl.training.settings import RunSettings
from hf_mrl.training.trainer import MrlTrainer

Item = TypeVar("Item")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def hold_out(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """Train and dev: the last tenth is dev, so that few documents are in both."""
    if len(items) < 2:
        raise HfMrlError("training needs at least two sentences, or a --dev file")
    size = max(len(items) // 10, 1)
    return list(items[:-size]), list(items[-size:])


def check_output(settings: RunSettings) -> None:
    """Refuse, before any work is done, to replace a model or a run that the user did not ask to."""
    if settings.device:
        find_device(settings.device)
    if settings.overwrite:
        return
    if _checkpoint_folders(settings.out) and not settings.resume:
        raise HfMrlError(
            f"{settings.out} holds an unfinished run; add --resume, or --overwrite to start again"
        )
    if (settings.out / checkpoints.CONFIG).exists() and not _checkpoint_folders(settings.out):
        raise HfMrlError(f"{settings.out} holds a model already; choose another --out, or add --overwrite")


def training_arguments(settings: RunSettings, *, epochs: float, batch_size: int, learning_rate: float) -> Any:
    """The keywords are the architecture's defaults."""
    interval = min(1 / settings.evaluations, 0.999999)
    return TrainingArguments(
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
        use_cpu=settings.device == "cpu" or not torch.accelerator.is_available(),
        bf16=settings.bf16,
        dataloader_num_workers=settings.workers,
        ddp_find_unused_parameters=True,
        accelerator_config={"non_blocking": True},
        report_to=[],
    )


def run_training(trainer: MrlTrainer, settings: RunSettings, *, treebank: str) -> dict[str, float]:
    """Train, and leave the best model in `settings.out`, in half precision. Gives its dev scores."""
    about = trainer.processing_class.about
    about.update(
        name=settings.name or settings.out.resolve().name, version="1", scheme=settings.scheme or treebank
    )
    about["licence"] = settings.licence or about.get("licence")
    _report_on_standard_error(trainer)
    is_main = trainer.is_world_process_zero()
    if is_main and not settings.resume:
        _remove_checkpoints(settings.out)
    # The trainer's state is a checkpoint's last file, so a run killed while saving goes back one.
    whole = [each for each in _checkpoint_folders(settings.out) if (each / "trainer_state.json").is_file()]
    trainer.train(resume_from_checkpoint=str(whole[-1]) if settings.resume and whole else None)
    metrics = trainer.evaluate(metric_key_prefix="final")
    if is_main:
        weights = trainer.model.state_dict()
        halved = {name: each.half() if each.is_floating_point() else each for name, each in weights.items()}
        trainer.model.save_pretrained(settings.out, state_dict=halved)
        trainer.processing_class.save_pretrained(settings.out)
        _remove_checkpoints(settings.out)
        say(f"saved {settings.out}; on dev, from its tokens: {format_scores(metrics)}")
    return metrics


def format_scores(metrics: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name.partition('_')[2]} {value:.2f}" for name, value in metrics.items() if "score" not in name
    )


def _checkpoint_folders(out: Path) -> list[Path]:
    numbered = [each for each in out.glob("checkpoint-*") if each.name.removeprefix("checkpoint-").isdigit()]
    return sorted(numbered, key=lambda each: int(each.name.removeprefix("checkpoint-")))


def _remove_checkpoints(out: Path) -> None:
    for folder in _checkpoint_folders(out):
        shutil.rmtree(folder)


def _report_on_standard_error(trainer: MrlTrainer) -> None:
    logging.disable_progress_bar()
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(_Progress())


class _Progress(TrainerCallback):
    """A bar on a terminal, and one line an evaluation."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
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
