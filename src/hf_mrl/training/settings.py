"""The settings of a training run, as the commands offer them and as the Trainer takes them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from transformers import TrainingArguments

from hf_mrl import checkpoints
from hf_mrl.checkpoints.uploads import open_repository
from hf_mrl.errors import HfMrlError
from hf_mrl.runtime.torch_backend import find_device
from hf_mrl.training.design import Schedule
from hf_mrl.training.resuming import check_checkpoint_folders, checkpoint_folders


@dataclass(kw_only=True)
class RunSettings:
    """Where None stands, the architecture chooses from the size of the data."""

    out: Path
    epochs: float | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    encoder_learning_rate: float = 4e-5
    weight_decay: float | None = None
    minutes: float | None = None
    evaluations: int = 10
    keep_last: bool = False
    seed: int = 1
    device: str | None = None
    bf16: bool | None = None
    workers: int = 0
    resume: bool = False
    overwrite: bool = False
    push: str | None = None
    public: bool = False
    name: str | None = None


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


def training_arguments(settings: RunSettings, defaults: Schedule) -> Any:
    interval = min(1 / settings.evaluations, 0.999999)
    device = choose_device(settings.device)
    arguments = TrainingArguments(
        output_dir=str(settings.out),
        num_train_epochs=settings.epochs or defaults.epochs,
        per_device_train_batch_size=settings.batch_size or defaults.batch_size,
        learning_rate=settings.learning_rate or defaults.learning_rate,
        warmup_steps=0.04,
        weight_decay=defaults.weight_decay if settings.weight_decay is None else settings.weight_decay,
        adam_beta2=0.98,
        max_grad_norm=5.0,
        eval_strategy="steps",
        eval_steps=interval,
        save_steps=interval,
        logging_steps=interval,
        logging_nan_inf_filter=False,
        save_total_limit=2,
        load_best_model_at_end=not settings.keep_last,
        seed=settings.seed,
        use_cpu=device.type == "cpu",
        bf16=defaults.bf16 and has_bf16(device) if settings.bf16 is None else settings.bf16,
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


def has_bf16(device: torch.device) -> bool:
    """Whether this is a CPU on which bf16 is quicker than single precision."""
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def choose_device(name: str | None) -> torch.device:
    """A GPU by default, if there is one."""
    return find_device(name or str(torch.accelerator.current_accelerator(check_available=True) or "cpu"))
