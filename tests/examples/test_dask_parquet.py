import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import Dataset

import hf_mrl

EXAMPLE = Path(__file__).parents[2] / "examples" / "dask_parquet.py"
TEXTS = ["הילדים שיחקו בחצר.", "", "כשהגענו הביתה כבר החשיך. מחר נצא מוקדם.", "ספריהם נשארו בכיתה"]


def test_two_workers_on_loopback_annotate_every_shard(tmp_path):
    (tmp_path / "in").mkdir()
    for shard in range(3):
        rows = pa.table({"row": range(shard, 4), "text": TEXTS[shard:]})
        pq.write_table(rows, tmp_path / "in" / f"{shard}.parquet")
    command = [sys.executable, EXAMPLE, "in", "out", "--model", "cats-hebrew", "--workers", "2"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.stdout == "9 rows in 3 shards\n", result.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "0.parquet",
        "1.parquet",
        "2.parquet",
    ]
    expected = [[word.form for word in document.words] for document in hf_mrl.load("cats-hebrew")(TEXTS)]
    for shard in range(3):
        columns = pq.read_table(tmp_path / "out" / f"{shard}.parquet").to_pydict()
        assert (columns["row"], columns["words"]) == (list(range(shard, 4)), expected[shard:])


def test_the_same_function_maps_a_dataset_in_two_processes(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE.parent)
    annotate, analyze = import_module(EXAMPLE.stem).annotate, hf_mrl.load("cats-hebrew")
    dataset = Dataset.from_dict({"text": TEXTS * 3})
    expected = annotate(dataset["text"], analyze)
    mapped = dataset.map(
        annotate, batched=True, num_proc=2, input_columns="text", fn_kwargs={"analyze": analyze}
    )
    assert mapped.remove_columns("text").to_dict() == expected
    assert expected["words"][0][:2] == ["ה", "ילדים"]
