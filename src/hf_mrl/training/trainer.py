"""The Trainer that every architecture shares."""

import copy
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from hf_mrl.calibration import Calibration
from hf_mrl.documents import Sentence, Token
from hf_mrl.errors import HfMrlError
from hf_mrl.scoring import Score, conll18_scores
from hf_mrl.training.hub_trainer import HubTrainer
from hf_mrl.training.sampling import Batches, LengthGroupedBatches, Source

_METRIC_OF_FIELD = {"form": "Words", "upos": "UPOS", "feats": "UFeats", "lemma": "Lemmas"}


class MrlTrainer(HubTrainer):
    """Trains on length-grouped batches, and scores dev as the CoNLL 2018 task does, from its tokens.

    `train_dataset` is a sequence of examples whose `len` is their number of tokens, and `data_collator`
    makes a list of them into (nested) numpy arrays. `eval_score`, the mean of the F1 scores, chooses the best
    checkpoint. Each evaluation also calibrates the processor's confidences.

    Args:
        sources: how to draw an epoch from `train_dataset`; by default, every example once.
        encoder_learning_rate: the rate of a pretrained transformer, which needs a far lower one.
        minutes: a time limit, within which the learning rate still decays to zero.
    """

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
        """Words, UPOS, UFeats, Lemmas and label columns as percentages, for the fields that the model has."""
        is_dev = eval_dataset is None
        processor = self.processing_class
        if is_dev and self.eval_dataset is None:
            raise HfMrlError("there is nothing to evaluate: give the Trainer an eval_dataset")
        gold, predicted = self._analyze_uncalibrated(self.eval_dataset if is_dev else eval_dataset)
        found = _scores(gold, predicted, processor.fields)
        if is_dev:
            processor.calibration, processor.about["dev"] = _calibrate(gold, predicted), found
        metrics = _as_metrics(found, metric_key_prefix)
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def evaluate_other(self, model: Any) -> dict[str, float]:
        """The dev scores of another model of this architecture, such as the one being fine-tuned."""
        twin = copy.copy(self)
        twin.model, twin.processing_class = model, model.processor
        return _as_metrics(
            _scores(*twin._analyze_uncalibrated(self.eval_dataset), model.processor.fields), "base"
        )

    def _analyze_uncalibrated(self, dataset: Any) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        processor = self.processing_class
        was_training, calibration = self.model.training, processor.calibration
        self.model.eval()
        processor.calibration = Calibration()
        try:
            return self.analyze_dev(dataset)
        finally:
            processor.calibration = calibration
            self.model.train(was_training)


def _scores(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], fields: Sequence[str]
) -> dict[str, float]:
    standard = conll18_scores(gold, predicted)
    scores = {name: standard[name] for field, name in _METRIC_OF_FIELD.items() if field in fields}
    for column in fields:
        if column not in _METRIC_OF_FIELD and column != "xpos":
            scores[column] = _label_score(gold, predicted, column)
    return {name: round(100 * score.f1, 3) for name, score in scores.items()}


def _label_score(gold: Sequence[Sentence], predicted: Sequence[Sentence], column: str) -> Score:
    """Over each token's labelled words. BIO's "O" is no label."""

    def labelled(token: Token) -> list[tuple[str, str]]:
        pairs = [(word.form, (word.labels or {}).get(column, "")) for word in token.words]
        return [pair for pair in pairs if pair[1] not in ("", "O")]

    score = Score.zeros(1)
    for theirs, ours in _token_pairs(gold, predicted):
        score.add(0, labelled(theirs), labelled(ours))
    return score


def _as_metrics(scores: dict[str, float], prefix: str) -> dict[str, float]:
    scores = scores | {"score": round(sum(scores.values()) / len(scores), 3)}
    return {f"{prefix}_{name.lower()}": value for name, value in scores.items()}


def _token_pairs(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[tuple[Token, Token]]:
    return [
        pair
        for theirs, ours in zip(gold, predicted, strict=True)
        for pair in zip(theirs.tokens, ours.tokens, strict=True)
    ]


def _calibrate(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Calibration:
    pairs = _token_pairs(gold, predicted)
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
