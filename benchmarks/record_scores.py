"""Score predictions against their gold, and keep the F1 figures in a system's record under a name.

python benchmarks/record_scores.py results/papers/hebrew.ptrnet.json "test uninfused" GOLD PREDICTED \\
    --command COMMAND
"""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path

from hf_mrl.cli.evaluate import add_entity_options
from hf_mrl.scoring import Score
from hf_mrl.scoring.entities import parse_classes
from hf_mrl.scoring.files import read_scored_file
from hf_mrl.scoring.report import score_file


def percentages(scores: dict[str, Score]) -> dict[str, float]:
    return {metric: round(100 * score.f1, 2) for metric, score in scores.items()}


def keep(path: Path, name: str, figures: Mapping[str, float], *, command: str) -> None:
    record = json.loads(path.read_text()) if path.exists() else {}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record | {"command": command, name: figures}, indent=1) + "\n")
    print(f"{path.stem}, {name}: {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path)
    parser.add_argument("name")
    parser.add_argument("gold")
    parser.add_argument("predicted")
    parser.add_argument("--command", required=True, help="that which makes the record again")
    parser.add_argument("--tokens", help="NEMO's token-multi file, if the gold lists its words")
    add_entity_options(parser)
    args = parser.parse_args()
    labels = [args.entities] if args.entities else []
    gold = read_scored_file(args.gold, tokens=args.tokens, labels=labels)
    system = read_scored_file(args.predicted, labels=labels)
    scores = score_file(gold, system, entities=args.entities, classes=parse_classes(args.classes))
    keep(args.record, args.name, percentages(scores), command=args.command)


if __name__ == "__main__":
    main()
