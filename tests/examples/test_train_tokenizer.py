import re
import runpy
from itertools import product
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support.fake_analyzer import fake_analyzer
from tokenizers import Tokenizer

import hf_mrl

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "train_tokenizer.py"))
LINES = [
    f"{who} {what} {where}."
    for who, what, where in product(
        ["הילדים", "השכנים", "המורים"], ["ישבו", "שיחקו", "נפגשו"], ["בחצר", "בגינה", "ברחוב", "בבית"]
    )
]


def test_splits_keep_pieces_within_words(tmp_path, capsys):
    corpus, out = tmp_path / "corpus.txt", tmp_path / "new" / "tokenizer.json"
    corpus.write_text("\n".join(LINES), encoding="utf-8")
    EXAMPLE["main"]([str(corpus), "--model", "cats-hebrew", "--out", str(out), "--vocab-size", "400"])
    report = capsys.readouterr().out
    without, with_splits = map(float, re.findall(r"splits: ([\d.]+)%", report))
    assert without > 20 and with_splits == 0
    assert "4 of 4 unseen lines come back exactly" in report
    assert len(Tokenizer.from_file(str(out)).encode("ה+ילדים").ids) == 2


analyze = fake_analyzer()
RELOADED = Tokenizer.from_str(EXAMPLE["train"]([each.to_segments() for each in analyze(LINES)], 400).to_str())


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(st.sampled_from("ב +\\\n") | st.characters(codec="utf-8"), max_size=30))
def test_any_unseen_text_comes_back(text):
    assert hf_mrl.desegment(RELOADED.decode(RELOADED.encode(analyze(text).to_segments()).ids)) == text
