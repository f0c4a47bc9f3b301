"""Aligned mset as a module of the `evaluate` library."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from hf_mrl.errors import needing_transformers
from hf_mrl.scoring.mset import Nested, aligned_mset, check_nesting

with needing_transformers("the metric module"):
    import datasets
    import evaluate
    from evaluate.loading import init_dynamic_modules

_SCRIPT = "from hf_mrl.evaluate_metric import AlignedMset\n"
_DESCRIPTION = """\
Aligned multiset precision, recall and F1. Each token's predicted and gold words are compared as multisets,
so a token that is split wrongly still earns credit for the words that it got right.
"""
_INPUTS = """
Args:
    predictions: sentences > tokens > signatures. A signature is a string, a number or a tuple of them.
    references: the same, with as many sentences, and as many tokens in each.
Returns:
    precision, recall and f1, micro-averaged fractions from 0 to 1.
"""
_CITATION = """\
@inproceedings{seker-tsarfaty-2020-pointer,
    title = "A Pointer Network Architecture for Joint Morphological Segmentation and Tagging",
    author = "Seker, Amit and Tsarfaty, Reut",
    booktitle = "Findings of the Association for Computational Linguistics: EMNLP 2020",
    year = "2020",
    pages = "4368--4378",
}
"""


class AlignedMset(evaluate.Metric):
    """`evaluate` silently reshapes what does not fit its features, so input is checked first."""

    def _info(self) -> evaluate.MetricInfo:
        sentence = datasets.List(datasets.List(datasets.Value("string")))
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": sentence, "references": sentence}),
            license="Apache-2.0",
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Add sentences."""
        check_nesting(predictions=predictions, references=references)
        super().add_batch(predictions=_as_strings(predictions), references=_as_strings(references), **kwargs)

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Add one sentence. As elsewhere in `evaluate`, the plural keywords work too."""
        prediction, reference = kwargs.pop("predictions", prediction), kwargs.pop("references", reference)
        self.add_batch(predictions=[prediction], references=[reference], **kwargs)

    def _compute(self, *, predictions: Nested, references: Nested) -> dict[str, float]:
        return aligned_mset(predictions=predictions, references=references).to_dict()


def _as_strings(sentences: Nested) -> list[list[list[str]]]:
    return [[list(map(json.dumps, token)) for token in sentence] for sentence in sentences]


def register() -> Path:
    """Put a script where `evaluate` looks for a bare name once the Hub has none, and give its path."""
    # This layout is private to evaluate, which is why its version has an upper bound.
    module = Path(init_dynamic_modules(), "metrics", "evaluate-metric--aligned_mset")
    script = module / sha256(_SCRIPT.encode()).hexdigest() / "aligned_mset.py"
    script.parent.mkdir(parents=True, exist_ok=True)
    for package in (module.parent, module, script.parent):
        (package / "__init__.py").touch()
    script.write_text(_SCRIPT, encoding="utf-8")
    return script
