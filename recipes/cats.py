"""Build a CATS model with lemmas, tags, features, trees and entities.

    python -m recipes.cats DATA NAME WORK

The steps are, in order:

    prepare   write the everyday sentences, the mended treebanks and the text to label
    teacher   train a model that reads a frozen encoder and the analysers
    label     have it label the sentences that have the most to teach
    mend      correct those labels with the lexicons
    student   train the model, as WORK/NAME/model; cats-arabic has two rounds

Each step leaves its files in WORK/NAME, and the same command goes on with a stopped run. Hebrew needs Hspell.
cats-hebrew and cats-turkish start from the open model of their language, so build that in WORK first.
"""

import argparse
import random
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hf_mrl import checkpoints
from hf_mrl.formats.textfile import read_lines, uncompressed_name, write_atomically
from recipes.cats_models import ENCODER, MODELS, Corpus, Source

STEPS = ("prepare", "teacher", "label", "mend", "student")
TEACHER = """--freeze-encoder --no-augment --learning-rate 4e-3 --weight-decay 0.3 --evaluations 1
    --config encoder_layers=8 context_size=256 context_dilations=[1] character_size=64
    character_dilations=[1,1] decoder_size=64 parser_size=200 dropout=0.25"""
STUDENT = "--weight-decay 0.2 --evaluations 8 --config dropout=0.12"
NEW_STUDENT = "--learning-rate 5e-3 --config context_size=192 parser_size=112 entity_size=96"
ADAPTED_STUDENT = "--learning-rate 3.5e-3 --muon --most-strings 30000"
# It lets rare generated forms settle, which dev does not measure. The first round's labels hold the rest.
SECOND_ROUND = "--keep-last --learning-rate 2.5e-4 --most-strings 0 --seed 2"
OWN_LABELS_SHARE = 0.6
TEACHER_BATCH_TOKENS, STUDENT_BATCH_TOKENS = 1200, 2800
# The share of the everyday sentences that a teacher reads.
TEACHER_SENTENCES = 0.08


@dataclass
class Recipe:
    """`options` go to each training command, after the recipe's own."""

    data: Path
    name: str
    work: Path
    encoder: str
    options: Sequence[str]

    def __post_init__(self) -> None:
        self.model, self.work = MODELS[self.name], self.work / self.name
        self.model.check_licences()
        self.work.mkdir(parents=True, exist_ok=True)
        self.sentences, self.lemmas = self.work / "everyday.conllu.xz", self.work / "lemmas.tsv"

    def prepare(self) -> None:
        self.everyday("sentences", out=self.sentences)
        if self.model.lists_lemmas:
            self.everyday("lemmas", out=self.lemmas)
        for corpus in self.model.corpora:
            [given] = self.files(corpus.source, "train")
            if corpus.mended:
                self.everyday("mend", given, out=self.train_file(corpus))
            elif corpus.categories:
                write_lines(self.train_file(corpus), (renamed(line, corpus) for line in lines_of(given)))
        lines = [line for source in self.model.texts for line in self.text_of(source)]
        random.Random(0).shuffle(lines)  # No source then loses more than another to the filter for novelty.
        write_lines(self.work / "text.txt", lines)

    def teacher(self) -> None:
        analysers = [self.data / each.files if each.files else "hspell" for each in self.model.analysers]
        options = [*self.corpora(0), *TEACHER.split(), "--epochs", self.model.epochs[0]]
        options += ["--encoder", self.encoder, "--cache", self.work / "vectors.sqlite"]
        options += ["--analyser", *analysers, "--generated", self.sample(self.sentences, TEACHER_SENTENCES)]
        self.train("teacher", TEACHER_BATCH_TOKENS, *options, "--name", f"{self.name}-teacher")

    def label(self, teacher: str = "teacher", out: str = "labels", share: float = 1) -> None:
        own = Path(__file__).with_name("everyday") / f"{self.model.module}.txt"
        known = [
            self.train_file(each)
            for each in self.model.corpora
            if each.weights[1] and each.source.is_treebank
        ]
        if self.model.base:  # The student knows what its base learned from, so other sentences teach it more.
            known += sorted(self.work.with_name(self.model.base).glob("labels/*.conllu*"))
        tokens = round(share * self.model.labelled_tokens)
        options = ["--text", self.work / "text.txt", "--whole", own, "--tokens", tokens]
        options += ["--known", *known, "--test", *self.held_out(), "--scheme", self.model.labelled_in]
        run("recipes.labelling", self.work / teacher, *options, "--out", self.work / out)

    def mend(self) -> None:
        self.everyday("mend", self.work / "labels", out=self.work / "mended")

    def student(self) -> None:
        labelled = sorted(self.work.glob("mended/*.conllu*"))
        lemmas = ["--lemmas", self.lemmas] if self.model.lists_lemmas else []
        common = [*self.corpora(1), *STUDENT.split(), *lemmas, "--generated", self.sentences]
        common += ["--name", self.name]
        options = [*common, "--labelled", *labelled, "--epochs", self.model.epochs[1]]
        if base := self.model.base:
            options += ["--from", self.work.with_name(base) / "model", *ADAPTED_STUDENT.split()]
        else:
            options += NEW_STUDENT.split()
        if epochs := self.model.second_round:
            self.train("first-round", STUDENT_BATCH_TOKENS, *options)
            self.label("first-round", "own-labels", OWN_LABELS_SHARE)
            options = [*common, "--labelled", *sorted(self.work.glob("own-labels/*.conllu*"))]
            options += ["--from", self.work / "first-round", *SECOND_ROUND.split(), "--epochs", epochs]
        self.train("model", STUDENT_BATCH_TOKENS, *options)
        if base:  # Fine-tuning may keep the base's splitter, which follows another treebank.
            own, teachers = (
                checkpoints.read_json(self.work / each, checkpoints.VOCABULARY)
                for each in ("model", "teacher")
            )
            own["splitter"] = teachers["splitter"]
            checkpoints.write_json(self.work / "model", checkpoints.VOCABULARY, own)
        settings = checkpoints.read_json(self.work / "model", checkpoints.PROCESSOR)
        settings["about"]["licence"] = self.model.licence  # The base is ours too, so it adds no terms.
        used = dict.fromkeys(self.model.sources())
        settings["about"]["sources"] = [{"name": s.name, "licence": s.licence, "use": use} for s, use in used]
        checkpoints.write_json(self.work / "model", checkpoints.PROCESSOR, settings, indent=True)

    def train(self, folder: str, batch_tokens: int, *options: Any) -> None:
        if not (self.work / folder / checkpoints.CONFIG).exists():
            generated = ["--generated-scheme", self.model.labelled_in]
            batch = ["--batch-size", batch_tokens // self.model.sentence_tokens]
            out = ["--licence", self.model.licence, "--out", self.work / folder, "--resume"]
            run("hf_mrl", "train", "cats", *options, *generated, *batch, *out, *self.options)

    def corpora(self, role: int) -> list[Any]:
        """The options that name the corpora of the teacher, whose role is 0, or of the student."""
        used = [each for each in self.model.corpora if each.weights[role]]
        # A dev file goes to the next corpus of its kind, so those that have one come first.
        used.sort(key=lambda each: not each.has_dev)
        options: list[Any] = ["--language", self.model.language]
        for each in used:
            file, weight = self.train_file(each), each.weights[role]
            if role == 0 and weight < 1:
                file, weight = self.sample(file, weight, each.mended or ""), 1
            options += ["--train", file, "--scheme", each.scheme, "--weight", weight]
            options += ["--dev", *self.files(each.source, "dev")] if each.has_dev else []
        return [*options, "--test", *self.held_out()]

    def held_out(self) -> list[Path]:
        """The dev and test sets of every corpus of the language, whether or not this model learns from it."""
        fellows = (each for each in MODELS.values() if each.language == self.model.language)
        sources = dict.fromkeys(corpus.source for each in fellows for corpus in each.corpora)
        found = [file for each in sources for split in ("dev", "test") for file in self.files(each, split)]
        return [*found, self.data / f"retrieval/{self.model.language}.json"]

    def files(self, source: Source, split: str) -> list[Path]:
        return sorted(self.data.glob(source.files.format(split)))

    def train_file(self, corpus: Corpus) -> Path:
        [given] = self.files(corpus.source, "train")
        return self.work / given.name if corpus.mended or corpus.categories else given

    def sample(self, file: Path, share: float, label: str = "") -> Path:
        """The same sentences in every epoch, so that the teacher's encoder reads no others."""
        sentences = "\n".join(lines_of(file)).strip().split("\n\n")
        chosen = random.Random(label).sample(sentences, round(share * len(sentences)))
        out = self.work / f"sample-{label}" / uncompressed_name(file.name)
        out.parent.mkdir(exist_ok=True)
        write_lines(out, (f"{each}\n" for each in chosen))
        return out

    def text_of(self, source: Source) -> Iterator[str]:
        for file in self.files(source, "train"):
            if source.is_treebank:
                yield from (line[9:] for line in lines_of(file) if line.startswith("# text = "))
            else:
                yield from lines_of(file)

    def everyday(self, command: str, *given: Path, out: Path) -> None:
        if not out.exists():
            partial = out.with_name(f"partial-{out.name}")
            run(
                f"recipes.everyday.{self.model.module}", command, self.data, self.model.style, *given, partial
            )
            partial.rename(out)


def renamed(line: str, corpus: Corpus) -> str:
    def label(found: re.Match[str]) -> str:
        return found[1] + corpus.categories[found[2]] if found[2] in corpus.categories else "O"

    return re.sub(r"(?<=\s)([BI]-)(\w+)$", label, line)


def lines_of(path: Path) -> Iterator[str]:
    return (line.rstrip("\n") for _, line in read_lines(path))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with write_atomically(path) as file:
        file.writelines(f"{line}\n" for line in lines)


def run(module: str, *arguments: Any) -> None:
    if status := subprocess.run([sys.executable, "-m", module, *map(str, arguments)]).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Any other option, such as --device or --minutes, goes to the training commands.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=MODELS)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="default: all")
    parser.add_argument("--encoder", default=ENCODER.name, help="a local copy of %(default)s")
    args, options = parser.parse_known_args()
    recipe = Recipe(args.data, args.name, args.work, args.encoder, options)
    for step in args.steps:
        getattr(recipe, step)()


if __name__ == "__main__":
    main()
