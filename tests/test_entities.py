import pytest
from support.fake_analyzer import fake_analyzer

import hf_mrl
from hf_mrl.scoring import entity_score

WORDS = ["1-2\tלתל", "1\tל", "2\tתל", "3\tאביב", "4\tיפו"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("O B-GPE E-GPE S-GPE", [("תל אביב", "GPE"), ("יפו", "GPE")]),
        ("O B-GPE I-GPE B-GPE", [("תל אביב", "GPE"), ("יפו", "GPE")]),
        ("O I-GPE I-GPE I-ORG", [("תל אביב", "GPE"), ("יפו", "ORG")]),
        ("O B-PER E-LOC O", [("תל", "PER"), ("אביב", "LOC")]),
        ("O B-GPE M-GPE O", [("תל אביב", "GPE")]),
        ("O O^B-GPE E-GPE^O E-GPE", [("תל אביב", "GPE"), ("יפו", "GPE")]),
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

    gold = [(text.replace(" ", ""), f"S-{category}") for text, category in expected]
    score = entity_score([gold], [[(word.form, word.labels["NER"]) for word in document.words]])
    assert score.f1 == bool(expected)


@pytest.mark.parametrize(
    ("brackets", "expected"),
    [
        ("_ (ORG(GPE GPE) ORG)", [("תל אביב יפו", "ORG")]),
        ("_ (ORG(GPE GPE)ORG) (PERSON)", [("תל אביב", "ORG"), ("יפו", "PER")]),
        ("(GPE _ GPE) _", [("תל אביב", "GPE")]),
        ("_ (GPE _ PER)", [("תל", "GPE"), ("יפו", "PER")]),
        ("_ (GPE (GPE GPE)", [("תל", "GPE"), ("אביב יפו", "GPE")]),
        ("_ (e1-place-1 e1) (PER)", [("יפו", "PER")]),
    ],
)
def test_brackets_give_their_outermost_mentions(brackets, expected, tmp_path):
    misc = ["_", *(each if each == "_" else f"Entity={each}" for each in brackets.split())]
    rows = [f"{word}\t_\tADP" + "\t_" * 5 + f"\t{each}\n" for word, each in zip(WORDS, misc, strict=True)]
    (tmp_path / "a.conllu").write_text("".join(rows) + "\n", encoding="utf-8")
    [document] = hf_mrl.read_conllu(tmp_path / "a.conllu", labels=["NER"])
    assert [(each.text, each.category) for each in document.entities()] == expected


def saved_copies(document, path):
    hf_mrl.write_conllu(document, path)
    read = [*hf_mrl.read_conllu(path), *hf_mrl.read_conllu(path, labels=["NER"])]
    return [document, hf_mrl.Document.from_dict(document.to_dict()), *read]


@pytest.mark.parametrize("text", ["ישבנו בגינה. אחר כך הלכנו.", ""])
def test_finding_no_name_differs_from_having_no_such_labels(text, tmp_path):
    for document in saved_copies(fake_analyzer(fields=("form", "NER"))(text), tmp_path / "a.conllu"):
        assert document.entities() == []
        with pytest.raises(hf_mrl.HfMrlError, match="no Other labels"):
            document.entities("Other")
    for document in saved_copies(fake_analyzer()(text), tmp_path / "a.conllu"):
        with pytest.raises(hf_mrl.HfMrlError, match=r"the model fake@\w+ gave this document no NER labels"):
            document.entities()


def test_a_model_s_mentions_survive_saving(tmp_path):
    document = fake_analyzer(fields=("form", "NER"))("ראינו את דנה")
    document.words[-1].labels = {"NER": "S-PER"}
    for copy in saved_copies(document, tmp_path / "a.conllu"):
        assert [each.text for each in copy.entities()] == ["דנה"]


def test_a_sparsely_labelled_file_may_hold_a_document_without_names(tmp_path):
    row = "# newdoc\n1\tדנה" + "\t_" * 7 + "\t{}\n\n"
    (path := tmp_path / "a.conllu").write_text(row.format("_") + row.format("NER=S-PER"), encoding="utf-8")
    assert [len(each.entities()) for each in hf_mrl.read_conllu(path, labels=["NER"])] == [0, 1]
    with pytest.raises(hf_mrl.HfMrlError, match="this document has no NER labels"):
        hf_mrl.read_conllu(path)[1].entities()
