import json

import pytest
from support.conllu_samples import conllu
from support.lattice_samples import (
    DATA,
    HEBLEX,
    NEMO_WORDS,
    SPMRL_GOLD,
    SPMRL_TOKENS,
    needs_data,
    save,
    tabbed,
)

from hf_mrl.cli import main

GOLD = conllu("""
    # sent_id = s1
    1-3 בגן _  _     _ _ _ _    _ _
    1   ב   ב  ADP   _ _ 3 case _ _
    2   ה   ה  DET   _ _ 3 det  _ _
    3   גן  גן NOUN  _ _ 0 root _ NER=S-LOC
    4   #   #  PUNCT _ _ 3 punct _ _

    1-2 אותו _  _   _ _ _ _    _ _
    1   את  את  ADP  _ _ 2 case _ _
    2   הוא הוא PRON _ _ 0 root _ _
""")
TREELESS = conllu("""
    1-2 בגן _  _     _ _ _ _ _ _
    1   ב   ב  ADP   _ _ _ _ _ _
    2   גן  גן VERB  _ _ _ _ _ NER=S-LOC
    3   #   #  PUNCT _ _ _ _ _ _

    1   אותו _ PRON  _ _ _ _ _ _
""")


@pytest.fixture
def evaluate(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = {"gold": GOLD, "treeless": TREELESS, "spmrl": SPMRL_GOLD, "tokens": SPMRL_TOKENS}
    for name, text in {**samples, "ambiguous": HEBLEX, "nemo": NEMO_WORDS, "empty": ""}.items():
        save(tmp_path, name, text)

    def run(*arguments, status=0):
        assert main(["evaluate", *map(str, arguments)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out)["systems"] if "--json" in arguments else out

    return run


def f1(system):
    return {name: entry["f1"] for name, entry in system["scores"].items()}


def rows(table):
    return [line.split() for line in table.splitlines()]


def test_one_system_gets_precision_recall_and_f1(evaluate):
    table = rows(evaluate("gold", "treeless", "--errors", "--entities", "NER", "--signature", "form+lemma"))
    assert ["Words", "75.00", "50.00", "60.00"] in table
    assert ["mset", "form+lemma", "75.00", "50.00", "60.00"] in table
    assert ["Entities", "100.00", "100.00", "100.00"] in table
    assert ["under-split", "prefix", "1"] in table and ["under-split", "suffix", "1"] in table
    assert "sentence s1: בגן gold: ב ה גן predicted: ב גן" in map(" ".join, table)


def test_systems_stand_side_by_side(evaluate):
    table = rows(evaluate("gold", "treeless", "gold"))
    assert table[0] == ["Metric", "treeless", "gold"]
    assert ["UPOS", "40.00", "100.00"] in table and ["LAS", "-", "100.00"] in table


def test_the_bootstrap_compares_each_system_with_the_first(evaluate):
    first, second = (
        s["scores"]["Words"] for s in evaluate("gold", "treeless", "gold", "--bootstrap", "--json")
    )
    assert first["interval"] == [0, 85.71] and "p_value" not in first
    assert (second["difference"], second["difference_interval"]) == (40, [14.29, 100])
    assert "+40.00 p=0.002" in evaluate("gold", "treeless", "gold", "--bootstrap")


@pytest.mark.parametrize("options", [[], ["--tokens", "tokens"]])
def test_gold_path_lattices_score_against_conllu(evaluate, options):
    (system,) = evaluate("spmrl", "treeless", "--json", *options)
    assert f1(system)["mset form"] == 60 and "UFeats" not in f1(system)


def test_lattices_with_other_tokens_need_their_own_tokens_file(evaluate, tmp_path):
    save(tmp_path, "other", tabbed("0 1 בגן# _ NN NN _ 1\n\n0 1 את _ AT AT _ 1\n1 2 הוא _ X X _ 1"))
    save(tmp_path, "other.tokens", "בגן#\n\nאותו\n")
    assert "other: sentence 1 has 1 tokens, but 2" in evaluate("spmrl", "other", status=1)
    (system,) = evaluate("spmrl", "other", "--tokens", "tokens", "--tokens", "other.tokens", "--json")
    assert (f1(system)["Tokens"], f1(system)["mset form"]) == (40, 44.44)


def test_nemo_files(evaluate, tmp_path):
    save(tmp_path, "ours", "ל O\nתלאביב S-GPE\n\nו7 O\nדן O\n")
    assert f1(evaluate("nemo", "ours", "--json")[0]) == {"Entities": 66.67}


@pytest.mark.parametrize(
    ("gold", "options", "expected"),
    [
        ("בגן B-LOC\n# O\n\nאותו O\n", "", 100),
        ("בגן B-LOCATION\n# O\nאותו B-PER\n", "", 66.67),
        ("בגן B-LOC\n# I-LOC\n\nאותו O\n", "", 0),
        ("בגן# B-LOC\n\nאותו O\n", "", 100),
        ("בגן B-GPE\n# O\n\nאותו B-DATE\n", "", 0),
        ("בגן B-GPE\n# O\n\nאותו B-DATE\n", "--classes PER LOC+GPE", 100),
        ("ב O\nה_ O\nגן S-LOC\n# O\n\nאת O\nהוא O\n", "", 100),
        ("ב O\nה_ B-LOC\nגן E-LOC\n# O\n\nאת O\nהוא O\n", "", 0),
        ("ב O\nה_ O\nגן S-LOC\n# O\nאת O\nהוא S-PER\n", "--tokens multi", 66.67),
    ],
)
def test_conllu_is_scored_on_the_tokens_or_words_of_a_label_file(evaluate, tmp_path, gold, options, expected):
    save(tmp_path, "labels", gold)
    save(tmp_path, "multi", "בגן O^O^S-LOC\n# O\nאותו O^S-PER\n")
    assert f1(evaluate("labels", "treeless", "--json", *options.split())[0]) == {"Entities": expected}


def test_brackets_are_scored_on_their_outermost_mentions(evaluate, tmp_path):
    nested = GOLD.replace("NER=S-LOC", "Entity=(FAC(PER)FAC)").replace("root\t_\t_", "root\t_\tEntity=(TTL)")
    save(tmp_path, "nested", nested)
    command = ["nested", "treeless", "--json", "--entities", "NER"]
    assert evaluate(*command)[0]["scores"]["Entities"].items() >= {"gold": 2, "correct": 0}.items()
    assert f1(evaluate(*command, "--classes", "PER", "ORG", "LOC+GPE+FAC")[0])["Entities"] == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gold missing", "missing: no such file"),
        ("gold empty", "empty: there is no sentence"),
        ("ambiguous gold", "ambiguous:3: the token 'בצל' has several paths"),
        ("gold nemo", "nemo: a NEMO label file can only"),
        ("gold gold --classes PER", "--classes needs --entities"),
        ("nemo gold --tokens nemo", "spell different texts"),
        ("gold gold --entities Other", "gold: no word has Other="),
        ("gold gold gold --tokens a --tokens b", "once for each of the 3 files"),
    ],
)
def test_bad_input_is_one_line(evaluate, arguments, message):
    error = evaluate(*arguments.split(), status=1)
    assert message in error and error.count("\n") == 1


@needs_data
def test_the_reference_scores_of_yap(evaluate):
    (yap,) = evaluate(
        DATA / "spmrl/dev_hebtb-gold.lattices", DATA / "spmrl/yap/dev.predicted.lattices", "--json"
    )
    assert f1(yap).items() >= {"mset form": 95.89, "mset upos": 92.76, "mset form+upos": 91.71}.items()


@needs_data
def test_the_reference_scores_of_udpipe(evaluate):
    gold = DATA / "ud-2.5/UD_Hebrew-HTB/he_htb-ud-dev.conllu"
    (udpipe,) = evaluate(gold, DATA / "system-output/he_htb-ud-dev.udpipe.conllu", "--json")
    expected = {"Tokens": 99.93, "Words": 88.24, "UPOS": 84.35, "UFeats": 82.76, "Lemmas": 84.25}
    assert f1(udpipe).items() >= {**expected, "Segmentation": 88.25}.items()


@pytest.mark.parametrize("option", ["--samples 9", "--seed 0", "--examples 2"])
def test_an_option_without_effect_is_refused(option, capsys):
    assert main(["evaluate", "gold.conllu", "system.conllu", *option.split()]) == 1
    assert f"{option.split()[0]} needs --" in capsys.readouterr().err
