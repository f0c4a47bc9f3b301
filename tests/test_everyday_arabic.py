"""The Arabic recipe writes words as PADT does."""

import pytest

from recipes.everyday.arabic_inflection import personal_pronoun, written
from recipes.everyday.arabic_readings import proclitic
from recipes.everyday.arabic_words import Sentence, Word, as_lemma, features, from_buckwalter


def noun(form, case="2"):
    return Word(form).label(form, "NOUN", f"N------S{case}R")


@pytest.mark.parametrize(
    ("prefix", "host", "person", "token"),
    [
        ("وب", noun("حقيبة"), "2MP", "وبحقيبتكم"),
        ("", noun("زملاء", "1"), "1MP", "زملاؤنا"),
        ("", noun("زملاء", "4"), "1MS", "زملائي"),
        ("", noun("مستوى"), "3MS", "مستواه"),
        ("ل", noun("البيت"), None, "للبيت"),
        ("ول", noun("اللوحة"), None, "وللوحة"),
        ("", Word("على").label("على", "ADP", "P---------"), "2MS", "عليك"),
        ("", Word("من").label("من", "ADP", "P---------"), "1MP", "منا"),
    ],
)
def test_words_join_into_a_token(prefix, host, person, token):
    suffixes = [personal_pronoun(person, "2")] if person else []
    assert written([*(proclitic(letter, None) for letter in prefix), host, *suffixes]) == token


def test_a_positional_tag_gives_the_features():
    assert features("VIJA-2MP--") == (
        "Aspect=Imp|Gender=Masc|Mood=Jus|Number=Plur|Person=2|VerbForm=Fin|Voice=Act"
    )
    assert features("N------D4R") == "Case=Acc|Definite=Cons|Number=Dual"


def test_a_lexicon_s_lemma_is_spelt_as_the_treebank_s():
    assert [as_lemma(from_buckwalter(each)) for each in ("{isotalam", "tamanaY")] == ["اِستَلَم", "تَمَنَى"]
    assert as_lemma("نُفايَة") == "نُفَايَة"


def test_splitting_a_token_renumbers_the_tree():
    rows = ["1\tجاء\t_\t_\t_\t_\t0\troot\t_\t_", "2\tبحب\t_\t_\t_\t_\t1\tobl\t_\tSpaceAfter=No"]
    sentence = Sentence.parse("\n".join(rows))
    host = sentence.words[1]
    host.form, sentence.tokens[1].words = "حب", [proclitic("ب", host), host]
    found = [line.split("\t") for line in sentence.block().splitlines()]
    assert [(row[0], row[1], row[6], row[9]) for row in found[1:]] == [
        ("2-3", "بحب", "_", "SpaceAfter=No"),
        ("2", "ب", "3", "_"),
        ("3", "حب", "1", "_"),
    ]
