import pytest
from support.toy_hebrew import toy_model

import hf_mrl
from hf_mrl.lattices import Edge, Lattice, LatticeToken, Morpheme


def test_disambiguation_bounds_n_best_and_keeps_no_large_token(tmp_path_factory):
    analyze = hf_mrl.load(toy_model(tmp_path_factory, "open"))
    edges = [Edge(0, 1, Morpheme("ספר", f"ספר{number}", "NOUN")) for number in range(100)]
    lattice = Lattice([LatticeToken("ספר", 0, 1, edges), LatticeToken("ספר", 0, 1, edges[:2])])
    [document] = analyze.disambiguate([lattice], n_best=20)
    assert len(document.tokens) == 2
    assert [len(query.paths) for query in analyze.predictor.processor._entries] == [2]
    with pytest.raises(hf_mrl.HfMrlError, match="the limit is 20"):
        analyze.disambiguate([lattice], n_best=21)
