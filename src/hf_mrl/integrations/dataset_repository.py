"""A corpus as a Parquet dataset repository, which plain `load_dataset` opens."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict
from huggingface_hub import DatasetCard, DatasetCardData, HfApi

from hf_mrl.checkpoints.uploads import open_repository, pushing
from hf_mrl.corpora.building import file_digest
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.textfile import PathLike

_CARD = """
# {title}

{description}

```python
from datasets import load_dataset

corpus = load_dataset("path/or/id/of/this/repository", "{first}")
```

| Configuration | Rows |
|---|---|
{table}

## Source and licence

{credit}

Converted to Parquet by hf_mrl, with the annotation unchanged. A column that is `_` in the source is null
here, except that no features are the empty string.
"""


@dataclass(frozen=True, kw_only=True)
class CorpusCard:
    """What a repository's card says about its corpus, in Markdown."""

    title: str
    description: str
    credit: str


def write_repository(splits: DatasetDict, folder: PathLike, *, config: str, card: CorpusCard) -> None:
    """Add or replace one configuration. Those already in the folder stay, and the card lists them all."""
    root = Path(folder)
    configs = _earlier_configs(root / "README.md", card)
    earlier = {entry["path"] for entry in configs.get(config, {}).get("data_files", [])}
    paths = {split: _write_parquet(dataset, root, f"{config}/{split}") for split, dataset in splits.items()}
    configs[config] = {
        "config_name": config,
        "description": ", ".join(f"{split} {len(dataset):,}" for split, dataset in splits.items()),
        "data_files": [{"split": split, "path": path} for split, path in paths.items()],
    }
    header = DatasetCardData(
        pretty_name=card.title,
        license="other",
        task_categories=["token-classification"],
        tags=["morphology", "hf-mrl"],
        configs=list(configs.values()),
    )
    table = "\n".join(f"| `{name}` | {entry['description']} |" for name, entry in configs.items())
    body = _CARD.format(**vars(card), first=next(iter(configs)), table=table)
    DatasetCard(f"---\n{header.to_yaml()}\n---\n{body}").save(root / "README.md")
    for path in (root / config).glob("*.parquet"):
        if f"{config}/{path.name}" in earlier.difference(paths.values()):
            path.unlink()


def _write_parquet(dataset: Dataset, root: Path, stem: str) -> str:
    """`load_dataset` caches a local repository by its card, so the file is named after what it holds."""
    draft = root / f"{stem}.tmp"
    draft.parent.mkdir(parents=True, exist_ok=True)
    dataset.to_parquet(draft)
    name = f"{stem}-{file_digest(draft)[:12]}.parquet"
    draft.replace(root / name)
    return name


def push_repository(folder: PathLike, repository: str, *, public: bool = False) -> str:
    """Upload the card and the Parquet files, and give the address. Only `public` lets anybody read them."""
    url = open_repository(repository, kind="dataset", public=public)
    with pushing(repository, f"{folder} is built and kept"):
        patterns = ["README.md", "*.parquet"]
        HfApi().upload_folder(
            repo_id=url.repo_id, repo_type="dataset", folder_path=Path(folder), allow_patterns=patterns
        )
    return str(url)


def run_script(
    parser: argparse.ArgumentParser, card: CorpusCard, load: Callable[..., tuple[str, DatasetDict]]
) -> None:
    """The body of a dataset script. `load(args, **options)` gives a configuration's name and its splits."""
    parser.add_argument("--out", required=True, metavar="DIR", help="the repository's folder")
    parser.add_argument("--data-dir", metavar="DIR", help="read the corpus here instead of downloading it")
    parser.add_argument("--mirror", metavar="URL", help="download from this server instead of GitHub")
    parser.add_argument("--push", metavar="ORG/NAME", help="upload the folder to the Hub")
    parser.add_argument("--public", action="store_true", help="only if the corpus's licence allows it")
    parser.add_argument("--encoding", default="utf-8", help="of the input (default: utf-8)")
    args = parser.parse_args()
    if args.public and not args.push:
        parser.error("--public needs --push")
    options = {name: value for name in ("data_dir", "mirror", "encoding") if (value := getattr(args, name))}
    try:
        config, splits = load(args, **options)
        write_repository(splits, args.out, config=config, card=card)
        print(push_repository(args.out, args.push, public=args.public) if args.push else args.out)
    except (HfMrlError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


def _earlier_configs(readme: Path, card: CorpusCard) -> dict[str, Any]:
    if not readme.exists():
        return {}
    data = DatasetCard.load(readme).data
    if data.get("pretty_name") != card.title:
        raise FileError(readme, None, "this is not the card of this corpus; choose an empty folder")
    return {entry["config_name"]: entry for entry in data.get("configs", [])}
