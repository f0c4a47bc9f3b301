"""A user's dictionary, with the shipped models of both architectures."""

import json
import pickle
from functools import cache

import pytest
from support.fake_analyzer import fake_analyzer
from support.parsed_hebrew import toy_parser
from support.validation import assert_offsets_hold, conllu_errors

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.errors import FileError

WORDS = """form,lemma,upos
שופרסל,שופרסל,PROPN
וולט,Wolt,PROPN
לב,לב,PROPN
בלוגר,בלוג,
תל אביב,תל אביב,PROPN
Yahoo!,Yahoo,PROPN
Getir,Getir,PROPN
Trendyol,,PROPN
Coca-Cola,Coca-Cola,PROPN
واتساب,واتساب,PROPN
"""
load = cache(hf_mrl.load)


def saved(folder, text=WORDS, encoding="utf-8"):
    (folder / "words.csv").write_bytes(text.encode(encoding))
    return folder / "words.csv"


@pytest.mark.parametrize(
    ("model", "token", "texts", "lemma"),
    [
        ("cats-hebrew", "שופרסל", ["שופרסל"], "שופרסל"),
        ("cats-hebrew", "ובשופרסל", ["ו", "ב", "שופרסל"], "שופרסל"),
        ("cats-hebrew", "בְּווֹלְט", ["בְּ", "ווֹלְט"], "Wolt"),
        ("cats-hebrew", "הבלוגרים", ["ה", "בלוגרים"], "בלוג"),
        ("cats-hebrew", "בתל אביב", ["ב", "תל אביב"], "תל אביב"),
        ("cats-hebrew", "Yahoo!", ["Yahoo!"], "Yahoo"),
        ("ptrnet-hebrew", "ומוולט", ["ו", "מ", "וולט"], "Wolt"),
        ("cats-turkish", "Getir'den", ["Getir'den"], "Getir"),
        ("cats-turkish", "trendyoldan", ["trendyoldan"], "Trendyol"),
        ("cats-turkish", "Coca-Cola'nın", ["Coca-Cola'nın"], "Coca-Cola"),
        ("cats-arabic", "وبواتساب", ["و", "ب", "واتساب"], "واتساب"),
        ("cats-arabic", "واتسابك", ["واتساب", "ك"], "واتساب"),
    ],
)
def test_a_word_is_whole_and_has_its_lemma_among_affixes(model, token, texts, lemma, tmp_path):
    document = load(model).only(dictionary=saved(tmp_path))(f"{token} 7.", n_best=3)
    [sentence] = document.sentences
    assert [word.text for word in sentence.tokens[0].words] == texts
    [word] = [word for word in document.words if word.lemma == lemma]
    assert word.upos == "PROPN" or lemma == "בלוג"
    assert [other.words for other in sentence.tokens[0].alternatives] == [sentence.tokens[0].words]
    assert_offsets_hold(document)
    assert conllu_errors(document.to_conllu(placeholder_tree=True), level=2) == ""


@pytest.mark.parametrize(
    ("model", "text"),
    [("cats-hebrew", "הכלב שתה חלב בשלב הזה."), ("cats-turkish", "Getirdi, sen de su getir.")],
)
def test_a_known_word_that_only_looks_like_an_entry_is_left_alone(model, text, tmp_path):
    assert load(model).only(dictionary=saved(tmp_path))(text).sentences == load(model)(text).sentences


def test_trees_are_of_the_dictionary_s_words_and_other_sentences_stay(tmp_path_factory, tmp_path):
    plain = hf_mrl.load(toy_parser(tmp_path_factory), backend="torch")
    analyze = plain.only(dictionary=saved(tmp_path, "form,lemma,upos\nבחלון,חלון,ADV\n"))
    texts = ["הכלב ראה חתול בחלון.", "הסוס קנה דגל ספרו.", "הכלב זרק ספר בחלון ופרח."]
    first, second, third = analyze(texts)
    assert second.sentences == plain(texts[1]).sentences
    for document in (first, third):
        assert [(word.form, word.upos) for word in document.tokens[3].words] == [("בחלון", "ADV")]
        assert document.sentences[0].subtree(document.sentences[0].root) == document.words
    assert [word.lemma for word in analyze.only(skip="trees")(texts[0]).words] == [
        w.lemma for w in first.words
    ]


def test_given_words_keep_their_forms(tmp_path):
    given = fake_analyzer()("בוולט בלוגר")  # It cuts the second word too.
    [again] = load("cats-hebrew").only(dictionary=saved(tmp_path)).reanalyze([given], keep_words=True)
    assert [word.form for word in again.words] == [word.form for word in given.words]
    assert (again.words[2].lemma, again.words[2].upos) == ("Wolt", "PROPN")


def test_the_stamp_follows_the_entries_and_a_pickle_needs_no_file(tmp_path):
    plain = load("cats-hebrew")
    analyzers = [plain, *(plain.only(dictionary=saved(tmp_path, each)) for each in (WORDS + "a,b\n", WORDS))]
    assert len({each.info.stamp for each in analyzers}) == 3
    (tmp_path / "words.csv").unlink()
    assert pickle.loads(pickle.dumps(analyzers[2]))("בתל אביב") == analyzers[2]("בתל אביב")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('Brands;;\r\n\r\n Lemma ;Form;UPOS\r\n"בע""מ";"בע""מ ";propn\r\n;;\r\n', "utf-8-sig"),
        ('form\tlemma\tupos\tnote\r\nבע"מ\tבע"מ\tPROPN\t"a\nb"\r\n', "utf-16"),
        ('sep=,\nform,lemma,upos\nבע״מ,בע"מ,PROPN\nבע"מ,בע"מ,PROPN', "utf-8"),
    ],
)
def test_it_is_read_as_spreadsheets_save_it(text, encoding, tmp_path):
    [word] = fake_analyzer().only(dictionary=saved(tmp_path, text, encoding))('בע"מ').words
    assert (word.lemma, word.upos) == ('בע"מ', "PROPN")


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("a,b\n", "utf-8", "1: .*form and lemma"),
        ("form,lemma\na,b\n\na,c\n", "utf-8", "4: line 2 gives a another lemma"),
        ("form,lemma,upos\na,b,NAME\n", "utf-8", "2: 'NAME' is no UPOS tag"),
        ("form,lemma\n,b\n", "utf-8", "2: this row has no form"),
        ("form,lemma\na,b,c\n", "utf-8", "2: more cells"),
        ('form,lemma\n"a,b\nc,d\n', "utf-8", "2: .*must close"),
        ("form,lemma\nלב,לב\n", "cp1255", '2: not valid UTF-8; save the dictionary as "CSV UTF-8"'),
    ],
)
def test_a_bad_file_is_named_with_its_line(text, encoding, message, tmp_path):
    with pytest.raises(FileError, match=rf"words\.csv:{message}"):
        fake_analyzer().only(dictionary=saved(tmp_path, text, encoding))


def test_the_command_takes_a_dictionary_and_splits_lines(tmp_path):
    (tmp_path / "chat.txt").write_text("הזמנתי בוולט\nתודה\n", encoding="utf-8")
    words, out = str(saved(tmp_path)), tmp_path / "out.jsonl"
    command = ["analyze", str(tmp_path / "chat.txt"), "--model", "cats-hebrew", "--dictionary", words]
    assert main([*command, "--split-lines", "--output", "jsonl", "--output-file", str(out)]) == 0
    document = hf_mrl.Document.from_dict(json.loads(out.read_text(encoding="utf-8")))
    assert [len(each.tokens) for each in document.sentences] == [2, 1]
    assert "wolt" in document.terms()
    assert main([*command, "--output-file", words]) == 1
