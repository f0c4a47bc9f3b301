from support.conllu_samples import conllu
from support.toy_cats import memorising_cats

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
    words = memorising_cats(tmp_path, TREEBANK)("وهذا قلم هذا بحبر").words
    assert [word.form for word in words] == ["و", "هٰذا", "قلم", "هذا", "ب", "حبر"]
    assert [word.lemma for word in words] == ["وَ", "هٰذَا", "قَلَم", "هٰذَا", "ب", "حبر"]
