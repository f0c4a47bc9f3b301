"""Score a model with bootstrap intervals, and record that for its card.

From raw text, which is the .txt file beside the gold:
    python benchmarks/score_models.py cats-hebrew --gold he_htb-ud-test.conllu --dataset "UD 2.5 Hebrew-HTB"

From lattices, by the output of `hf-mrl disambiguate`:
    python benchmarks/score_models.py ptrnet-hebrew --gold he_htb-ud-test.conllu --dataset "UD 2.2 Hebrew-HTB"
        --predicted chosen.conllu --input "HEBLEX lattices"
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import hf_mrl
from hf_mrl.checkpoints import ModelInfo
from hf_mrl.checkpoints.locating import model_info
from hf_mrl.formats.textfile import read_text, write_atomically
from hf_mrl.scoring.files import ScoredFile, read_scored_file
from hf_mrl.scoring.report import describe_score, score_file

RESULTS = Path(__file__).parent / "results/models.json"
# Each metric, with the field that a model must have for it to mean anything.
_FROM_TEXT = {"Tokens": "form", "Sentences": "form"}
_OF_WORDS = {"Words": "form", "UPOS": "upos", "UFeats": "feats", "Lemmas": "lemma"}
_FROM_LATTICES = {"mset form": "form", "mset form+upos": "upos", "mset form+upos+feats": "feats"}
_IDENTITY = ("dataset", "split", "input")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("model")
    add("--gold", type=Path, required=True)
    add("--dataset", required=True, help="its name on the card")
    add("--split", default="test")
    add("--text", type=Path, help="default: --gold with the suffix .txt")
    add("--predicted", type=Path, help="score this output of the model, instead of running it on the text")
    add("--input", help="what --predicted was made from")
    add("--tokens", type=Path, help="for SPMRL lattices")
    add("--results", type=Path, default=RESULTS)
    args = parser.parse_args()
    if bool(args.predicted) != bool(args.input):
        parser.error("--predicted and --input go together")
    return args


def measure(args: argparse.Namespace, info: ModelInfo) -> dict[str, Any]:
    if args.predicted:
        system, wanted = read_scored_file(args.predicted, tokens=args.tokens), _OF_WORDS | _FROM_LATTICES
        if "# model = " in (text := read_text(args.predicted)) and info.stamp not in text:
            sys.exit(f"{args.predicted} is not the output of {info.stamp}")
    else:
        document = hf_mrl.load(args.model)(read_text(args.text or args.gold.with_suffix(".txt")))
        system, wanted = ScoredFile(info.name, "conllu", document.sentences), _FROM_TEXT | _OF_WORDS
    scores = score_file(read_scored_file(args.gold, tokens=args.tokens), system)
    described = {
        name: describe_score(scores[name], baseline=None, samples=1000, seed=0)
        for name, field in wanted.items()
        if field in info.fields and name in scores
    }
    metrics = {name: {key: each[key] for key in ("f1", "interval")} for name, each in described.items()}
    return {
        "dataset": args.dataset,
        "split": args.split,
        "input": args.input or "raw text",
        "metrics": metrics,
    }


def record(result: dict[str, Any], info: ModelInfo, path: Path) -> None:
    """It replaces a result of the same setting, and all those of other weights."""
    records = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    earlier = records.get(info.name, {})
    results = earlier["results"] if earlier.get("content_hash") == info.content_hash else []
    by_setting = {tuple(each[key] for key in _IDENTITY): each for each in [*results, result]}
    records[info.name] = {"content_hash": info.content_hash, "results": list(by_setting.values())}
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as file:
        file.write(json.dumps(dict(sorted(records.items())), indent=1, ensure_ascii=False) + "\n")


def main() -> None:
    args = parse_arguments()
    info = model_info(args.model)
    result = measure(args, info)
    record(result, info, args.results)
    print(info.stamp, ", ".join(f"{name} {each['f1']:.2f}" for name, each in result["metrics"].items()))


if __name__ == "__main__":
    main()
