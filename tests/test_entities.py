import pytest

import hf_mrl

WORDS = ["1-2\tלתל", "1\tל", "2\tתל", "3\tאביב", "4\tיפו"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("O B-GPE E-GPE S-GPE", [("תל אביב", "GPE"), ("יפו", "GPE")]),
        ("O B-GPE I-GPE B-GPE", [("תל אביב", "GPE"), ("יפו", "GPE")]),
        ("O I-GPE I-GPE I-ORG", [("תל אביב", "GPE"), ("יפו", "ORG")]),
        ("O O O O", []),
    ],
)
def test_mentions_are_spans_of_the_text(labels, expected, tmp_path):
    misc = ["_", *(f"NER={label}" for label in labels.split())]
    rows = [word + "\t_" * 7 + f"\t{each}\n" for word, each in zip(WORDS, misc, strict=True)]
    (tmp_path / "a.conllu").write_text("".join(rows) + "\n", encoding="utf-8")
    [document] = hf_mrl.read_conllu(tmp_path / "a.conllu", labels=["NER"])
    assert [(each.text, each.category) for each in document.entities()] == expected
    assert all(document.text[each.start : each.end] == each.text for each in document.entities())
