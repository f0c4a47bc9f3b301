import json

from support.toy_hebrew import (
    AND,
    HIDDEN_THE,
    IN,
    MISSED,
    THE,
    analysers_word,
    analyses,
    gold_sentences,
    noun,
    toy_analyser,
    word,
)

from hf_mrl.models.ptrnet.candidates import LATTICE, Query, closed_candidates
from hf_mrl.models.ptrnet.label_map import LabelMap, learn_label_map
from hf_mrl.models.ptrnet.matching import paper_matches

TOKENS = [(text, gold) for sentence in gold_sentences(100) for text, gold in sentence if text != MISSED]
MAP = learn_label_map((frozenset(analyses(text, gold)), gold) for text, gold in TOKENS)


def test_tags_features_forms_and_lemmas_become_the_treebanks():
    for gold in [
        (AND, noun("מזלג")),
        (IN, HIDDEN_THE, noun("מזלג")),
        (THE, noun("מזלג")),
        (word("!", "PUNCT"),),
    ]:
        assert MAP.translate(tuple(map(analysers_word, gold))) == gold


def test_features_never_seen_together_are_mapped_one_by_one():
    [translated] = MAP.translate((word("מזלג", "NOUN", "Number=Sing|Gender=Masc|Gender=Fem|Odd=Yes"),))
    assert translated.feats == "Gender=Fem,Masc|Number=Sing"


def test_an_unknown_tag_passes_unchanged():
    path = (word("וואו", "INTJ", "Odd=Yes"),)
    assert MAP.translate(path) == LabelMap().translate(path) == path


def test_it_holds_no_entry_of_the_analyser_and_survives_json():
    saved = json.dumps(MAP.to_dict(), ensure_ascii=False)
    assert "שולחן" not in saved
    assert LabelMap.from_dict(json.loads(saved)) == MAP


def test_an_infused_path_shows_in_neither_its_place_nor_its_features():
    verb, name = (word("גשר", "VERB", "Tense=Past"),), (word("גשר", "PROPN"),)
    gold = (word("גשר", "NOUN", "Gender=Fem,Masc|HebSource=Gold|Number=Sing"),)
    infused = Query("גשר", LATTICE, frozenset([verb, name]), gold)
    complete = Query("גשר", LATTICE, frozenset([verb, name, (analysers_word(noun("גשר")),)]))
    first, second = (closed_candidates(each, {}, toy_analyser(), MAP) for each in (infused, complete))
    assert first == second


def test_the_papers_gold_backs_off_from_form_and_lemma():
    gold = (word("a", "X", lemma="b"),)
    both, lemma, form, neither = (
        gold,
        (word("c", "X", lemma="b"),),
        (word("a", "X"),),
        (word("a", "Y", lemma="b"),),
    )
    assert paper_matches([neither, form, lemma, both], gold) == [3]
    assert paper_matches([neither, form, lemma], gold) == [2]
    assert paper_matches([neither, form], gold) == [1]
    assert paper_matches([neither], gold) == []
