"""Build a CATS model with lemmas, tags, features, trees and entities.

    python -m recipes.cats DATA NAME WORK

The steps are, in order:

    prepare   write the everyday sentences, the mended treebanks and the text to label (Hebrew needs Hspell)
    teacher   fine-tune a large encoder on the corpora
    label     have it label the text
    mend      correct those labels with the lexicons (Hebrew needs Hspell)
    student   train the model, as WORK/NAME/model

Each step leaves its files in WORK/NAME, and the same command goes on with a stopped run. The teacher, the
labelling and the student are sized for a GPU.
"""

import argparse
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hf_mrl import checkpoints
from hf_mrl.formats.textfile import read_lines, write_atomically
from recipes.cats_models import ENCODER, MODELS, Corpus, Source

STEPS = ("prepare", "teacher", "label", "mend", "student")
TEACHER_SHAPE = "encoder_layers=16 context_size=512 context_dilations=[1,2] character_size=128 word_size=512"
TEACHER = f"""--epochs 14 --learning-rate 3e-3 --encoder-learning-rate 5e-5 --evaluations 1
    --config {TEACHER_SHAPE} parser_size=256 entity_size=256 dropout=0.2"""
STUDENT = """--epochs 14 --learning-rate 5e-3 --weight-decay 0.1 --evaluations 4 --most-strings 64000
    --config context_size=256 parser_size=160 dropout=0.15"""
TEACHER_BATCH_TOKENS, STUDENT_BATCH_TOKENS = 1500, 6000
NOVELTY = 5


@dataclass
class Recipe:
    """`options` go to each training and labelling command, after the recipe's own."""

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
        self.parts = range(len(self.model.labelled_in))
        # The generated sentences, and what `mend` corrects, are in the scheme of the text's last part.
        self.scheme = self.model.labelled_in[-1]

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
        own = Path(__file__).with_name("everyday") / f"{self.model.module}.txt"
        lines = [line for source in self.model.texts for line in self.text_of(source)]
        random.Random(0).shuffle(lines)  # No source then loses more than another to the filter for novelty.
        for part in self.parts:  # The everyday lines are few, so every part has them.
            write_lines(self.work / f"text-{part}.txt", [*lines_of(own), *lines[part :: len(self.parts)]])

    def teacher(self) -> None:
        options = [*self.corpora(0), *TEACHER.split(), "--encoder", self.encoder]
        self.train("teacher", TEACHER_BATCH_TOKENS, *options, "--name", f"{self.name}-teacher")

    def label(self) -> None:
        def label_part(part: int) -> None:
            teacher = ["--teacher", self.work / "teacher", "--teacher-scheme", self.model.labelled_in[part]]
            text = ["--text", self.work / f"text-{part}.txt", "--novelty", NOVELTY]
            out = [
                "--label-only",
                "--labelled-dir",
                self.work / f"labels-{part}",
                "--out",
                self.work / "model",
            ]
            run("hf_mrl", "distill", *teacher, *text, *self.corpora(1), *out, *self.options)

        self.for_each_part(label_part)

    def mend(self) -> None:
        def mend_part(part: int) -> None:
            if self.model.labelled_in[part] == self.scheme:
                self.everyday("mend", self.work / f"labels-{part}", out=self.work / f"mended-{part}")

        self.for_each_part(mend_part)

    def for_each_part(self, step: Callable[[int], None]) -> None:
        with ThreadPoolExecutor(len(self.parts)) as pool:
            list(pool.map(step, self.parts))

    def student(self) -> None:
        kinds = ("mended" if scheme == self.scheme else "labels" for scheme in self.model.labelled_in)
        folders = [self.work / f"{kind}-{part}" for part, kind in enumerate(kinds)]
        labelled = [file for folder in folders for file in sorted(folder.glob("*.conllu*"))]
        lemmas = ["--lemmas", self.lemmas] if self.model.lists_lemmas else []
        options = [*self.corpora(1), *STUDENT.split(), "--labelled", *labelled, *lemmas]
        self.train("model", STUDENT_BATCH_TOKENS, *options, "--name", self.name)
        settings = checkpoints.read_json(self.work / "model", checkpoints.PROCESSOR)
        used = dict.fromkeys(self.model.sources())
        settings["about"]["sources"] = [{"name": s.name, "licence": s.licence, "use": use} for s, use in used]
        checkpoints.write_json(self.work / "model", checkpoints.PROCESSOR, settings, indent=True)

    def train(self, folder: str, batch_tokens: int, *options: Any) -> None:
        if not (self.work / folder / checkpoints.CONFIG).exists():
            generated = ["--generated", self.sentences, "--generated-scheme", self.scheme]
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
            options += [
                "--train",
                self.train_file(each),
                "--scheme",
                each.scheme,
                "--weight",
                each.weights[role],
            ]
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

    def text_of(self, source: Source) -> Iterator[str]:
        for file in self.files(source, "train"):
            if file.suffix == ".conllu":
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
        epilog="Any other option, such as --bf16 or --minutes, goes to the training and labelling commands.",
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
