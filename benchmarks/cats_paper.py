"""Train one system of the CATS paper's tables, score it on dev and test, and record the scores.

    python benchmarks/cats_paper.py DATA CORPUS SYSTEM [OPTION...]

The options go to the training command. SYSTEM is

    zeros, fasttext, rnn, bert, bert-decode, j-cats, js-cats    as `hf-mrl train paper-cats` has them
    edit                        our edit decoder and word heads: `hf-mrl train cats`
    shipped                     the same as it is shipped, which is not trained here
    bert-tokens                 multilingual BERT's word pieces
    udpipe, stanza              the models in the folder `peers` beside DATA
    pipeline                    the word classifier, on the splits of the oracle, udpipe, stanza and bert
    parser                      our parser, over a frozen transformer, on those splits

Run a system after those whose output it reads. Models, output and BERT's vectors stay in WORK, by default
runs/cats-paper, and records go to RESULTS, by default benchmarks/results/papers. SPLITS=dev leaves test out.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import outside_systems
from record_scores import keep, percentages

import hf_mrl
from hf_mrl import Document
from hf_mrl.cli import main as hf_mrl_main
from hf_mrl.models.papers.cats_processor import MBERT, SYSTEMS
from hf_mrl.scoring import labelled_entity_score, mset_score, segmentation_errors, segmentation_score
from hf_mrl.scoring.pairing import sentences_of

HERE = Path(__file__).parent
SPLITS = os.environ.get("SPLITS", "dev test").split()
TREEBANKS = {"hebrew": "he_htb", "arabic": "ar_padt", "turkish": "tr_imst", "nemo": "he_htb"}
PIPELINE_SPLITTERS = ("oracle", "udpipe", "stanza", "bert")
PARSER_ENCODER = "FacebookAI/xlm-roberta-base"
NER = "NER"


@dataclass
class Run:
    data: Path
    corpus: str
    system: str
    options: list[str]

    def __post_init__(self) -> None:
        root = Path(os.environ.get("WORK", "runs/cats-paper"))
        self.work, self.cache = root / self.corpus, root / "vectors.sqlite"
        self.work.mkdir(parents=True, exist_ok=True)
        self.model, self.treebank = self.work / self.system, TREEBANKS[self.corpus]
        self.peers = self.data.parent / "peers"
        self.labels = [NER] if self.corpus == "nemo" else []
        self.parses = self.system in ("parser", "shipped")

    def gold(self, split: str) -> Path:
        if self.corpus == "arabic" and self.parses:  # Only the later train and test have trees.
            return next(self.data.glob(f"ud-later/UD_Arabic-PADT/ar_padt-*{split}*.conllu"))
        if self.corpus != "nemo":
            return next(self.data.glob(f"ud-2.5/*/{self.treebank}-ud-{split}.conllu"))
        path = self.work / f"nemo-{split}.conllu"
        if not path.exists():
            path.write_text(nemo_conllu(self.data / "nemo", split), encoding="utf-8")
        return path

    def has_trees(self, split: str) -> bool:
        return (self.corpus, split) != ("arabic", "dev")

    def output(self, system: str, split: str) -> Path:
        return self.gold(split) if system == "oracle" else self.work / f"{system}.{split}.conllu"

    def read(self, path: Path) -> list[Document]:
        return hf_mrl.read_conllu(path, labels=self.labels)

    def train(self, architecture: str, *options: Any) -> Any:
        """The trained model, on the device that it was trained on."""
        import torch
        from transformers import AutoModel

        files = ["--train", self.gold("train"), "--dev", self.gold("dev"), "--out", self.model]
        command = ["train", architecture, *files, "--language", self.treebank[:2], *options, *self.options]
        is_trained = (self.model / "config.json").exists()
        if not is_trained and hf_mrl_main([*map(str, command), "--resume"]):
            sys.exit(1)
        return AutoModel.from_pretrained(self.model).to("cuda" if torch.cuda.is_available() else "cpu")

    def record(self, split: str, name: str, predicted: list[Document]) -> None:
        gold = self.read(self.gold(split))
        words = [word for document in predicted for word in document.words]
        scores = {"SEG": segmentation_score(gold, predicted)}
        if self.labels and any(word.labels for word in words):
            scores["NER"] = labelled_entity_score(gold, predicted, label=NER)
        if not self.labels and any(word.upos for word in words):
            scores["POS"] = segmentation_score(gold, predicted, with_upos=True)
        if self.parses and self.has_trees(split):
            scores["DEP"] = mset_score(gold, predicted, fields=("form", "head", "deprel"))
        figures = percentages(scores)
        if (split, name) == ("dev", "own"):
            errors = {kind: len(found) for kind, found in segmentation_errors(gold, predicted).items()}
            figures |= errors | {"errors": sum(errors.values())}
        folder = Path(os.environ.get("RESULTS", HERE / "results/papers"))
        command = " ".join(["python benchmarks/cats_paper.py DATA", self.corpus, self.system, *self.options])
        keep(folder / f"cats-{self.corpus}.{self.system}.json", f"{split} {name}", figures, command=command)


def nemo_conllu(folder: Path, split: str) -> str:
    """NEMO on UD's words, with each word's label in MISC."""
    lines = []
    for row in hf_mrl.load_nemo("ud", data_dir=folder)[{"dev": "validation"}.get(split, split)]:
        number = 0
        for token in row["tokens"]:
            if len(token["words"]) > 1:
                lines.append(f"{number + 1}-{number + len(token['words'])}\t{token['text']}" + "\t_" * 8)
            for word in token["words"]:
                number += 1
                form = word["form"] if len(token["words"]) > 1 else token["text"]
                lines.append(f"{number}\t{form}" + "\t_" * 7 + f"\t{NER}={word['label']}")
        lines.append("")
    return "\n".join(lines) + "\n"


def segment(run: Run, analyzer: hf_mrl.Analyzer, split: str) -> list[Document]:
    gold = sentences_of(run.read(run.gold(split)))
    return [analyzer.tokens([[token.text for token in sentence.tokens] for sentence in gold])]


def run_trained(run: Run, analyzer: hf_mrl.Analyzer) -> None:
    for split in SPLITS:
        predicted = segment(run, analyzer, split)
        hf_mrl.write_conllu(predicted, run.output(run.system, split))
        run.record(split, "own", predicted)


def run_paper_system(run: Run) -> None:
    system, options = SYSTEMS[run.system], ["--system", run.system]
    if system.has_vectors:
        make = [HERE.parent / "recipes/vectors.sh", run.data, run.treebank[:2], "fasttext"]
        options += ["--vectors", subprocess.check_output(make, text=True).strip()]
    if system.has_encoder:
        options += ["--cache", str(run.cache)]
    if system.labels_words and run.labels:
        options += ["--label", NER]
    # NEMO's sentences and splits are the Hebrew treebank's, so one segmenter serves both.
    is_shared = run.labels and not system.labels_words
    model = (replace(run, corpus="hebrew") if is_shared else run).train("paper-cats", *options)
    model.cache_vectors(run.cache)
    run_trained(run, model.analyzer)
    model.analyzer.predictor.verbatim = True
    for split in SPLITS:
        run.record(split, "verbatim", segment(run, model.analyzer, split))


def run_ours(run: Run) -> None:
    run_trained(run, run.train("cats", *(["--labels", NER] if run.labels else [])).analyzer)


def run_shipped(run: Run) -> None:
    run_trained(run, hf_mrl.load(f"cats-{run.corpus}"))


def run_word_pieces(run: Run) -> None:
    for split in SPLITS:
        run.record(
            split, "own", [outside_systems.word_pieces(sentences_of(run.read(run.gold(split))), MBERT)]
        )


def run_peer(run: Run) -> None:
    for split in SPLITS:
        texts = [each.text[s.start : s.end] for each in run.read(run.gold(split)) for s in each.sentences]
        if run.system == "udpipe":
            conllu = outside_systems.udpipe_split(run.peers / f"{run.treebank}.udpipe", texts)
        else:
            conllu = outside_systems.stanza_split(run.peers / "stanza" / run.treebank, texts)
        run.output(run.system, split).write_text(conllu, encoding="utf-8")
        run.record(split, "own", run.read(run.output(run.system, split)))


def run_pipeline(run: Run) -> None:
    options = ["--system", "classifier", *(["--label", NER] if run.labels else [])]
    label_words(run, run.train("paper-cats", *options).analyzer, SPLITS)


def run_parser(run: Run) -> None:
    teacher = ["--encoder", PARSER_ENCODER, "--freeze-encoder", "--cache", run.cache, "--no-augment"]
    label_words(run, run.train("cats", *teacher).analyzer, list(filter(run.has_trees, SPLITS)))


def label_words(run: Run, analyzer: hf_mrl.Analyzer, splits: Sequence[str]) -> None:
    """Score the analyser on the words of each splitter that has been run."""
    for split, splitter in product(splits, PIPELINE_SPLITTERS):
        if (path := run.output(splitter, split)).exists():
            documents = run.read(path)
            for word in (word for document in documents for word in document.words):
                word.head = word.deprel = word.deps = None  # The oracle gives its words, not its trees.
            run.record(split, splitter, analyzer.reanalyze(documents, keep_words=True))


RUNNERS = {name: run_paper_system for name, system in SYSTEMS.items() if system.decoder} | {
    "edit": run_ours,
    "shipped": run_shipped,
    "bert-tokens": run_word_pieces,
    "udpipe": run_peer,
    "stanza": run_peer,
    "pipeline": run_pipeline,
    "parser": run_parser,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("corpus", choices=TREEBANKS)
    parser.add_argument("system", choices=RUNNERS)
    parser.add_argument("options", nargs=argparse.REMAINDER)
    run = Run(**vars(parser.parse_args()))
    RUNNERS[run.system](run)


if __name__ == "__main__":
    main()
