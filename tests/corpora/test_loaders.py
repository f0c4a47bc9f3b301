import gzip
import os
from functools import partial

import pytest
from datasets import DatasetDict, IterableDatasetDict
from support.conllu_samples import RICH, conllu
from support.lattice_samples import (
    CALIMA,
    HEBLEX,
    LEXICON,
    NEMO_TOKENS,
    NEMO_WORDS,
    SAVED_WAYS,
    SPMRL_GOLD,
    SPMRL_TOKENS,
    TRMORPH,
    save,
)

import hf_mrl
from hf_mrl.corpora.lattice_rows import lattice_from_row
from hf_mrl.corpora.ud import UD_FEATURES, document_from_row
from hf_mrl.errors import FileError, HfMrlError


@pytest.fixture
def load(tmp_path):
    def local(corpus, *arguments, **options):
        options = {"data_dir": tmp_path / "data", "cache_dir": tmp_path / "cache", **options}
        return getattr(hf_mrl, f"load_{corpus}")(*arguments, **options)

    return local


@pytest.fixture
def put(tmp_path):
    return partial(save, tmp_path / "data")


def one_word(form):
    return conllu(f"1 {form} _ X _ _ 0 root _ _")


@pytest.mark.parametrize("name", ["he_htb", "UD_Hebrew-HTB"])
@pytest.mark.parametrize("folder", ["data", "data/UD_Hebrew-HTB"])
def test_a_treebank_is_found_in_its_release_or_its_own_folder(tmp_path, load, put, name, folder):
    put("UD_Hebrew-Other/he_other-ud-train.conllu", one_word("other"))
    for split in ("train", "dev", "test"):
        put(f"UD_Hebrew-HTB/he_htb-ud-{split}.conllu", one_word(split))
    treebank = load("ud", name, data_dir=tmp_path / folder)
    assert isinstance(treebank, DatasetDict) and treebank["train"].features == UD_FEATURES
    assert {k: v[0]["text"] for k, v in treebank.items()} == {
        "train": "train",
        "validation": "dev",
        "test": "test",
    }


def test_comments_ranges_and_empty_nodes_survive(load, put):
    rows = load("ud", "he_htb", data_dir=None, data_files=put("any.conllu", RICH))["train"]
    assert [(word["id"], word["form"]) for word in rows[0]["tokens"][0]["words"]] == [(1, "ה"), (2, "כלב")]
    assert "".join(document_from_row(row).to_conllu() for row in rows) == RICH


def test_streaming_gives_the_same_rows_from_a_compressed_file(tmp_path, load, put):
    put("he_htb-ud-test.conllu.gz", "").write_bytes(gzip.compress(RICH.encode()))
    with pytest.warns(UserWarning, match="no train or validation split.*he_htb-ud-train.conllu.*data_files="):
        streamed = load("ud", "he_htb", streaming=True)
    assert isinstance(streamed, IterableDatasetDict) and list(streamed) == ["test"]
    assert not (tmp_path / "cache").exists()
    assert list(streamed["test"]) == list(streamed["test"]) == list(load("ud", "he_htb", split="test"))


def test_an_edited_file_is_never_answered_from_the_cache(load, put):
    for form in ("old", "new"):
        os.utime(put("he_htb-ud-dev.conllu", one_word(form)), (0, 0))
        assert load("ud", "he_htb", split="dev")[0]["text"] == form


def test_an_edited_tokens_file_is_not_either(load, put):
    put("dev_hebtb-gold.lattices", SPMRL_GOLD)
    for token in ("אותו", "אתו"):
        put("dev_hebtb.tokens", SPMRL_TOKENS.replace("אותו", token))
        assert load("spmrl", split="dev")[1]["text"] == token


def test_a_training_file_may_come_in_parts_or_be_empty(load, put):
    for part in "ba":
        put(f"cs_pdt-ud-train-{part}.conllu", one_word(part))
    put("cs_pdt-ud-dev.conllu", "")
    assert list(load("ud", "cs_pdt", split="train")["text"]) == ["a", "b"]
    assert len(load("ud", "cs_pdt", split="dev")) == 0


def test_a_corpus_that_needs_a_licence_says_so(load, put):
    put("ar_nyuad-ud-dev.conllu", one_word("_"))
    with pytest.warns(UserWarning, match="needs a licence"):
        load("ud", "ar_nyuad", split="dev")
    with pytest.raises(HfMrlError, match=r"needs a licence.*data_files="):
        load("spmrl", language="arabic")


def test_a_bad_row_is_our_error_with_its_line(load, put):
    put("tr_imst-ud-dev.conllu", one_word("a") * 10 + "1\ta\n")
    with pytest.raises(FileError, match=r"dev.conllu:21: expected 10"):
        load("ud", "tr_imst", split="dev")


def test_other_encodings(load, put):
    put("he_htb-ud-dev.conllu", "").write_bytes(one_word("גן").encode("cp1255"))
    assert load("ud", "he_htb", split="dev", encoding="cp1255")[0]["text"] == "גן"
    with pytest.raises(FileError, match="encoding="):
        load("ud", "he_htb", split="dev")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["ud", "hebrew"], {}, "named like he_htb"),
        (["ud", "he_htb", 2.10], {}, "as a string"),
        (["ud", "he_htb"], {}, "no train or validation or test split"),
        (["ud", "he_htb"], {"split": "held-out"}, "unknown split"),
        (["ud", "he_htb"], {"data_dir": "absent"}, "absent: no such folder"),
        (["ud", "he_htb"], {"data_dir": None, "data_files": "absent"}, "absent: no such file"),
        (["spmrl", "silver"], {}, "choose from gold"),
        (["nemo", "other"], {}, "choose ud or spmrl"),
        (["nemo"], {"data_dir": "nemo/spmrl"}, "holds the spmrl scheme"),
        (["conllul", "a/b.conllul"], {}, "data_files="),
    ],
)
def test_a_wrong_call_says_what_is_right(load, put, arguments, options, message):
    put("unrelated", "")
    with pytest.raises(HfMrlError, match=message):
        load(*arguments, **options)


@pytest.mark.parametrize(
    ("treebank", "analyser", "text"),
    [("he_htb", "heblex", HEBLEX), ("tr_imst", "trmorph2", TRMORPH), ("ar_padt", "calima-star", CALIMA)],
)
def test_each_dialect_of_conllul(load, put, treebank, analyser, text):
    path = put(f"UL_Any/{treebank}-ud-dev.{analyser}.conllul", text)
    rows = load("conllul", treebank, split="dev")
    assert list(map(lattice_from_row, rows)) == list(hf_mrl.read_lattices(path))


def test_dead_edges_are_marked_and_counted(load, put):
    row = load("conllul", data_dir=None, data_files=put("any", HEBLEX), split="test")[1]
    assert (row["dead_edges"], [edge["on_path"] for edge in row["tokens"][0]["edges"]]) == (1, [True, False])


def test_a_lexicon(load, put):
    put("UDLex_Turkish-ApertiumMA.conllul", LEXICON)
    assert list(load("conllul", "tr_imst", lexicon=True)["train"]["text"]) == ["ev", "ev", "evli", "su"]


def test_spmrl_gold_tokens_keep_their_words(load, put):
    path, tokens = put("mine[1]-gold.lattices", SPMRL_GOLD), put("mine[1].tokens", SPMRL_TOKENS)
    (token,) = load("spmrl", data_files={"test": path}, split="test")[1]["tokens"]
    assert (token["text"], [word["upos"] for word in token["words"]]) == ("אותו", ["AT", "S_PRN"])
    assert load("spmrl", "tokens", data_files=tokens, split="test")[0] == {"tokens": ["בגן", "#"]}


@pytest.mark.parametrize("way", SAVED_WAYS.values(), ids=SAVED_WAYS)
def test_nemo_tokens_keep_their_labelled_words(load, put, way):
    put("spmrl/morph_gold_dev.bmes", way(NEMO_WORDS))
    put("spmrl/token-multi_gold_dev.bmes", way(NEMO_TOKENS))
    first, second = load("nemo", "spmrl", split="dev")
    words = [{"form": "ל", "label": "O"}, {"form": "תל", "label": "B-GPE"}]
    assert first["tokens"][0] == {"text": "לתל", "words": words}
    assert [token["text"] for token in second["tokens"]] == ["ו 7", "דן"]


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        (NEMO_TOKENS.replace("O^O", "O"), "token-multi_gold_dev.bmes:4: .*labels differ"),
        (NEMO_TOKENS.partition("\n\n")[0], "morph_gold_dev.bmes:5: .*ends before"),
        ("a\n", ":1: expected a form and a label"),
        ("a O B-PER\n", ":1: expected one label"),
    ],
)
def test_nemo_files_must_agree(load, put, tokens, message):
    put("morph_gold_dev.bmes", NEMO_WORDS)
    put("token-multi_gold_dev.bmes", tokens)
    with pytest.raises(FileError, match=message):
        load("nemo", split="dev")


@pytest.mark.parametrize("options", [{"revision": "v9"}, {"analyser": "heblex", "lexicon": True}])
def test_an_option_without_effect_is_refused(tmp_path, options):
    with pytest.raises(HfMrlError, match=r"for a download|has no analyser"):
        hf_mrl.load_conllul(data_dir=tmp_path, **options)
