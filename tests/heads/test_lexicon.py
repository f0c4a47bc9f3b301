"""A model prefers the words that it knows, and makes up no function word."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support.parsed_hebrew import toy_parser
from support.toy_hebrew import toy_corpus
from support.treebanks import treebank

import hf_mrl
from hf_mrl.errors import FileError
from hf_mrl.heads.edits import EditSet
from hf_mrl.heads.gold import AnnotatedToken, AnnotatedWord
from hf_mrl.heads.lemmas import LemmaHead, lemma_edits
from hf_mrl.heads.lemmas.lexicon import Lexicon, labelled_lemmas, read_lemmas
from hf_mrl.languages import LANGUAGES, Language
from hf_mrl.nn.characters import CharacterVocabulary, code_points
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import Scripts

DICTIONARY = {"öder\tVERB": "öde", "bana\tPRON": "ben", "_onu\tPRON": "o"}


@pytest.fixture
def normalizer(monkeypatch):
    rules = Language(
        "fi",
        "Finnish",
        closed_classes={"PRON": {"siz"}},
        lemma_spelling=lambda lemma: lemma.replace("b", "p"),
    )
    monkeypatch.setitem(LANGUAGES, "fi", rules)
    return Normalizer("fi")


class Cuts:
    """A network that gives each length of a word's beginning the given probability."""

    def __init__(self, *odds):
        self.odds = odds

    def run(self, stage, letters, **_):
        keeps = np.array([*self.odds, *[1e-4] * len(letters)][: len(letters)])
        return [np.log(np.stack([keeps, 1 - keeps + 1e-9], axis=1))]


def lemma_of(word, upos, keeps, normalizer, listed=(), dictionary=DICTIONARY):
    """`keeps` has the probability that each letter stays."""
    characters = CharacterVocabulary.fit([(word, (), 9)], normalizer, most_strings=9, gold={word: 9})
    edits = EditSet.fit([lemma_edits("abc", "a", normalizer)], most=9, least_count=1)
    head = LemmaHead(edits, dictionary, characters)
    head.add_lemmas(listed)
    arrays = {"states": None, "inputs": np.zeros((4, 1), int), "labels": np.zeros((1, 1), int)}
    tags = [(upos, None, None, None)]
    return head.decode(Cuts(*keeps), [(word, word, "")], tags, letters=code_points(word), **arrays)[0]


@pytest.mark.parametrize(
    ("word", "upos", "keeps", "listed", "lemma"),
    [
        ("ödevi", "NOUN", (1, 1, 1, 0.3), [], "öde"),
        ("ödevi", "NOUN", (1, 1, 1, 0.3), [("Ödev", "NOUN")], "ödev"),
        ("ödevi", "VERB", (1, 1, 1, 0.3), [("ödev", "NOUN")], "öde"),
        ("ödevi", "NOUN", (1, 1, 1, 0.01), [("ödev", "NOUN")], "öde"),
        ("ödev", "PROPN", (1, 1, 1, 0.6), [("öde", "PROPN")], "ödev"),
        ("kitabi", "NOUN", (1, 1, 1, 1, 1), [], "kitap"),
        ("kitabi", "NOUN", (1, 1, 1, 1, 1), [("kitab", "NOUN")], "kitab"),
        ("kitab", "NOUN", (1, 1, 1, 1, 1), [], "kitab"),
        ("sizden", "PRON", (1, 1, 1, 0.99), [], "siz"),
        ("kimden", "PRON", (1, 1, 1, 0.99), [], "kimden"),
    ],
)
def test_a_known_and_well_spelt_lemma_wins(word, upos, keeps, listed, lemma, normalizer):
    assert lemma_of(word, upos, keeps, normalizer, listed) == lemma


@pytest.mark.parametrize(("listed", "word"), [("الكتب", "كتب"), ("كتب", "الكتب")])
def test_an_arabic_noun_has_one_lemma_with_and_without_its_article(listed, word):
    dictionary, normalizer = {f"{listed}\tNOUN": "كتاب", f"{listed}\tPROPN": "كتاب"}, Normalizer("ar")
    lemmas = [lemma_of(word, upos, [1] * 5, normalizer, dictionary=dictionary) for upos in ("NOUN", "PROPN")]
    assert lemmas == ["كتاب", word]


def test_a_made_up_function_word_is_impossible_and_an_unlisted_one_unlikely(normalizer):
    cost = Lexicon(DICTIONARY, {}, normalizer).cost
    assert cost("_onu", "u", "o", "PRON", is_split=True) == cost("_siz", "z", "o", "PRON", is_split=True) == 0
    assert cost("_oniz", "iz", "o", "PRON", is_split=True) == math.inf
    assert 0 < cost("iz", "iz", "o", "PRON", is_split=True) < math.inf


def test_a_split_gives_way_when_its_pronoun_is_not_in_the_class(tmp_path_factory, monkeypatch):
    monkeypatch.setitem(LANGUAGES, "he", replace(LANGUAGES["he"], closed_classes={"PRON": set()}))
    text, folder = "הכלב ראה חתול ספרו אתמול.", toy_parser(tmp_path_factory)
    assert "_הוא" in [word.form for word in hf_mrl.load(folder, backend="torch")(text).words]
    analyze = hf_mrl.load(folder, backend="torch")
    del analyze.predictor.processor.lemmas.dictionary["_הוא\tPRON"]
    document = analyze(text, n_best=5)
    offered = [word for token in document.tokens for other in token.alternatives for word in other.words]
    assert ("_הוא", "PRON") not in [(word.form, word.upos) for word in [*document.words, *offered]]
    assert document.tokens[3].score < 0.5
    [sentence] = document.sentences
    assert sentence.subtree(sentence.root) == sentence.words


def test_a_labelled_lemma_needs_three_sightings_and_more_than_one_slip(normalizer):
    seen = {("ev", "ev"): 3, ("az", "az"): 2, ("yola", "yol"): 2, ("yolu", "yol"): 1, ("kargom", "karg"): 9}
    seen |= {("kabi", "kab"): 5, ("kaba", "kab"): 5}
    tokens = {
        AnnotatedToken(form, (AnnotatedWord(form, lemma, "NOUN", None, None, ()),)): count
        for (form, lemma), count in seen.items()
    }
    assert sorted(labelled_lemmas(tokens, normalizer)) == [("ev", "NOUN"), ("yol", "NOUN")]


def test_training_lists_given_and_labelled_lemmas_but_no_generated_or_private_one(tmp_path_factory, tmp_path):
    def text(*words):
        sentences = treebank([" ".join(words)] * 3)
        for word in (word for sentence in sentences for word in sentence.words):
            word.lemma, word.upos = word.form, "NOUN"
        return [sentences]

    (tmp_path / "lemmas.tsv").write_text("שָׁמַר\tVERB\n\n", encoding="utf-8")
    labelled = text("מחשב", "דנה@דואר.קום", "ח0528841937", "Word")
    design = hf_mrl.CatsDesign(labelled=labelled, generated=text("מקרר"), lemmas=tmp_path / "lemmas.tsv")
    train = hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / "dev.conllu")
    hf_mrl.prepare_cats(train, design, language="he", augment=False).model.processor.save_pretrained(tmp_path)
    assert hf_mrl.CatsProcessor.from_pretrained(tmp_path).lemmas.listed == {"NOUN": "מחשב", "VERB": "שמר"}


def test_a_bad_line_of_lemmas_is_named(tmp_path):
    (tmp_path / "lemmas.tsv").write_text("ev\tNOUN\nyol NOUN\n", encoding="utf-8")
    with pytest.raises(FileError, match=r"lemmas\.tsv:2: expected a lemma, a tab and a UPOS tag"):
        read_lemmas(tmp_path / "lemmas.tsv")


@pytest.mark.parametrize(("lemma", "stem"), [("İphone", "iPhone"), ("iphone", "iPhonedan"), ("ip", "iPhone")])
def test_a_brand_keeps_its_inner_capital(lemma, stem):
    assert Scripts(["LATIN"]).mend_lemma(lemma, stem, "PROPN", "") == "iPhone"
