"""Score predictions against their gold, and keep the F1 figures in a system's record under a name.

python benchmarks/record_scores.py results/papers/hebrew.ptrnet.json "test uninfused" GOLD PREDICTED \\
    --command COMMAND
"""

import argparse
import json
from pathlib import Path

from hf_mrl.scoring.files import read_scored_file
from hf_mrl.scoring.report import score_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path)
    parser.add_argument("name")
    parser.add_argument("gold")
    parser.add_argument("predicted")
    parser.add_argument("--command", required=True, help="that which makes the record again")
    args = parser.parse_args()
    scores = score_file(read_scored_file(args.gold), read_scored_file(args.predicted))
    record = json.loads(args.record.read_text()) if args.record.exists() else {}
    record["command"] = args.command
    record[args.name] = {metric: round(100 * score.f1, 2) for metric, score in scores.items()}
    args.record.parent.mkdir(parents=True, exist_ok=True)
    args.record.write_text(json.dumps(record, indent=1) + "\n")
    print(f"{args.record.stem}, {args.name}: {record[args.name]}")


if __name__ == "__main__":
    main()
