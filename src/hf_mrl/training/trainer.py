"""The Trainer that every architecture shares."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader
from transformers import Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from hf_mrl.calibration import Calibration
from hf_mrl.documents import Sentence, Token
from hf_mrl.errors import HfMrlError
from hf_mrl.scoring import conll18_scores
from hf_mrl.training.sampling import Batches, LengthGroupedBatches, Source

_METRIC_OF_FIELD = {"form": "Words", "upos": "UPOS", "feats": "UFeats", "lemma": "Lemmas"}


class MrlTrainer(Trainer):
    """Trains on length-grouped batches, and scores dev as the CoNLL 2018 task does, from its tokens.

    `train_dataset` is a sequence of examples whose `len` is their number of tokens, and `data_collator`
    makes a list of them into (nested) numpy arrays. `eval_score`, the mean of the F1 scores, chooses the best
    checkpoint. Each evaluation also calibrates the processor's confidences.

    Args:
        sources: how to draw an epoch from `train_dataset`; by default, every example once.
        encoder_learning_rate: the rate of a pretrained transformer, which needs a far lower one.
        minutes: a time limit, within which the learning rate still decays to zero.
    """

    processing_class: Any

    def __init__(
        self,
        *args: Any,
        sources: Sequence[Source] | None = None,
        encoder_learning_rate: float = 4e-5,
        minutes: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.sources, self.encoder_learning_rate = sources, encoder_learning_rate
        self.model_accepts_loss_kwargs = False
        if self.args.metric_for_best_model in (None, "loss") and self.eval_dataset is not None:
            self.args.metric_for_best_model, self.args.greater_is_better = "score", True
        if minutes is not None and self.args.world_size > 1:
            raise HfMrlError("a time limit needs a single process: several would not stop at the same step")
        if minutes is not None:
            self.add_callback(_TimeLimit(minutes))

    def analyze_dev(self, dataset: Any) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        """The gold sentences of `dataset`, and the model's analysis of their tokens, with scores."""
        raise NotImplementedError

    def get_train_dataloader(self) -> DataLoader[Any]:
        examples: Any = self.train_dataset
        sampler = LengthGroupedBatches(
            [len(example) for example in examples],
            self.sources or [Source(len(examples), len(examples))],
            batch_size=self.args.train_batch_size,
            seed=self.args.seed,
        )
        workers = self.args.dataloader_num_workers
        loader = DataLoader(
            Batches(examples),
            sampler=sampler,
            collate_fn=partial(_collate, self.data_collator),
            num_workers=workers,
            persistent_workers=workers > 0,
            pin_memory=self.args.device.type == "cuda",
            generator=torch.Generator(),  # A new epoch must not draw on the seed that resuming restores.
        )
        return self.accelerator.prepare(loader)

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        if self.optimizer is None:
            groups: dict[tuple[bool, bool], list[torch.nn.Parameter]] = {}
            for name, parameter in self.model.named_parameters():
                groups.setdefault((".transformer." in name, parameter.ndim > 1), []).append(parameter)
            kind, options = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            settings = [
                {
                    "params": parameters,
                    "lr": self.encoder_learning_rate if is_pretrained else self.args.learning_rate,
                    "weight_decay": self.args.weight_decay if is_matrix else 0.0,
                }
                for (is_pretrained, is_matrix), parameters in groups.items()
            ]
            self.optimizer = kind(settings, **options)
        return self.optimizer

    def floating_point_ops(self, inputs: Any) -> int:
        """The Trainer's estimate is a transformer's, and would not hold here."""
        return 0

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: list[str] | None = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """Words, UPOS, UFeats and Lemmas as percentages, for the fields that the model has."""
        is_dev = eval_dataset is None
        processor = self.processing_class
        if is_dev and self.eval_dataset is None:
            raise HfMrlError("there is nothing to evaluate: give the Trainer an eval_dataset")
        was_training, calibration = self.model.training, processor.calibration
        self.model.eval()
        processor.calibration = Calibration()
        try:
            gold, predicted = self.analyze_dev(self.eval_dataset if is_dev else eval_dataset)
        finally:
            processor.calibration = calibration
            self.model.train(was_training)
        if is_dev:
            processor.calibration = _calibrate(gold, predicted)
        scores = conll18_scores(gold, predicted)
        found = {
            name: 100 * scores[name].f1
            for field, name in _METRIC_OF_FIELD.items()
            if field in processor.fields
        }
        found["score"] = sum(found.values()) / len(found)
        metrics = {f"{metric_key_prefix}_{name.lower()}": round(value, 3) for name, value in found.items()}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics


def _calibrate(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Calibration:
    pairs = [
        pair
        for both in zip(gold, predicted, strict=True)
        for pair in zip(*(s.tokens for s in both), strict=True)
    ]
    scores = np.log(np.clip([ours.score for _, ours in pairs], 5e-5, 1 - 5e-5))
    return Calibration.fit(scores, np.array([is_right(*pair) for pair in pairs], float))


def is_right(gold: Token, predicted: Token) -> bool:
    """What a token's score is the probability of."""
    return [(w.form, w.upos) for w in gold.words] == [(w.form, w.upos) for w in predicted.words]


def _collate(collator: Callable[[list[Any]], Any], batches: list[list[Any]]) -> Any:
    return to_tensors(collator(batches[0]))


def to_tensors(batch: Any) -> Any:
    if isinstance(batch, dict):
        return {name: to_tensors(value) for name, value in batch.items()}
    return torch.from_numpy(np.ascontiguousarray(batch)) if isinstance(batch, np.ndarray) else batch


class _TimeLimit(TrainerCallback):
    def __init__(self, minutes: float) -> None:
        self.seconds = 60 * minutes

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self.deadline = time.monotonic() + self.seconds

    def on_step_end(  # type: ignore[override]
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, optimizer: Any, **_: Any
    ) -> None:
        left = (self.deadline - time.monotonic()) / self.seconds
        for group in optimizer.param_groups:
            group["lr"] = min(group["lr"], group["initial_lr"] * max(left, 0))
        if left <= 0:
            control.should_training_stop = control.should_save = True
            control.should_evaluate = args.eval_strategy != "no"
