"""Uploading the shipped models with their cards, and the metric as a Space."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi

from hf_mrl import checkpoints
from hf_mrl.errors import HfMrlError
from hf_mrl.hub.uploads import pushing
from hf_mrl.loading import model_info, model_path, shipped_models

# The cards in hub_cards/ name their repositories under this organisation.
PLACEHOLDER = "ORG"
METRIC = "aligned_mset"

# A wheel holds a copy of the checkout's hub_cards/ and metrics/.
_PACKAGED = Path(__file__).with_name("published")
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3]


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
        api, sdk = HfApi(), "gradio" if self.kind == "space" else None
        with pushing(self.repository, "run the command again to go on"):
            url = api.create_repo(
                self.repository, repo_type=self.kind, private=not public, exist_ok=True, space_sdk=sdk
            )
            additions = [CommitOperationAdd(name, content) for name, content in self.files.items()]
            api.create_commit(self.repository, additions, repo_type=self.kind, commit_message="Publish")
        return str(url)


def uploads(organisation: str) -> Iterator[Upload]:
    for name in shipped_models():
        paths = map(Path(model_path(name)).joinpath, checkpoints.SHARED_FILES)
        files = {path.name: path.read_bytes() for path in paths if path.is_file()}
        yield Upload("model", f"{organisation}/{name}", files | {checkpoints.CARD: _card(name, organisation)})
    yield metric_upload(organisation)


def metric_upload(organisation: str) -> Upload:
    paths = filter(Path.is_file, sorted((ROOT / "metrics" / METRIC).iterdir()))
    return Upload("space", f"{organisation}/{METRIC}", {path.name: path.read_bytes() for path in paths})


def _card(name: str, organisation: str) -> bytes:
    path = ROOT / "hub_cards" / f"{name}.md"
    card = path.read_text(encoding="utf-8") if path.is_file() else ""
    if model_info(name).stamp not in card:
        raise HfMrlError(f"{path} is missing, or describes other weights; run hub_cards/build.py")
    return card.replace(f'"{PLACEHOLDER}/', f'"{organisation}/').encode()
