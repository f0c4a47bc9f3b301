"""`hf-mrl analyze`: files or standard input in, analysed documents out, as a stream."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from hf_mrl.cli import options
from hf_mrl.documents import Part
from hf_mrl.formats.rows import Rejects, rejects_file
from hf_mrl.formats.writers import WRITERS
from hf_mrl.heads import SKIPPABLE
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.inference.inputs import INPUT_FORMATS, FileReader, check_rejects, find_inputs, refuse_output_among
from hf_mrl.languages import SHIPPED
from hf_mrl.text.token_kinds import count_scripts

_LETTERS_CHECKED = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_text_input_options(parser)
    options.add_model_options(parser)
    add("--input", choices=INPUT_FORMATS, help="default: by the file's ending, or else text")
    add("--output", choices=WRITERS, default="conllu", help="default: conllu")
    add("--id-field", metavar="NAME", help="the field that holds the id (default: id, or the line number)")
    add("--rejects", metavar="FILE", help="put each bad row there with its cause, and go on")
    add("--marker", help="what stands between the words of a token, in segments output (default: +)")
    add("--keep-words", action="store_true", help="with conllu input: keep the words, and any tree they have")
    add("--skip", action="extend", nargs="+", default=[], choices=SKIPPABLE, help="the parts not to compute")
    add("--scheme", help="the annotation to answer in, of those that the model learned (default: its first)")
    add("--dictionary", metavar="FILE", help="CSV or TSV with the columns form, lemma and, optionally, upos")
    add(
        "--split-lines", action="store_true", help="end a sentence at every line break, as in chats and lists"
    )
    options.add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    files, args.input = find_inputs(args.paths, args.input, args.output_file)
    options.check_needs(args, text_field="--input jsonl or csv", id_field="--input jsonl or csv")
    options.check_needs(args, rejects="--input jsonl or csv or lines or sentences or tokens")
    options.check_needs(args, keep_words="--input conllu")
    options.check_needs(args, placeholder_tree="--output conllu", marker="--output segments")
    options.check_needs(args, split_lines="--input text or jsonl or csv")
    refuse_output_among([args.dictionary], args.output_file)
    options.check_needs(args, n_best="--output jsonl or html")
    if args.rejects is not None:
        check_rejects(args.rejects, [*files, args.dictionary], args.output_file)
    with rejects_file(args.rejects) as rejects:
        _analyze(files, rejects, args)
    if rejects and rejects.count:
        print(f"hf-mrl: bad rows set aside in {args.rejects}: {rejects.count:,}", file=sys.stderr)


def _analyze(files: list[str], rejects: Rejects | None, args: argparse.Namespace) -> None:
    from hf_mrl.inference.loading import load

    skip = [*args.skip, *WRITERS[args.output].hides]
    analyzer = load(args.model, skip=skip, scheme=args.scheme, threads=args.threads, device=args.device)
    analyzer = analyzer.only(dictionary=args.dictionary, split_lines=args.split_lines)
    reader = FileReader(
        splitter=analyzer.splitter,
        input_format=args.input,
        encoding=args.encoding,
        text_field=args.text_field or "text",
        id_field=args.id_field,
        keep_newlines=WRITERS[args.output].keeps_newlines,
        rejects=rejects,
    )
    parts = analyzer.complete(reader.drafts(files), n_best=args.n_best, keep_words=args.keep_words)
    parts = _with_script_check(parts, analyzer)
    # Results that scroll past on the terminal show the progress themselves.
    if sys.stderr.isatty() and not (args.output_file == "-" and sys.stdout.isatty()):
        parts = _with_progress(parts, files, args)
    options.write_documents(parts, args)


def _with_script_check(parts: Iterator[Part], analyzer: Analyzer) -> Iterator[Part]:
    """Once the opening letters are in, say which model to use if most are not in this one's script."""
    letters: Counter[str] = Counter()
    for part in parts:
        letters += count_scripts(Counter(part.document.text[:_LETTERS_CHECKED]))
        yield part
        if letters.total() >= _LETTERS_CHECKED:
            break
    own = analyzer.predictor.processor.scripts.names
    if 2 * sum(letters[name] for name in own) < letters.total():
        script = max(letters.keys() - own, key=letters.__getitem__)
        advice = "a model that is trained on it (hf-mrl train cats)"
        if language := next((each for each in SHIPPED if each.script == script), None):
            doubt = f" if it is {language.name}, or else train one" if script == "LATIN" else ""
            advice = f"--model {language.code}{doubt}"
        cause = f"the input is mostly in {script.title()} script, which {analyzer.info.name} has not learned"
        print(f"hf-mrl: {cause}, so its analysis means little; use {advice}", file=sys.stderr)
    yield from parts


def _with_progress(parts: Iterable[Part], files: list[str], args: argparse.Namespace) -> Iterator[Part]:
    from tqdm import tqdm

    # Only plain UTF-8 files tell by their own size how much text is to come.
    is_text = ".txt" in INPUT_FORMATS[args.input] and args.encoding == "utf-8"
    is_plain = is_text and all(path.suffix == ".txt" and path.is_file() for path in map(Path, files))
    total = sum(Path(file).stat().st_size for file in files) if is_plain else None
    with tqdm(total=total, unit="B", unit_scale=True, leave=False) as bar:
        for part in parts:
            bar.update(len(part.document.text.encode(errors="replace")))
            yield part
