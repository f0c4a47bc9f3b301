"""The Trainer that every architecture shares."""

import copy
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from hf_mrl.documents import Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.models.predictions import Calibration, analyze_like
from hf_mrl.training.dev_scores import as_metrics, calibrate, dev_scores
from hf_mrl.training.finetuning.base_model import base_of, duplicate
from hf_mrl.training.hub_trainer import HubTrainer
from hf_mrl.training.optimizer import MuonAdamW, hidden_matrices
from hf_mrl.training.sampling import Batches, LengthGroupedBatches, Portion
from hf_mrl.training.treebank import as_sentences


def say(message: str) -> None:
    if os.environ.get("RANK", "0") == "0":  # torchrun's other processes would say the same.
        print(message, file=sys.stderr, flush=True)


class MrlTrainer(HubTrainer):
    """Trains on length-grouped batches, and scores dev as the CoNLL 2018 task does, from its tokens.

    `train_dataset` is a sequence of examples whose `len` is their number of tokens, and the collator
    makes a list of them into (nested) numpy arrays. `eval_score`, the mean of the F1 scores, chooses the best
    checkpoint. Each evaluation also calibrates the processor's confidences.

    When a trained model is fine-tuned, that base is a candidate too. If it scores better on dev, `train`
    ends with the base's weights and vocabularies in `model`.

    Args:
        sources: how to draw an epoch from `train_dataset`; by default, every example once.
        encoder_learning_rate: the rate of a pretrained transformer, which needs a far lower one.
        minutes: a time limit, within which the learning rate still decays to zero.
        may_keep_base: False leaves the base out of the candidates.
        muon: whether Muon trains the hidden layers, and AdamW only the rest.
        scored_fields: the fields of a word to score on dev; by default, all that the model fills.
    """

    def __init__(
        self,
        *args: Any,
        sources: Sequence[Portion] | None = None,
        encoder_learning_rate: float = 4e-5,
        minutes: float | None = None,
        may_keep_base: bool = True,
        muon: bool = False,
        scored_fields: Sequence[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.sources, self.encoder_learning_rate, self.muon = sources, encoder_learning_rate, muon
        self.model_accepts_loss_kwargs = False
        self.scored_fields = scored_fields or self.processing_class.fields
        self.may_keep_base = may_keep_base
        self._base: Any = None
        self._beaten: dict[str, Any] | None = None
        if self.args.n_gpu > 1:  # DataParallel would cut our flat batches in the middle of their tokens.
            self.args._n_gpu = 1
            say(f"training on {self.args.device} alone; torchrun can use all of the GPUs")
        if self.args.metric_for_best_model in (None, "loss") and self.eval_dataset is not None:
            self.args.metric_for_best_model, self.args.greater_is_better = "score", True
        if minutes is not None and self.args.world_size > 1:
            raise HfMrlError("a time limit needs a single process: several would not stop at the same step")
        if minutes is not None:
            self.add_callback(_TimeLimit(minutes))
        if self.train_dataset is not None and not kwargs.get("data_collator"):
            self.data_collator = self.make_collator()

    def make_collator(self) -> Callable[[list[Any]], Any]:
        """What makes examples of `train_dataset` into a batch. The model is on its device by now."""
        raise NotImplementedError

    def analyze_dev(self, dataset: Any) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        """The gold sentences of `dataset`, and the model's analysis of their tokens, with scores."""
        gold = as_sentences(dataset)
        return gold, analyze_like(self.model.predictor(), gold)

    def with_other_scores(self, scores: dict[str, float]) -> dict[str, float]:
        """The scores on `eval_dataset`, and any more. One with a slash in its name is only reported."""
        return scores

    def train(self, *args: Any, **kwargs: Any) -> Any:
        if self._beaten:  # The examples are encoded for the model that the base replaced.
            self._become(self._beaten)
        if self._base is None and self.eval_dataset and self.may_keep_base:
            self._base = base_of(self.model)
        self._beaten = None
        return super().train(*args, **kwargs)

    def finish(self) -> None:
        super().finish()
        if self._base is None:
            return
        metric = str(self.args.metric_for_best_model).removeprefix("eval_")
        theirs, ours = (self.evaluate_other(each)[f"base_{metric}"] for each in (self._base, self.model))
        if theirs <= ours:
            return
        say(f"the base is kept, as fine-tuning did worse on dev: {metric} {ours:.2f} against {theirs:.2f}")
        winner = duplicate(self._base).to(self.model.device)
        winner.processor.about = {k: v for k, v in self.processing_class.about.items() if k != "training"}
        self._beaten = dict(vars(self.model))
        self._become(vars(winner))
        self._score_and_calibrate()

    def _become(self, attributes: dict[str, Any]) -> None:
        """In place, since the caller holds the model too, and may save or use it without the Trainer."""
        self.model.__dict__ = attributes
        self.processing_class = self.model.processor

    def get_train_dataloader(self) -> DataLoader[Any]:
        examples: Any = self.train_dataset
        sampler = LengthGroupedBatches(
            [len(example) for example in examples],
            self.sources or [Portion(len(examples), len(examples))],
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
            groups: dict[tuple[bool, bool, bool], list[torch.nn.Parameter]] = {}
            orthogonal = hidden_matrices(self.model) if self.muon else set()
            for name, parameter in self.model.named_parameters():
                key = ".transformer." in name, parameter.ndim > 1, parameter in orthogonal
                groups.setdefault(key, []).append(parameter)
            kind, options = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            if self.muon:
                kind = partial(MuonAdamW, dtype=torch.bfloat16 if self.args.bf16 else torch.float32)
            settings = [
                {
                    "params": parameters,
                    "lr": self.encoder_learning_rate if is_pretrained else self.args.learning_rate,
                    "weight_decay": self.args.weight_decay if is_matrix else 0.0,
                    "orthogonal": is_orthogonal,
                }
                for (is_pretrained, is_matrix, is_orthogonal), parameters in groups.items()
            ]
            self.optimizer = kind(settings, **options)
        return self.optimizer

    def floating_point_ops(self, inputs: Any) -> int:
        """The Trainer's estimate is a transformer's, and would not hold here."""
        return 0

    def training_step(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        about = self.processing_class.about
        about.pop("dev", None)
        about["training"] = {
            "steps": self.state.global_step + 1,
            "sentences_a_batch": self.args.train_batch_size,
            "processes": self.args.world_size,
            "learning_rate": self.args.learning_rate,
            "seed": self.args.seed,
        }
        return super().training_step(*args, **kwargs)

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: list[str] | None = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """Words, UPOS, UFeats, Lemmas and label columns as percentages, for the fields that are trained."""
        if eval_dataset is None and self.eval_dataset is None:
            raise HfMrlError("there is nothing to evaluate: give the Trainer an eval_dataset")
        found = self._score_and_calibrate() if eval_dataset is None else self._score(eval_dataset)[0]
        metrics = as_metrics(found, metric_key_prefix)
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def evaluate_other(self, model: Any) -> dict[str, float]:
        """The dev scores of another model of this architecture. A field that it lacks scores 0."""
        twin = copy.copy(self)
        twin.model, twin.processing_class = model, model.processor
        return as_metrics(twin._score(self.eval_dataset)[0], "base")

    def _score_and_calibrate(self) -> dict[str, float]:
        scores, self.processing_class.calibration = self._score(self.eval_dataset)
        self.processing_class.about["dev"] = {name: n for name, n in scores.items() if "/" not in name}
        return scores

    def _score(self, dataset: Any) -> tuple[dict[str, float], Calibration]:
        processor = self.processing_class
        was_training, calibration = self.model.training, processor.calibration
        self.model.eval()
        processor.calibration = Calibration()
        try:
            gold, predicted = self.analyze_dev(dataset)
            scores = dev_scores(gold, predicted, self.scored_fields, processor.fields)
            scores = self.with_other_scores(scores) if dataset is self.eval_dataset else scores
            return scores, calibrate(gold, predicted)
        finally:
            processor.calibration = calibration
            self.model.train(was_training)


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
