"""A whole training run of any architecture: from treebanks to a finished checkpoint."""

import gc
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm
from transformers import PrinterCallback, ProgressCallback, TrainerCallback
from transformers.utils import logging

from hf_mrl.training.design import Design
from hf_mrl.training.resuming import checkpoint_folders
from hf_mrl.training.settings import RunSettings, training_arguments
from hf_mrl.training.trainer import MrlTrainer, say
from hf_mrl.training.treebank import Treebank

_FINE_TUNING_RATE = 1e-3


def train_model(design: Design, treebanks: Sequence[Treebank], settings: RunSettings) -> None:
    """Train, and leave the best model in `settings.out`, with compact weights.

    Args:
        design: a `checked` design of the architecture.
        treebanks: what to learn from. If the first has no dev set, it gives up its last tenth.
        settings: those of the run, which `check_output` has passed.
    """
    first = min(treebanks, key=lambda each: each.labels_only)
    treebanks, normalizer = design.mix(
        [each.with_dev() if each is first else each for each in treebanks], None
    )
    with _without_collections():
        model, examples, sources = prepared = design.prepare(treebanks, normalizer, settings.seed)
    model.processor.about |= {"name": settings.name or settings.out.resolve().name, "version": "1"}
    for treebank in treebanks:
        design.report(treebank, prepared)
    schedule = design.schedule(treebanks, prepared)
    if design.base:
        schedule = schedule._replace(learning_rate=_FINE_TUNING_RATE)
    trainer = design.trainer_class(
        model,
        training_arguments(settings, schedule),
        train_dataset=examples,
        sources=sources,
        processing_class=model.processor,
        encoder_learning_rate=settings.encoder_learning_rate,
        minutes=settings.minutes,
        may_keep_base=not settings.keep_last,
        **design.trainer_options(treebanks),
    )
    _report_on_standard_error(trainer)
    trainer.saves_compactly = True
    if design.base:
        say(f"before, on dev, from its tokens: {_format_scores(trainer.evaluate_other(design.base))}")
    if not settings.resume:
        _remove_checkpoints(trainer)
    trainer.accelerator.wait_for_everyone()
    trainer.train(resume_from_checkpoint=trainer.last_checkpoint() if settings.resume else None)
    metrics = trainer.evaluate(metric_key_prefix="final")
    trainer.accelerator.wait_for_everyone()  # Another process may still be reading the best checkpoint.
    trainer.write_model()
    _remove_checkpoints(trainer)
    say(f"saved {settings.out}; on dev, from its tokens: {_format_scores(metrics)}")
    if settings.push:
        say(f"pushed {trainer.hub_model_id}")


@contextmanager
def _without_collections() -> Iterator[None]:
    """Examples are millions of objects without cycles, which the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _format_scores(metrics: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name.partition('_')[2]} {value:.2f}" for name, value in metrics.items() if "score" not in name
    )


def _remove_checkpoints(trainer: MrlTrainer) -> None:
    for folder in checkpoint_folders(trainer.out) if trainer.is_world_process_zero() else ():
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
            tqdm.write(f"{place}: {_format_scores(scores)}", file=sys.stderr)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()
