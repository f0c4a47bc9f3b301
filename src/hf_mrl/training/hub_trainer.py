"""Saving, pushing and resuming, where the Trainer's own ways do not suit our checkpoints."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import HfApi
from transformers import Trainer, TrainerCallback
from transformers.trainer_utils import HubStrategy

from hf_mrl import checkpoints
from hf_mrl.checkpoints.cards import stage_card, write_training_card
from hf_mrl.checkpoints.locating import is_hub_id
from hf_mrl.checkpoints.staging import stage_model, stage_run
from hf_mrl.checkpoints.uploads import open_repository, pushing
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.models.predictions import Calibration
from hf_mrl.training import resuming

logger = logging.getLogger(__name__)


class HubTrainer(Trainer):
    """Every save and every commit is a whole model with its card.

    Only a model's own files are uploaded, never the rest of `output_dir`. Only `hub_private_repo=False`
    allows a public repository, since the vocabularies hold words of the training text.

    `saves_compactly` makes the finished model's weights `compact`. Checkpoints stay exact.
    """

    processing_class: Any
    model: Any
    train_dataset: Any
    hub_model_id: Any
    saves_compactly = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._pushes: list[Future[Any]] = []
        self._uploader = ThreadPoolExecutor(1)
        super().__init__(*args, **kwargs)
        self.model.processor = self.processing_class
        self.add_callback(_AtTheEnd(self.finish))

    @property
    def out(self) -> Path:
        return Path(str(self.args.output_dir))

    def train(self, resume_from_checkpoint: Any = None, *args: Any, **kwargs: Any) -> Any:
        """`resume_from_checkpoint` may be the id of a repository pushed with `hub_strategy="checkpoint"`."""
        resuming.check_checkpoint_folders(self.out)
        self.processing_class.check_replaceable(self.out)
        checkpoint = self._checkpoint_to_resume(resume_from_checkpoint) if resume_from_checkpoint else None
        if checkpoint:
            self._check_shape(checkpoint)
            self._adopt_dev_results(checkpoint)
        result = super().train(checkpoint, *args, **kwargs)
        if self.args.push_to_hub:
            self.push_to_hub()
        return result

    def finish(self) -> None:
        """Runs after the best checkpoint is loaded, and before the finished model is pushed."""
        if self.args.load_best_model_at_end and self.state.best_model_checkpoint:
            self._adopt_dev_results(self.state.best_model_checkpoint)

    def last_checkpoint(self) -> Path | None:
        """That of `output_dir`, or else that of the repository to which this run pushes."""
        local = resuming.last_local(self.out)
        # Only the main process has made the repository, and so knows its full name.
        names = [self.hub_model_id]
        if self.args.world_size > 1:
            from accelerate.utils import broadcast_object_list

            broadcast_object_list(names)
        return local or (self._last_pushed(names[0]) if names[0] else None)

    def init_hf_repo(self, *_: Any, **__: Any) -> None:
        if self.is_world_process_zero():
            name, is_public = (
                self.args.hub_model_id or self.out.absolute().name,
                self.args.hub_private_repo is False,
            )
            self.hub_model_id = open_repository(name, public=is_public, token=self.args.hub_token).repo_id
            self.push_in_progress = None

    def create_model_card(self, *_: Any, **__: Any) -> None:
        """Every save writes the card, so this saves."""
        self.write_model()

    def push_to_hub(
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **_: Any,
    ) -> Any:
        """Save the model in `output_dir`, then upload it."""
        self.args.hub_token = token or self.args.hub_token
        self.args.hub_private_repo = self.args.hub_private_repo if private is None else private
        self.write_model()
        if not self.is_world_process_zero():
            return None
        if self.hub_model_id is None or private:
            self.init_hf_repo()
            write_training_card(self.out, str(self.hub_model_id))
        push = self._start_push(self.out, {}, commit_message, revision)
        return push.result() if blocking else push

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        self.write_model(output_dir, is_finished=not _internal_call)
        if self.args.push_to_hub and not _internal_call:
            self.push_to_hub(commit_message="Model save")

    def write_model(self, output_dir: str | None = None, *, is_finished: bool = True) -> None:
        """Save, with no push and no pickle of the arguments, which would hold the Hub token."""
        if not self.args.should_save:
            return
        folder = Path(output_dir or self.out)
        model = self.accelerator.unwrap_model(self.model, keep_torch_compile=False)
        model.save_pretrained(folder, compact=is_finished and self.saves_compactly, graphs=is_finished)
        write_training_card(folder, self.hub_model_id or "path/to/this/folder")

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        """The Trainer's own uploads all of `output_dir`, and no public hook can stop it."""
        strategy, folder = self.args.hub_strategy, Path(checkpoint_folder)
        if not self.is_world_process_zero() or strategy == HubStrategy.END:
            return
        is_due = self.args.hub_always_push or self.control.should_training_stop
        if not is_due and not all(push.done() for push in self._pushes):
            return
        extras = {}
        if strategy in (HubStrategy.CHECKPOINT, HubStrategy.ALL_CHECKPOINTS):
            extras[resuming.LAST if strategy == HubStrategy.CHECKPOINT else folder.name] = folder
        best = Path(self.state.best_model_checkpoint or folder)
        if resuming.LAST in extras and best != folder:
            extras[resuming.BEST] = best
        message = f"Training in progress, step {self.state.global_step}"
        self._start_push(folder, extras, message, None).add_done_callback(_warn_of_failure)

    def _start_push(
        self, model: Path, extras: dict[str, Path], message: str | None, revision: str | None
    ) -> Future[Any]:
        """One commit, from a copy, because training may delete a checkpoint while it is on its way."""
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        staging = TemporaryDirectory(prefix="hf-mrl-push-")
        stage_model(model, Path(staging.name))
        stage_card(model, Path(staging.name), str(self.hub_model_id))
        for name, folder in extras.items():
            (stage_model if name == resuming.BEST else stage_run)(folder, Path(staging.name, name))

        def upload() -> Any:
            with staging, pushing(self.hub_model_id, f"the model is saved in {model}"):
                return HfApi(token=self.args.hub_token).upload_folder(
                    repo_id=str(self.hub_model_id),
                    folder_path=staging.name,
                    commit_message=message,
                    revision=revision or self.args.hub_revision,
                )

        self._pushes.append(self._uploader.submit(upload))
        return self._pushes[-1]

    def _checkpoint_to_resume(self, source: Any) -> str:
        folder: Path | None
        if source is True:
            folder = self.last_checkpoint()
        elif Path(source).is_dir() or not is_hub_id(source):
            folder = Path(source)
        else:
            folder = self._last_pushed(source)
        if folder is None:
            raise CheckpointError(
                f"{self.out if source is True else source} has no checkpoint to resume from; "
                'a repository gets one with hub_strategy="checkpoint"'
            )
        if folder.name == resuming.LAST:
            return self._bring_home(folder)
        resuming.check_same_run(folder, self.processing_class)
        return str(folder)

    def _bring_home(self, pushed: Path) -> str:
        """Through a copy in which a teacher's lexicons have this run's paths again."""
        hints = getattr(self.processing_class, "hints", None)
        lexicons = hints.names if hints else []
        with TemporaryDirectory(prefix="hf-mrl-resume-") as temporary:
            last = Path(temporary, resuming.LAST)
            stage_run(pushed, last, lexicons)
            if (best := pushed.with_name(resuming.BEST)).is_dir():
                stage_model(best, last.with_name(resuming.BEST), lexicons)
            resuming.check_same_run(last, self.processing_class)
            self.accelerator.wait_for_everyone()
            if self.args.should_save:
                resuming.bring_home(last, self.out)
        self.accelerator.wait_for_everyone()
        return str(self.out / f"checkpoint-{checkpoints.read_json(pushed, resuming.STATE)['global_step']}")

    def _last_pushed(self, repository: str) -> Path | None:
        return resuming.last_pushed(repository, token=self.args.hub_token, revision=self.args.hub_revision)

    def _check_shape(self, checkpoint: str) -> None:
        """The Trainer would only warn of missing weights."""
        try:
            self.model.load_state_dict(type(self.model).from_pretrained(checkpoint).state_dict())
        except RuntimeError:
            raise HfMrlError(f"{checkpoint} has another shape; resume with the same options") from None

    def _adopt_dev_results(self, checkpoint: str) -> None:
        """The calibration, dev scores and steps belong to the weights that they were saved with."""
        settings = checkpoints.read_json(checkpoint, checkpoints.PROCESSOR)
        self.processing_class.calibration = Calibration(**settings["calibration"])
        self.processing_class.about.pop("dev", None)
        self.processing_class.about |= {
            key: settings["about"][key] for key in {"dev", "training"} & settings["about"].keys()
        }


class _AtTheEnd(TrainerCallback):
    def __init__(self, action: Callable[[], None]) -> None:
        self.action = action

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self.action()


def _warn_of_failure(push: Future[Any]) -> None:
    if error := push.exception():
        logger.warning("Training goes on, but %s", error)
