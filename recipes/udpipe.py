"""UDPipe 1 as a baseline: train its tokenizer, a UPOS tagger and perhaps its parser, then run them.

From standard input, `tag` reads CoNLL-U and keeps its words, and `analyze` reads raw text.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from ufal.udpipe import InputFormat, Model, Pipeline, ProcessingError, Sentence, Trainer

UPOS_ONLY = "provide_lemma=0;use_lemma=0;provide_xpostag=0;use_xpostag=0;provide_feats=0;use_feats=0"


def read_sentences(path: Path) -> Iterator[Sentence]:
    reader = InputFormat.newConlluInputFormat()
    reader.setText(path.read_text(encoding="utf-8"))
    while reader.nextSentence(sentence := Sentence()):
        yield sentence


def train(args: argparse.Namespace, error: ProcessingError) -> None:
    parts = [list(read_sentences(path)) for path in (args.train, args.dev)]
    tagger = f"iterations={args.iterations}" + ("" if args.parser else f";{UPOS_ONLY}")
    options = f"epochs={args.epochs}", tagger, Trainer.DEFAULT if args.parser else Trainer.NONE
    args.model.write_bytes(Trainer.train("morphodita_parsito", *parts, *options, error))


def run(args: argparse.Namespace, error: ProcessingError) -> None:
    model = Model.load(str(args.model))
    source = "conllu" if args.action == "tag" else "tokenize"
    pipeline = Pipeline(
        model, source, Pipeline.DEFAULT, Pipeline.DEFAULT if args.parser else Pipeline.NONE, "conllu"
    )
    sys.stdout.write(pipeline.process(sys.stdin.read(), error))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("train", "tag", "analyze"))
    parser.add_argument("model", type=Path)
    parser.add_argument("--train", type=Path)
    parser.add_argument("--dev", type=Path)
    parser.add_argument("--epochs", type=int, default=100, help="of the tokenizer")
    parser.add_argument("--iterations", type=int, default=20, help="of the tagger")
    parser.add_argument("--parser", action="store_true", help="with the whole tagger, and trees")
    args, error = parser.parse_args(), ProcessingError()
    (train if args.action == "train" else run)(args, error)
    if error.occurred():
        sys.exit(error.message)


if __name__ == "__main__":
    main()
