"""What the speed is weighed against: CoNLL 2018 F1 from raw text."""

from pathlib import Path
from typing import Any

import hf_mrl
from hf_mrl.formats.textfile import read_text
from hf_mrl.scoring import conll18_scores

# UPOS on the UD 2.5 test sets from raw text, as each system's authors publish it: Trankit's and Stanza's
# in docs/source/performance.rst of nlp-uoregon/trankit, UDPipe's in its manual of the UD 2.5 models.
PUBLISHED_UPOS = {
    "he": {"udpipe": 80.5, "stanza": 90.46, "trankit": 94.32},
    "ar": {"udpipe": 90.36, "stanza": 94.89, "trankit": 96.80},
    "tr": {"udpipe": 91.6, "stanza": 94.21, "trankit": 96.20},
}


def score(model: str, treebank: Path, *, weights: str) -> dict[str, Any]:
    """`treebank` has its raw text beside it, as a UD release does. `weights` is "int8" or "fp32"."""
    analyze = hf_mrl.load(model, backend="torch") if weights == "fp32" else hf_mrl.load(model)
    scores = conll18_scores(hf_mrl.read_conllu(treebank), analyze(read_text(treebank.with_suffix(".txt"))))
    figures = {name: round(100 * scores[name].f1, 2) for name in ("Words", "UPOS")}
    return {"model": analyze.info.stamp, "file": treebank.name, "weights": weights, **figures}
