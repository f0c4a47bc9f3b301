from support.conllu_samples import conllu

import hf_mrl
from hf_mrl.cli import main

TREEBANK = conllu("""
    1-2 وهذا  _      _     _ _ _ _ _ _
    1   و     وَ     CCONJ _ _ _ _ _ _
    2   هٰذا  هٰذَا  DET   _ _ _ _ _ _
    3   قلم   قَلَم  NOUN  _ _ _ _ _ _
    4   هذا   هٰذَا  DET   _ _ _ _ _ _
    5-6 بِحبر _      _     _ _ _ _ _ _
    5   بِ    ب      ADP   _ _ _ _ _ _
    6   حبر   حبر    NOUN  _ _ _ _ _ _
""")


def test_a_model_writes_the_marks_that_its_treebank_adds(tmp_path):
    (tmp_path / "train.conllu").write_text(TREEBANK * 30, encoding="utf-8")
    options = ["--epochs", "12", "--batch-size", "3", "--evaluations", "1", "--no-augment"]
    train = ["train", "cats", "--train", str(tmp_path / "train.conllu"), "--out", str(tmp_path / "model")]
    assert main([*train, *options]) == 0
    words = hf_mrl.load(tmp_path / "model", backend="torch")("وهذا قلم هذا بحبر").words
    assert [word.form for word in words] == ["و", "هٰذا", "قلم", "هذا", "ب", "حبر"]
    assert [word.lemma for word in words] == ["وَ", "هٰذَا", "قَلَم", "هٰذَا", "ب", "حبر"]
