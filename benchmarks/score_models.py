"""Score a model with bootstrap intervals, and record that for its card.

On a treebank from raw text, and on the entity corpus that goes with it in treebanks.toml:
    python benchmarks/score_models.py cats-hebrew --treebank htb --data-dir DATA --split dev

On any gold file, from the .txt file beside it or else from its sentences' texts:
    python benchmarks/score_models.py cats-hebrew --gold he_htb-ud-test.conllu --dataset "UD 2.5 Hebrew-HTB"

From lattices, by the output of `hf-mrl disambiguate`:
    python benchmarks/score_models.py ptrnet-hebrew --gold he_htb-ud-test.conllu --dataset "UD 2.2 Hebrew-HTB"
        --predicted chosen.conllu --input "HEBLEX lattices"
"""

import argparse
import json
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hf_mrl
from hf_mrl import Analyzer, Document, Sentence
from hf_mrl.checkpoints import ModelInfo
from hf_mrl.checkpoints.locating import model_info
from hf_mrl.documents import Part
from hf_mrl.documents.entities import KEY
from hf_mrl.formats.conllu import stream_conllu
from hf_mrl.formats.textfile import read_text, write_atomically
from hf_mrl.inference.drafts import Draft
from hf_mrl.scoring import Score
from hf_mrl.scoring.entities import label_of, parse_classes
from hf_mrl.scoring.files import ScoredFile, read_scored_file
from hf_mrl.scoring.pairing import paired_words
from hf_mrl.scoring.report import describe_score, score_file

RESULTS = Path(__file__).parent / "results/models.json"
TREEBANKS = tomllib.loads(Path(__file__).with_name("treebanks.toml").read_text(encoding="utf-8"))
# Each metric, with the field that a model must have for it to mean anything.
_FROM_TEXT = {"Tokens": "form", "Sentences": "form"}
_OF_WORDS = {"Words": "form", "UPOS": "upos", "UFeats": "feats", "Lemmas": "lemma"}
_OF_TREES = {"UAS": "head", "LAS": "head"}
_FROM_LATTICES = {"mset form": "form", "mset form+upos": "upos", "mset form+upos+feats": "feats"}
_IDENTITY = ("dataset", "split", "input")

# The dataset's name, what the model was given, and the scores.
Measured = tuple[str, str, dict[str, Score]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("model")
    add("--treebank", choices=TREEBANKS)
    add("--data-dir", type=Path, default=Path(), help="holds the files that treebanks.toml names")
    add("--gold", type=Path, help="default: that of --treebank")
    add("--dataset", help="its name on the card (default: that of --treebank)")
    add("--split", default="test")
    add("--text", type=Path, help="default: --gold with the suffix .txt, if there is such a file")
    add("--scheme", help="the model's scheme to answer in")
    add("--device")
    add("--threads", type=int)
    add("--predicted", type=Path, help="score this output of the model, instead of running it on the text")
    add("--input", help="what --predicted was made from")
    add("--tokens", type=Path, help="for SPMRL lattices")
    add("--results", type=Path, default=RESULTS)
    args = parser.parse_args()
    if bool(args.predicted) != bool(args.input):
        parser.error("--predicted and --input go together")
    if not (args.treebank or (args.gold and args.dataset)):
        parser.error("give --treebank, or --gold and --dataset")
    if treebank := TREEBANKS.get(args.treebank):
        args.gold = args.gold or data_file(treebank.get(args.split, treebank["file"]), args)
        args.dataset = args.dataset or treebank["name"]
    return args


def data_file(pattern: str, args: argparse.Namespace) -> Path:
    return args.data_dir / pattern.format(split=args.split)


def raw_text(gold: Path) -> str:
    """A sentence without a final stop is often a heading, and gets a blank line."""
    if (beside := gold.with_suffix(".txt")).exists():
        return read_text(beside)
    texts = (each.text for each in stream_conllu(gold))
    return "".join(text + (" " if text.endswith((".", "?", "!")) else "\n\n") for text in texts)


def given_sentences(analyze: Analyzer, gold: Path) -> list[Sentence]:
    texts = (each.text for each in stream_conllu(gold))
    drafts = (Draft(Part(Document(None, text, [])), [analyze.splitter.tokenize(text)]) for text in texts)
    return [sentence for part in analyze.complete(drafts) for sentence in part.document.sentences]


def chosen(scores: dict[str, Score], wanted: dict[str, str], info: ModelInfo) -> dict[str, Score]:
    return {name: scores[name] for name, field in wanted.items() if field in info.fields and name in scores}


def measure_output(args: argparse.Namespace, info: ModelInfo) -> Iterator[Measured]:
    if "# model = " in (text := read_text(args.predicted)) and info.stamp not in text:
        sys.exit(f"{args.predicted} is not the output of {info.stamp}")
    files = (read_scored_file(path, tokens=args.tokens) for path in (args.gold, args.predicted))
    yield args.dataset, args.input, chosen(score_file(*files), _OF_WORDS | _FROM_LATTICES, info)


def measure_model(args: argparse.Namespace, analyze: Analyzer) -> Iterator[Measured]:
    info, treebank = analyze.info, TREEBANKS.get(args.treebank, {})
    gold = read_scored_file(args.gold, tokens=args.tokens)
    text = read_text(args.text) if args.text else raw_text(args.gold)
    system = ScoredFile(info.name, "conllu", analyze(text).sentences)
    scores, wanted = score_file(gold, system), _FROM_TEXT | _OF_WORDS
    has_paragraphs = treebank.get("paragraphs")
    yield args.dataset, "raw text", chosen(scores, wanted if has_paragraphs else wanted | _OF_TREES, info)
    if has_paragraphs and "LAS" in scores:
        given = ScoredFile(info.name, "conllu", given_sentences(analyze, args.gold))
        yield args.dataset, "given sentences", chosen(score_file(gold, given), _OF_TREES, info)
    if KEY in info.fields and "entities" in treebank:
        yield measure_entities(treebank["entities"], args, analyze, gold, system)


def measure_entities(
    corpus: dict[str, Any],
    args: argparse.Namespace,
    analyze: Analyzer,
    treebank: ScoredFile,
    ours: ScoredFile,
) -> Measured:
    """A corpus of the treebank's text is scored on `ours`, its analysis. Any other has only tokens."""
    gold = read_scored_file(data_file(corpus["file"], args) if "file" in corpus else args.gold, labels=[KEY])
    source, classes = "raw text", parse_classes(corpus.get("classes", ()))
    if corpus.get("treebank_words"):
        # NEMO has put right the digits that the treebank stores backwards.
        for sentence, items in zip(treebank.sentences, gold.labelled, strict=True):
            if len(sentence.words) == len(items):
                items[:] = [
                    (word.form, label) for word, (_, label) in zip(sentence.words, items, strict=True)
                ]
        _, found = paired_words(treebank.sentences, ours.sentences, lambda w: (w.form, label_of(w, KEY)))
        ours = ScoredFile(ours.name, "bmes", labelled=list(found))
    elif gold.labelled:
        document = analyze.only(skip=["trees"]).tokens([[text for text, _ in each] for each in gold.labelled])
        ours, source = ScoredFile(ours.name, "conllu", document.sentences), "given tokens"
    return (
        corpus["name"],
        source,
        {"Entities": score_file(gold, ours, entities=KEY, classes=classes)["Entities"]},
    )


def record(result: dict[str, Any], info: ModelInfo, path: Path) -> None:
    """It replaces a result of the same setting, and all those of other weights."""
    records = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    name = info.stamp.partition("@")[0]  # A second scheme has results of its own.
    earlier = records.get(name, {})
    results = earlier["results"] if earlier.get("content_hash") == info.content_hash else []
    by_setting = {tuple(each[key] for key in _IDENTITY): each for each in [*results, result]}
    records[name] = {"content_hash": info.content_hash, "results": list(by_setting.values())}
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as file:
        file.write(json.dumps(dict(sorted(records.items())), indent=1, ensure_ascii=False) + "\n")


def main() -> None:
    args = parse_arguments()
    if args.predicted:
        info = model_info(args.model)
        results = measure_output(args, info)
    else:
        analyze = hf_mrl.load(args.model, scheme=args.scheme, device=args.device, threads=args.threads)
        info, results = analyze.info, measure_model(args, analyze)
    for dataset, source, scores in results:
        metrics = {}
        for name, score in scores.items():
            described = describe_score(score, baseline=None, samples=1000, seed=0)
            metrics[name] = {key: described[key] for key in ("f1", "interval")}
        result = {"dataset": dataset, "split": args.split, "input": source, "metrics": metrics}
        record(result, info, args.results)
        figures = ", ".join(f"{name} {each['f1']:.2f}" for name, each in metrics.items())
        print(f"{info.stamp} on {dataset}, {args.split}, from {source}: {figures}", flush=True)


if __name__ == "__main__":
    main()
