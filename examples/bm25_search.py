"""Index a folder of text files with BM25, and search it in any form of the words.

pip install ".[search]"  # in the project's checkout
python examples/bm25_search.py index articles/ my-index/ --model cats-hebrew
python examples/bm25_search.py search my-index/ "בתי ספר"
"""

import argparse
import json
import sys
from pathlib import Path

import bm25s

import hf_mrl

ABOUT = "hf_mrl.json"


def build_index(folder: Path, index: Path, model: str) -> int:
    """Index the folder's *.txt files, and count them."""
    files = sorted(file for file in folder.rglob("*.txt") if file.is_file())
    analyze = hf_mrl.load(model)
    terms = [document.terms() for document in analyze.stream(map(read, files))]
    if not any(terms):
        sys.exit(f"{folder} holds no *.txt file with words in it")
    retriever = bm25s.BM25()
    retriever.index(terms, show_progress=False)
    retriever.save(str(index), show_progress=False)
    source = str(Path(model).resolve()) if Path(model).is_dir() else model
    about = {"model": source, "stamp": analyze.info.stamp, "files": list(map(str, files))}
    (index / ABOUT).write_text(json.dumps(about), encoding="utf-8")
    return len(files)


def read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        sys.exit(f"{file} is not UTF-8")


def search(index: Path, query: str, top: int) -> list[tuple[str, float]]:
    """The best files that share a term with the query, and their scores."""
    about = json.loads((index / ABOUT).read_text(encoding="utf-8"))
    document = hf_mrl.load(about["model"])(query)
    # Other weights may give other terms, which would miss without any sign.
    if document.model != about["stamp"]:
        sys.exit(f"{index} is stale: {about['stamp']} made it, and the model is now {document.model}")
    if not (terms := document.terms()):
        return []
    scores = bm25s.BM25.load(str(index), show_progress=False).get_scores(terms)
    return [(about["files"][i], float(scores[i])) for i in (-scores).argsort()[:top] if scores[i] > 0]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    indexing = commands.add_parser("index")
    indexing.add_argument("folder", type=Path, help="its *.txt files are read, recursively")
    indexing.add_argument("index", type=Path, help="the folder to save the index in")
    indexing.add_argument("--model", required=True)
    searching = commands.add_parser("search")
    searching.add_argument("index", type=Path)
    searching.add_argument("query", nargs="+")
    searching.add_argument("--top", type=int, default=10)
    args = parser.parse_args(argv)
    if args.command == "index":
        print(f"{build_index(args.folder, args.index, args.model)} files indexed")
        return
    hits = search(args.index, " ".join(args.query), args.top)
    for file, score in hits:
        print(f"{score:.2f}\t{file}")
    if not hits:
        print("nothing found", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (hf_mrl.HfMrlError, OSError) as error:
        sys.exit(str(error))
