"""A tiny generated Hebrew treebank, lattices for it in HEBLEX's manner, and small models trained on both."""

import random
from functools import cache
from itertools import accumulate

from hf_mrl.cli import main
from hf_mrl.lattices import Edge, Lattice, LatticeToken, Morpheme, write_lattices
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.text.normalizer import Normalizer

NOUNS = ["ספר", "כלב", "חתול", "שולחן", "ארון", "עיתון", "גשר", "דגל", "חלון", "פרח", "סוס", "ענן", "תיק"]
VERBS = ["ראה", "קנה", "צייר", "ספר", "זרק", "חיפש"]
# The analyser takes this adverb for a noun, so only an open lattice can get it right.
MISSED = "אתמול"
SMALL = {
    "open": "character_size=16 context_size=32 candidate_size=32 bag_size=16 string_size=8 dropout=0.1",
    "paper": "vector_size=16 label_size=8 encoder_size=16 dropout=0.1",
}


def word(form, upos, feats="", lemma=None):
    return Morpheme(form, lemma or form, upos, None, feats)


def noun(form, lemma=None):
    return word(form, "NOUN", "Gender=Fem,Masc|Number=Sing", lemma)


AND, IN, THE, HIDDEN_THE = (
    word("ו", "CCONJ"),
    word("ב", "ADP"),
    word("ה", "DET"),
    word("ה_", "DET", lemma="ה"),
)


def possessed(stem):
    return noun(f"{stem}_", stem), word("_של_", "ADP", lemma="של"), word("_הוא", "PRON", lemma="הוא")


def gold_sentence(generator):
    """(token, path) pairs. ספר is a verb after the subject, and a noun after the verb."""
    subject, thing, place, owned = (generator.choice(NOUNS) for _ in range(4))
    verb = generator.choice(VERBS)
    tokens = [(f"ה{subject}", (THE, noun(subject))), (verb, (word(verb, "VERB", "Tense=Past"),))]
    tokens.append((thing, (noun(thing),)))
    extras = [
        (f"ו{owned}", (AND, noun(owned))),
        (f"ב{place}", (IN, HIDDEN_THE, noun(place))),
        (MISSED, (word(MISSED, "ADV"),)),
        ("ספרו", possessed("ספר")),
        ("כלבו", possessed("כלב")),
    ]
    return [*tokens, *generator.sample(extras, 2), (".", (word(".", "PUNCT"),))]


def gold_sentences(count, seed=0):
    generator = random.Random(seed)
    return [gold_sentence(generator) for _ in range(count)]


@cache
def toy_analyser():
    return TreebankAnalyser.fit((token for each in gold_sentences(100) for token in each), Normalizer("he"))


def analysers_word(gold):
    """CONJ for CCONJ, repeated feature keys, a plain hidden article, and no lemma on punctuation."""
    return Morpheme(
        "ה" if gold == HIDDEN_THE else gold.form,
        None if gold.upos == "PUNCT" else gold.lemma,
        "CONJ" if gold.upos == "CCONJ" else gold.upos,
        None,
        gold.feats.replace("Fem,Masc", "Fem|Gender=Masc"),
    )


def analyses(text, gold):
    paths = [(noun(text),)] if text == MISSED else [gold]
    if text == "ספר":
        paths = [(noun(text),), (word(text, "VERB", "Tense=Past"),)]
    elif len(gold) > 1:
        paths.append((word(text, "PROPN"),))
    return [tuple(map(analysers_word, path)) for path in paths]


def lattice_token(text, paths, misc=None):
    """`misc` goes on the edges of the first path."""
    *starts, end = accumulate((len(path) - 1 for path in paths), initial=1)
    edges = []
    for path, start in zip(paths, starts, strict=True):
        nodes = [0, *range(start, start + len(path) - 1), end]
        mark = misc if path is paths[0] else None
        edges += [Edge(nodes[index], nodes[index + 1], each, mark) for index, each in enumerate(path)]
    return LatticeToken(text, 0, end, edges)


def lattice_of(sentence):
    return Lattice([lattice_token(text, analyses(text, gold), "goldId=1") for text, gold in sentence])


def conllu_of(sentences):
    lines = []
    for sentence in sentences:
        number = 1
        for text, path in sentence:
            if len(path) > 1:
                lines.append(f"{number}-{number + len(path) - 1}\t{text}" + "\t_" * 8)
            for each in path:
                lines.append(
                    f"{number}\t{each.form}\t{each.lemma}\t{each.upos}\t_\t{each.feats or '_'}" + "\t_" * 4
                )
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


def write_corpus(folder):
    """train and dev, each as .conllu and .conllul, and a lexicon."""
    for name, count, seed in (("train", 120, 0), ("dev", 20, 1)):
        sentences = gold_sentences(count, seed)
        (folder / f"{name}.conllu").write_text(conllu_of(sentences), encoding="utf-8")
        write_lattices(map(lattice_of, sentences), folder / f"{name}.conllul")
    rows = [f"0\t1\t{each}\t{each}\tNOUN\t_\tNumber=Sing\t_\n" for each in [*NOUNS, "מזלג"]]
    (folder / "lexicon.conllul").write_text("".join(rows), encoding="utf-8")


def train(corpus, out, *options):
    files = {"--train": "train.conllu", "--lattices": "train.conllul", "--dev": "dev.conllu"}
    paths = [str(each) for option, name in files.items() for each in (option, corpus / name)]
    paths += ["--dev-lattices", str(corpus / "dev.conllul"), "--out", str(out), "--language", "he"]
    return main(["train", "ptrnet", *paths, "--evaluations", "1", "--device", "cpu", *map(str, options)])


def toy_corpus(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "toy-hebrew"
    if not folder.exists():
        folder.mkdir()
        write_corpus(folder)
    return folder


def toy_model(tmp_path_factory, pointer):
    """The folder of a model that is trained once for the whole test run."""
    corpus = toy_corpus(tmp_path_factory)
    if (corpus / pointer).exists():
        return str(corpus / pointer)
    options = ["--pointer", pointer, "--epochs", 12, "--batch-size", 10, "--learning-rate", 0.01]
    options += ["--analyser", corpus / "lexicon.conllul"] if pointer == "open" else []
    assert train(corpus, corpus / pointer, *options, "--config", *SMALL[pointer].split()) == 0
    return str(corpus / pointer)
