"""Add words, lemmas and tags to a folder of Parquet shards, on a Dask cluster.

    pip install ".[dask]"  # in the project's checkout
    python examples/dask_parquet.py shards/ analysed/ --model cats-hebrew [--scheduler tcp://HOST:8786]

Each shard is one task. Every worker needs hf_mrl, and must see both folders under the same paths.
"""

import argparse
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

import hf_mrl

COLUMNS = {"words": "form", "lemmas": "lemma", "upos": "upos", "feats": "feats"}
ROWS_AT_ONCE = 1000


def annotate(texts: list[str], analyze: hf_mrl.Analyzer) -> dict[str, list[list[str | None]]]:
    """New columns for a batch of texts. It suits `Dataset.map(batched=True, input_columns="text")` too."""
    documents = [document.words for document in analyze(texts)]
    return {
        column: [[getattr(word, field) for word in words] for words in documents]
        for column, field in COLUMNS.items()
    }


def annotate_shard(shard: Path, out: Path, analyze: hf_mrl.Analyzer, text_column: str) -> int:
    """Write the shard under its own name in `out`, whole or not at all, and count its rows."""
    draft = out / f".{shard.name}.tmp"
    with pq.ParquetFile(shard) as source:
        added = [pa.field(column, pa.list_(pa.string())) for column in COLUMNS]
        schema = pa.schema([*(field for field in source.schema_arrow if field.name not in COLUMNS), *added])
        with pq.ParquetWriter(draft, schema) as writer:
            for batch in source.iter_batches(ROWS_AT_ONCE):
                columns = dict(zip(batch.schema.names, batch.columns, strict=True))
                columns |= annotate(batch[text_column].to_pylist(), analyze)
                writer.write_table(pa.table(columns, schema=schema))
        draft.replace(out / shard.name)
        return source.metadata.num_rows


def annotate_shards(
    client: Client, shards: list[Path], out: Path, analyze: hf_mrl.Analyzer, text_column: str = "text"
) -> int:
    out.mkdir(parents=True, exist_ok=True)
    shared = client.scatter(analyze)
    tasks = client.map(annotate_shard, shards, out=out, analyze=shared, text_column=text_column)
    return sum(client.gather(tasks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shards", type=Path, help="a folder of *.parquet files")
    parser.add_argument("out", type=Path, help="another folder, for the results")
    parser.add_argument("--model", required=True)
    parser.add_argument("--text-column", default="text")
    parser.add_argument(
        "--scheduler", help="a running cluster's address (default: start one on this machine)"
    )
    parser.add_argument("--workers", type=int, default=2, help="of the cluster on this machine (default: 2)")
    args = parser.parse_args()
    shards = sorted(args.shards.resolve().glob("*.parquet"))
    if not shards or args.out.resolve() == args.shards.resolve():
        parser.error("give a folder that holds *.parquet files, and a different one for the results")
    # Dask keeps the cores busy, so each task takes one thread.
    analyze = hf_mrl.load(args.model, threads=1)
    cluster = args.scheduler or local_cluster(args.workers)
    with Client(cluster) as client:
        rows = annotate_shards(client, shards, args.out.resolve(), analyze, args.text_column)
    print(f"{rows} rows in {len(shards)} shards")


def local_cluster(workers: int) -> LocalCluster:
    """It listens on the loopback address only."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )


if __name__ == "__main__":
    main()
