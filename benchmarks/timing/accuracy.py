"""What the speed is weighed against: CoNLL 2018 F1 from raw text."""

import json
from pathlib import Path
from typing import Any

import hf_mrl
from hf_mrl.formats.textfile import read_text
from hf_mrl.scoring import conll18_scores

_RECORDS = Path(__file__).parents[1] / "results" / "models.json"
# On the test sets from raw text, as each system's authors publish them. On HTB 2.5, Trankit's and Stanza's
# are in docs/source/performance.rst of nlp-uoregon/trankit, and UDPipe's in its manual. On IAHLTwiki,
# Stanza's are on its performance page for UD 2.12, and HebPipe's in its README.
PUBLISHED = {
    "Hebrew-IAHLTwiki": {"Stanza": {"UPOS": 91.69, "LAS": 81.19}, "HebPipe": {"UPOS": 96.43, "LAS": 89.95}},
    "Hebrew-HTB": {
        "UDPipe 1": {"UPOS": 80.5, "LAS": 58.3},
        "Stanza": {"UPOS": 90.46, "LAS": 76.6},
        "Trankit large": {"UPOS": 94.32, "LAS": 86.04},
    },
}


def recorded(stamp: str, treebank: str, metric: str) -> float | None:
    """What score_models.py has recorded for these very weights on the treebank's test set."""
    name, _, digest = stamp.partition("@")
    record = json.loads(_RECORDS.read_bytes()).get(name, {})
    for result in record["results"] if record.get("content_hash", "").startswith(digest) else ():
        if result["dataset"].endswith(treebank) and (result["split"], result["input"]) == (
            "test",
            "raw text",
        ):
            return result["metrics"].get(metric, {}).get("f1")
    return None


def score(model: str, treebank: Path, *, weights: str) -> dict[str, Any]:
    """`treebank` has its raw text beside it, as a UD release does. `weights` is "int8" or "fp32"."""
    analyze = hf_mrl.load(model, backend="torch") if weights == "fp32" else hf_mrl.load(model)
    scores = conll18_scores(hf_mrl.read_conllu(treebank), analyze(read_text(treebank.with_suffix(".txt"))))
    figures = {name: round(100 * scores[name].f1, 2) for name in ("Words", "UPOS")}
    return {"model": analyze.info.stamp, "file": treebank.name, "weights": weights, **figures}
