import pytest
from support.lattice_samples import save, tabbed

from hf_mrl.errors import FileError
from hf_mrl.lattices.analysers import open_analyser

ENTRIES = tabbed("""
    0 1 ılık ılık ADJ _ _ _
    0 1 yüz  yüz  NUM _ _ _
    0 1 yüz  yüz  NOUN _ Case=Nom _
    0-2 evdi _ _ _ _ _ _ _ _
    0 1 ev ev NOUN Case=Nom _
    1 2 di i  AUX  _ _
""")


def test_a_token_gets_every_entry_of_its_own_and_of_its_lower_case(tmp_path):
    lexicon = open_analyser(str(save(tmp_path, "tr.conllul", ENTRIES)))
    found = lexicon.analyse(["yüz", "Ilık", "evdi", "yok"])
    tags = [[[word.upos for word in path] for path in paths] for paths in found]
    assert tags == [[["NUM"], ["NOUN"]], [["ADJ"]], [["NOUN", "AUX"]], []]
    assert found[2][0][0].feats == "Case=Nom"


@pytest.mark.parametrize(("text", "message"), [("", "no entries"), ("ev\tNOUN\n", "bad.conllul:1")])
def test_a_file_that_is_no_lexicon_is_refused(tmp_path, text, message):
    with pytest.raises(FileError, match=message):
        open_analyser(str(save(tmp_path, "bad.conllul", text)))
