"""MRR@10 of each search example, run for real, beside that of `doc.terms()` with bm25s.

    python benchmarks/search_engines.py he.json --model he
    python benchmarks/search_engines.py he.json --model he --postgres postgresql:///db --opensearch URL

The question file is that of retrieval.py. Its quotation marks are no phrase queries, and are read as text.
Each engine gets an index named hf_mrl_benchmark, which is then dropped.
"""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

from retrieval import reciprocal_ranks

import hf_mrl

EXAMPLES = Path(__file__).parents[1] / "examples" / "search_engines"
NAME = "hf_mrl_benchmark"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path, help="a question file")
    parser.add_argument("--model", required=True)
    parser.add_argument("--postgres", metavar="ADDRESS")
    parser.add_argument("--opensearch", metavar="URL")
    args = parser.parse_args()
    sys.path.insert(0, str(EXAMPLES))
    common = import_module("common")
    engines = {"SQLite FTS5": import_module("with_sqlite").Sqlite(":memory:", NAME)}
    if args.postgres:
        module = import_module("with_postgres")
        engines["PostgreSQL, BM25"] = module.Postgres(args.postgres, NAME)
        engines["PostgreSQL, ts_rank"] = module.Postgres(args.postgres, NAME, module.TS_RANK)
    if args.opensearch:
        engines["OpenSearch"] = import_module("with_opensearch").Opensearch(args.opensearch, NAME)

    data = json.loads(args.path.read_text(encoding="utf-8"))
    analyze = hf_mrl.load(args.model, skip=["trees", "entities"])
    documents = analyze(data["passages"], ids=range(len(data["passages"])))
    questions, answers = zip(*((query["text"], query["passage"]) for query in data["queries"]), strict=True)
    terms = [[each.terms() for each in some] for some in (documents, analyze(questions))]
    reference = reciprocal_ranks(*terms, list(answers)).mean()
    print(f"{analyze.info.stamp}: {len(documents):,} passages, {len(questions):,} questions")
    print(f"{'doc.terms(), bm25s':22}{reference:6.1f}")
    passages = [passage for document in documents for passage in common.passages(document)]
    queries = [common.parse_query(question, analyze, phrases=False) for question in questions]
    for name, engine in engines.items():
        engine.build(passages, {"model": args.model, "stamp": analyze.info.stamp})
        total = 0.0
        for query, answer in zip(queries, map(str, answers), strict=True):
            found = [passage.name for _, passage in engine.search(query, 10)] if query.terms else []
            total += 100 / (found.index(answer) + 1) if answer in found else 0
        engine.drop()
        print(f"{name:22}{total / len(queries):6.1f}{total / len(queries) - reference:+6.1f}", flush=True)


if __name__ == "__main__":
    main()
