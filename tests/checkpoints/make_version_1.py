"""Train the tiny checkpoints in version_1/, and record their analyses. It needs the code of format version 1:

PYTHONPATH=RELEASE/src:RELEASE/tests python tests/checkpoints/make_version_1.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from support.toy_hebrew import gold_sentences, write_corpus

import hf_mrl
from hf_mrl.cli import main

ENCODER = "character_size=12 string_size=4 character_dilations=[1] context_size=12 context_dilations=[1]"
MODELS = {
    "cats": f"cats --config {ENCODER} decoder_size=12 word_size=16",
    "ptrnet": f"ptrnet --config {ENCODER} second_dilations=[1] bag_size=2 candidate_size=8",
    "paper-cats": "paper-cats --system zeros --config decoder_size=16 context_size=8",
    "token-tagger": f"tagger --decoder multitag --config {ENCODER}",
}
SCHEDULE = "--epochs 12 --batch-size 10 --learning-rate 0.02 --evaluations 1 --device cpu --language he"

with TemporaryDirectory() as corpus:
    write_corpus(Path(corpus))
    text = " ".join(text for sentence in gold_sentences(2, seed=5) for text, _ in sentence)
    for name, options in MODELS.items():
        out = Path(__file__).with_name("version_1") / name
        files = ["--train", f"{corpus}/train.conllu", "--out", str(out), *SCHEDULE.split()]
        assert main(["train", *options.split(), "dropout=0.0", *files]) == 0
        (out / "README.md").unlink()
        out.with_suffix(".conllu").write_text(hf_mrl.load(out, backend="torch")(text).to_conllu(), "utf-8")
