"""What the three search examples share: passages, queries, highlighting and the command line."""

import argparse
import hashlib
import html
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

import hf_mrl
from hf_mrl.documents import TermSpan
from hf_mrl.formats.textfile import read_text

# What stands in for a position without a term, where an engine counts positions itself.
GAP = "_"
# PostgreSQL keeps at most 256 positions of a term, and none above 16,383.
PASSAGE_TOKENS = 250
LONGEST_KEY = 100
CONTEXT = 60
# A quotation mark inside a word, as in צה"ל, neither opens nor closes a phrase.
PHRASE = re.compile(r'(?<!\w)["“„«](.+?)["”“»](?!\w)', re.DOTALL)


class Passage(NamedTuple):
    """The spans' terms are keys, and their offsets count in `text`."""

    name: str
    text: str
    spans: list[TermSpan]


class Query(NamedTuple):
    """A passage must hold every phrase, and is ranked by all the terms, those of the phrases included."""

    terms: list[str]
    phrases: list[list[TermSpan]]
    loose: set[str]


class Engine(Protocol):
    def build(self, passages: list[Passage], about: dict[str, str]) -> None: ...
    def about(self) -> dict[str, str]: ...
    def search(self, query: Query, top: int) -> list[tuple[float, Passage]]: ...
    def drop(self) -> None: ...


def key(term: str) -> str:
    """The term in letters, digits and underscores alone, which no engine splits or takes for syntax."""
    escaped = re.sub(r"[\W_]", lambda found: f"_{ord(found[0]):x}_", term)
    return escaped if len(escaped) <= LONGEST_KEY else hashlib.sha256(escaped.encode()).hexdigest()


def with_gaps(spans: list[TermSpan]) -> str:
    """The terms with spaces between them, each at its position."""
    at = {span.position: span.term for span in spans}
    return " ".join(at.get(position, GAP) for position in range(min(at), max(at) + 1))


def stored(name: str, text: str, spans: Iterable[list]) -> Passage:
    return Passage(name, text, [TermSpan(*span) for span in spans])


def passages(document: hf_mrl.Document) -> Iterator[Passage]:
    """Each paragraph that has terms. A long one is cut between sentences, and an endless one anywhere."""
    runs: list[list[hf_mrl.Sentence]] = []
    for paragraph in document.paragraphs:
        room = 0
        for sentence in paragraph:
            for start in range(0, len(sentence.tokens), PASSAGE_TOKENS):
                tokens = sentence.tokens[start : start + PASSAGE_TOKENS]
                if len(tokens) > room:
                    runs.append([])
                    room = PASSAGE_TOKENS
                runs[-1].append(replace(sentence, tokens=tokens))
                room -= len(tokens)
    for run in runs:
        start, end = run[0].tokens[0].start, run[-1].tokens[-1].end
        found = replace(document, sentences=run).term_spans()
        if spans := [TermSpan(key(term), i - start, j - start, position) for term, i, j, position in found]:
            # PostgreSQL's text cannot hold a NUL.
            yield Passage(str(document.id), document.text[start:end].replace("\0", " "), spans)


def parse_query(text: str, analyze: hf_mrl.Analyzer, *, phrases: bool = True) -> Query:
    """The query is analysed whole, so that each word has its context. Only quotation marks mean anything."""
    spans = [span._replace(term=key(span.term)) for span in analyze(text).term_spans()]
    quoted = [range(*found.span(1)) for found in PHRASE.finditer(text) if phrases]
    inside = [[span for span in spans if span.start in quotation] for quotation in quoted]
    loose = {span.term for span in spans if not any(span.start in quotation for quotation in quoted)}
    return Query([span.term for span in spans], list(filter(None, inside)), loose)


def matches(passage: Passage, query: Query) -> list[tuple[int, int]]:
    """The offsets of the loose terms, and of each phrase as a whole. They rise, and none overlaps another."""
    at = {span.position: span for span in passage.spans}
    found = [(span.start, span.end) for span in passage.spans if span.term in query.loose]
    for phrase in query.phrases:
        for first in passage.spans:
            run = [at.get(first.position + span.position - phrase[0].position) for span in phrase]
            if [span and span.term for span in run] == [span.term for span in phrase]:
                found.append((first.start, run[-1].end))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if merged and start < merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def highlight(passage: Passage, query: Query, *, as_html: bool = False) -> str:
    """The passage's own characters around the matches, on one line."""
    text, found = passage.text, matches(passage, query)
    escape, opening, closing = (html.escape, "<mark>", "</mark>") if as_html else (str, "[", "]")
    pieces, end = [], 0
    for start, stop in [*found, (len(text), len(text))]:
        between = text[end:start]
        if len(between) > 2 * CONTEXT:
            after = between[:CONTEXT].rsplit(" ", 1)[0] if end else ""
            before = between[-CONTEXT:].split(" ", 1)[-1] if start < stop else ""
            between = f"{after} … {before}"
        pieces += [escape(between), opening + escape(text[start:stop]) + closing if start < stop else ""]
        end = stop
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", "".join(pieces)).strip()


def index_folder(engine: Engine, folder: Path, model: str) -> int:
    """Index the folder's *.txt files in place of what was there, and count their passages."""
    files = sorted(file for file in folder.rglob("*.txt") if file.is_file())
    analyze = hf_mrl.load(model, skip=["trees", "entities"])
    documents = analyze.stream(map(read_text, files), ids=map(str, files))
    found = [passage for document in documents for passage in passages(document)]
    if not found:
        sys.exit(f"{folder} holds no *.txt file with words in it")
    source = str(Path(model).resolve()) if Path(hf_mrl.model_path(model)) == Path(model).resolve() else model
    engine.build(found, {"model": source, "stamp": analyze.info.stamp})
    return len(found)


def search(engine: Engine, text: str, top: int, *, as_html: bool = False) -> list[tuple[float, str, str]]:
    """The best passages: each one's score, its file, and its highlighted text."""
    about = engine.about()
    analyze = hf_mrl.load(about["model"], skip=["trees", "entities"])
    # Other weights may give other terms, which would miss without any sign.
    if analyze.info.stamp != about["stamp"]:
        sys.exit(f"the index is stale: {about['stamp']} made it, and the model is now {analyze.info.stamp}")
    query = parse_query(text, analyze)
    hits = engine.search(query, top) if query.terms else []
    return [(score, passage.name, highlight(passage, query, as_html=as_html)) for score, passage in hits]


def main(
    connect: Callable[[str, str], Engine], errors: type[Exception], about: str, argv: list[str] | None = None
) -> None:
    """`connect` takes the engine's address and the index's name, and raises `errors`."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    indexing, searching = commands.add_parser("index"), commands.add_parser("search")
    for command in (indexing, searching):
        command.add_argument("address")
        command.add_argument("--name", default="hf_mrl_search", help="of the index (default: hf_mrl_search)")
    indexing.add_argument("folder", type=Path, help="its *.txt files are read, recursively")
    indexing.add_argument("--model", required=True)
    searching.add_argument("query", help='words, and "phrases in quotation marks"')
    searching.add_argument("--top", type=int, default=10)
    searching.add_argument("--html", action="store_true", help="escape the text, and highlight with <mark>")
    args = parser.parse_args(argv)
    if not re.fullmatch("[a-z][a-z0-9_]{0,39}", args.name):
        parser.error("--name takes up to 40 lower-case letters, digits and underscores")
    try:
        engine = connect(args.address, args.name)
        if args.command == "index":
            print(f"{index_folder(engine, args.folder, args.model)} passages indexed")
            return
        hits = search(engine, args.query, args.top, as_html=args.html)
    except (errors, hf_mrl.HfMrlError, OSError) as error:
        sys.exit(str(error))
    for score, name, text in hits:
        print(f"{score:.2f}\t{html.escape(name) if args.html else name}\t{text}")
    if not hits:
        print("nothing found", file=sys.stderr)
