import copy
import re
from random import Random

import pytest
from support.treebanks import treebank

from hf_mrl.documents import Word
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.training.augmentation import Augmenter

TREEBANKS = {
    "he": [
        "נסענו/VERB ו/CCONJ+ל/ADP+חיפה/PROPN ב/ADP+1990/NUM|./PUNCT",
        'ה/DET+ילד/NOUN קרא/VERB ב/ADP+"/PUNCT+עיתון/NOUN|"/PUNCT|./PUNCT',
    ],
    "ar": ["سافر/VERB ب/ADP+ثلاثة/NUM كتب/NOUN ل/ADP+لندن/X|./PUNCT"],
    "tr": ["Dün/NOUN İzmir'de/PROPN yirmi/NUM litre/NOUN+lik/ADP şişe/NOUN aldı/VERB|./PUNCT"],
}


def copies(language):
    sentences = treebank(TREEBANKS[language] * 3)
    augment, rng = Augmenter(sentences, Normalizer(language)), Random(0)
    return [changed for _ in range(400) for sentence in sentences if (changed := augment(sentence, rng))]


def written(sentence):
    return " ".join("+".join(f"{word.form}/{word.upos}" for word in token.words) for token in sentence.tokens)


@pytest.mark.parametrize(
    ("language", "patterns"),
    [
        (
            "he",
            [
                r"ל/ADP\+[A-Z]\w+/PROPN",
                r"ו/CCONJ\+ל/ADP -/PUNCT [A-Z]\w+/PROPN",
                r"ב/ADP -/PUNCT \d+:\d\d/NUM",
                r"ל/ADP\+\"/PUNCT\+חיפה/PROPN \"/PUNCT",
                r"[גזצ]'\w+/PROPN",
                r"https://\S+/SYM",
                r"^נסענו/VERB$",
                r"^נסענו.*NUM$",
            ],
        ),
        ("ar", [r"ب/ADP \d+/NUM", r"ل/ADP\+[A-Z]\w+/X", r'ل/ADP "/PUNCT لندن/X', r"#\w+/X"]),
        (
            "tr",
            [
                r"[A-Z]+/NOUN\+'lik/ADP",
                r"[A-Z]{2,4}'de/PROPN",
                "İZMİR'DE",
                "izmir'de",
                r"\d+\./NUM",
                r"%/SYM \d",
            ],
        ),
    ],
)
def test_shows_what_the_treebank_lacks(language, patterns):
    lines = [written(sentence) for sentence in copies(language)]
    assert [pattern for pattern in patterns if not any(re.search(pattern, line) for line in lines)] == []


@pytest.mark.parametrize("language", TREEBANKS)
def test_words_still_spell_their_tokens(language):
    for sentence in copies(language):
        assert sentence.tokens
        for token in sentence.tokens:
            assert "".join(word.form for word in token.words) == token.text
            assert all(word.form and word.lemma and word.upos for word in token.words)


def test_is_repeatable_and_leaves_the_treebank_alone():
    sentences = treebank(TREEBANKS["he"] * 3)
    before = copy.deepcopy(sentences)
    augment = Augmenter(sentences, Normalizer("he"))
    first, second = ([augment(s, Random(seed)) for seed in range(100) for s in sentences] for _ in range(2))
    assert first == second and sentences == before


def test_a_treebank_without_lemmas_gets_none():
    sentences = treebank(TREEBANKS["ar"])
    for word in sentences[0].words:
        word.lemma = None
    augment, rng = Augmenter(sentences, Normalizer("ar")), Random(0)
    changed = filter(None, (augment(sentences[0], rng) for _ in range(300)))
    assert {word.lemma for sentence in changed for word in sentence.words} == {None}


def test_another_language_in_hebrew_letters_gets_no_hebrew_changes():
    sentences = treebank(TREEBANKS["he"] * 3)
    augment, rng = Augmenter(sentences, Normalizer("yi")), Random(0)
    lines = [written(changed) for _ in range(300) if (changed := augment(sentences[0], rng))]
    assert lines and not any(re.search(r"ADP -/PUNCT|[גזצ]'", line) for line in lines)


def annotated(scheme):
    """A sentence with a tree, whose mentions hold a hidden article, a number and signs."""
    [sentence] = treebank(
        [
            "דן/PROPN קנה/VERB 5/NUM %/SYM ספר/NOUN ל/ADP+אונסקו/PROPN ב/ADP+תל/PROPN -/PUNCT אביב/PROPN "
            "ב/ADP+1990/NUM מ/ADP+חברת/NOUN יאהו/PROPN !/PUNCT"
        ]
    )
    sentence.tokens[5].words.insert(1, Word("", "ה_", "ה", "DET", ""))
    labels = "S-PER O O O O O B-ORG E-ORG O B-LOC I-LOC E-LOC O S-DATE O B-FIRM I-FIRM E-FIRM"
    if scheme == "BIO":
        labels = labels.replace("S-", "B-").replace("E-", "I-")
    for word, label in zip(sentence.words, labels.split(), strict=True):
        word.labels, word.head, word.deprel = {"NER": label}, 2, "dep"
    return sentence


def changed_copies(sentence, others=()):
    augment, rng = Augmenter([sentence, *others], Normalizer("he")), Random(0)
    return [changed for _ in range(2000) if (changed := augment(sentence, rng))]


@pytest.mark.parametrize(
    ("scheme", "mention"),
    [
        ("BIOSE", r"S-\w+ |B-(\w+) (I-\1 )*E-\1 "),
        ("BIO", r"B-(PER|DATE|ORG) (I-\1 )*|B-(LOC|FIRM) (I-\3 ){2,}"),
    ],
)
def test_mentions_stay_whole_and_well_formed(scheme, mention):
    seen = set()
    for changed in changed_copies(annotated(scheme)):
        labelled = [(word, word.labels["NER"]) for word in changed.words if word.labels]
        assert re.fullmatch(f"(?:O |{mention})*", "".join(f"{label} " for _, label in labelled))
        for word, label in labelled:
            assert label == "O" or (word.upos != "SYM" and word.form[0] not in "#@")
            assert not label.endswith("DATE") or word.form == "1990"
            seen.add((word.upos, label))
    assert {("SYM", "O"), ("PROPN", "E-PER" if scheme == "BIOSE" else "I-PER")} <= seen


def test_only_the_sentences_own_words_have_heads_which_are_still_their_own():
    sentence, verb_places = annotated("BIO"), set()
    for number, word in enumerate(sentence.words):
        word.deprel = f"dep:{number}"
    own = {(word.form, word.deprel) for word in sentence.words}
    for changed in changed_copies(sentence):
        words = changed.words
        assert len(set(map(id, words))) == len(words)
        for word in words:
            if word.head:
                assert (word.form, word.deprel) in own and words[word.head - 1].form == "קנה"
            else:
                assert word.deprel is None
            verb_places.add(word.head)
    assert {None, 1, 2, 3} <= verb_places


def test_what_a_sentence_does_not_annotate_stays_masked():
    [sentence] = treebank(["קנה/VERB שלושה/NUM ספרים/NOUN ל/ADP+דן/PROPN ./PUNCT"])
    for word in sentence.words:
        word.feats = None
    copies = changed_copies(sentence, [annotated("BIO")] * 3)
    assert {(word.feats, word.labels) for changed in copies for word in changed.words} == {(None, None)}
