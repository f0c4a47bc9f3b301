"""Uploading the shipped models with their cards, and the metric as a Space."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi

from hf_mrl import checkpoints
from hf_mrl.checkpoints import cards
from hf_mrl.checkpoints.locating import model_path, shipped_models
from hf_mrl.checkpoints.uploads import open_repository, pushing

METRIC = "aligned_mset"


@dataclass(frozen=True)
class Upload:
    kind: str
    repository: str
    files: dict[str, bytes]

    def __str__(self) -> str:
        megabytes = sum(map(len, self.files.values())) / 1e6
        return f"{self.kind} {self.repository}, {megabytes:.1f} MB: {', '.join(self.files)}"

    def send(self, *, public: bool) -> str:
        """One commit. Gives the repository's address."""
        url = open_repository(self.repository, kind=self.kind, public=public)
        with pushing(self.repository, "run the command again to go on"):
            additions = [CommitOperationAdd(name, content) for name, content in self.files.items()]
            HfApi().create_commit(self.repository, additions, repo_type=self.kind, commit_message="Publish")
        return str(url)


def uploads(organisation: str) -> Iterator[Upload]:
    for name in shipped_models():
        folder, repository = Path(model_path(name)), f"{organisation}/{name}"
        card = cards.shipped_card(name, repository).encode()
        names = [*checkpoints.model_files(folder), checkpoints.REMOTE_CODE]
        files = {each: (folder / each).read_bytes() for each in names}
        yield Upload("model", repository, files | {checkpoints.CARD: card})
    yield metric_upload(organisation)


def metric_upload(organisation: str) -> Upload:
    paths = filter(Path.is_file, sorted((cards.ROOT / "metrics" / METRIC).iterdir()))
    return Upload("space", f"{organisation}/{METRIC}", {path.name: path.read_bytes() for path in paths})
