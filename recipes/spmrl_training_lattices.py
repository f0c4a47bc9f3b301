"""Build ambiguous lattices for SPMRL's Hebrew training sentences, which were never published.

YAP's lattices and the CoNLL-UL project's HEBLEX lattices come from one analyser and differ in their labels.
So each training token gets its HEBLEX paths, put back into SPMRL's labels by the rules here. Only the
analyser's output for SPMRL's own training sentences is read, and no UD annotation.

A few training sentences come again in test, with other quotation marks or their digits reversed. They are
left out, so OUT gets the gold and tokens too: train.lattices, train-gold.lattices and train.tokens.

    python recipes/spmrl_training_lattices.py HEBLEX_TRAIN GOLD TOKENS OUT --held-out TOKENS...
"""

import argparse
import pathlib
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from zlib import crc32

from hf_mrl.formats.textfile import read_text
from hf_mrl.lattices import Edge, Lattice, LatticeToken, Morpheme, Path, read_lattices, write_lattices

PUNCTUATION = {
    ",": "yyCM",
    ".": "yyDOT",
    '"': "yyQUOT",
    "-": "yyDASH",
    ":": "yyCLN",
    ";": "yySCLN",
    "(": "yyLRB",
    ")": "yyRRB",
    "?": "yyQM",
    "!": "yyEXCL",
    "...": "yyELPS",
}
# A UD tag, a feature that it must have, and the SPMRL tag. The first match wins.
TAGS = [
    ("NOUN", "Title=Yes", "TTL"),
    ("NOUN", "Definite=Cons", "NNT"),
    ("NOUN", "", "NN"),
    ("PROPN", "", "NNP"),
    ("ADJ", "Definite=Cons", "JJT"),
    ("ADJ", "", "JJ"),
    ("NUM", "Definite=Cons", "CDT"),
    ("NUM", "", "CD"),
    ("VERB", "HebExistential", "EX"),
    ("VERB", "Tense=", "VB"),
    ("VERB", "Definite=Cons", "BNT"),
    ("VERB", "VerbForm=Part", "BN"),
    ("VERB", "", "VB"),
    ("AUX", "VerbType=Cop", "COP"),
    ("AUX", "", "MD"),
    ("ADV", "Prefix=Yes", "P"),
    ("ADV", "PronType=Int", "QW"),
    ("ADV", "Polarity=Neg", "RB"),
    ("ADV", "", "NEG"),
    ("DET", "PronType=Art", "DEF"),
    ("DET", "suf_", "DT"),
    ("DET", "", "DTT"),
    ("PART", "Case=Acc", "AT"),
    ("PART", "", "POS"),
    ("PRON", "", "PRP"),
    ("SCONJ", "Case=Tem", "TEMP"),
    ("SCONJ", "", "CC"),
    ("CCONJ", "", "CC"),
    ("ADP", "", "IN"),
]
PREFIX_TAGS = {
    ("ADP", "כ"): ["PREPOSITION", "ADVERB"],
    **{("ADP", form): ["PREPOSITION"] for form in "בלמ"},
    **{("SCONJ", form): ["REL"] for form in "שה"},
}
FEATURES = {
    "Gender=Fem": "gen=F",
    "Gender=Masc": "gen=M",
    "Number=Dual": "num=D",
    "Number=Plur": "num=P",
    "Number=Sing": "num=S",
    "Person=1": "per=1",
    "Person=2": "per=2",
    "Person=3": "per=3",
    "Person=1,2,3": "per=A",
    "Tense=Past": "tense=PAST",
    "Tense=Fut": "tense=FUTURE",
    "Tense=Part": "tense=BEINONI",
    "Mood=Imp": "tense=IMPERATIVE",
}


def features(feats: str, *, prefix: str = "") -> list[str]:
    # HEBLEX has left a few features in SPMRL's spelling, which is lower case.
    return [
        prefix + FEATURES.get(each, each)
        for each in feats.split("|")
        if each in FEATURES or each[:1].islower()
    ]


def morpheme(form: str, lemma: str | None, tag: str, feats: Iterable[str]) -> Morpheme:
    return Morpheme(form, lemma, tag, tag, "|".join(sorted(feats)))


def convert_word(word: Morpheme, *, is_last: bool) -> list[Morpheme]:
    if word.form.startswith("_") and word.upos == "PRON":
        feats = features(word.feats)
        return [morpheme(word.form[1:], "הם" if "num=P" in feats else word.form[1:], "S_PRN", feats)]
    if word.form == "_את_":
        return [morpheme("את", word.lemma, "POS", [])]
    general = (new for old, feature, new in TAGS if old == word.upos and feature in word.feats)
    tags = [PUNCTUATION.get(word.form) or next(general, word.upos or "")]
    if not is_last:
        tags = PREFIX_TAGS.get((word.upos or "", word.form), tags)
    return [morpheme(word.form.rstrip("_"), word.lemma, tag, features(word.feats)) for tag in tags]


def convert_path(token: str, path: Path) -> Iterator[Path]:
    """SPMRL keeps a possessive suffix on its noun, as features, where UD has two more words."""
    if len(path) < 3 or path[-2].form != "_של_":
        words = product(*(convert_word(word, is_last=n == len(path)) for n, word in enumerate(path, 1)))
        yield from (each for each in words if ("ADVERB", "DEF") not in pairwise(word.upos for word in each))
        return
    *prefixes, noun, _, pronoun = path
    start = 0
    for before, word in zip([Morpheme(""), *prefixes], prefixes, strict=False):
        start += 0 if word.upos == "DET" and before.form in ("ב", "כ", "ל") else len(word.form)
    feats = features(noun.feats) + features(pronoun.feats, prefix="suf_")
    whole = morpheme(
        token[start:] or token, noun.lemma, convert_word(noun, is_last=True)[0].upos or "", feats
    )
    yield from product(*(convert_word(word, is_last=False) for word in prefixes), [whole])


def with_name_features(paths: Sequence[Path]) -> list[Path]:
    """YAP gives most known names a gender and number, which HEBLEX's UD labels drop."""
    unknown = {path[-1].form for path in paths if path[-1].upos == "PROPN" and path[-1].feats}
    return [
        (*before, last._replace(feats=guess_name_features(last.form)))
        if last.upos == "PROPN" and last.form not in unknown
        else (*before, last)
        for *before, last in paths
    ]


def guess_name_features(name: str) -> str:
    """An arbitrary third get none, so that a model meets both of YAP's kinds."""
    if crc32(name.encode()) % 3 == 0:
        return ""
    return f"Gender={'Fem' if name[-1] in 'הת' else 'Masc'}|Number=Sing"


def token_of(text: str, paths: Sequence[Path]) -> LatticeToken:
    """Each path gets inner nodes of its own."""
    end = 1 + sum(len(path) - 1 for path in paths)
    inner = iter(range(1, end))
    edges = []
    for path in paths:
        nodes = [0, *(next(inner) for _ in path[1:]), end]
        edges += [Edge(*nodes[index : index + 2], word) for index, word in enumerate(path)]
    return LatticeToken(text, 0, end, sorted(edges, key=lambda edge: edge.source))


def letters(tokens: Iterable[str]) -> str:
    """The two releases differ in their quotation marks and in the order of their digits."""
    return re.sub("[^א-ת]", "", "".join(tokens))


def without_digits(text: str) -> str:
    return re.sub(r"\d", "0", text.replace("”", '"'))


def with_digits_of(text: str, word: Morpheme) -> Morpheme:
    """A word that has digits ends its token."""
    if not re.search(r"\d", word.form):
        return word
    form = text[-len(word.form) :]
    return word._replace(form=form, lemma=word.lemma and form)


def build(sentences: Sequence[Sequence[str]], heblex: Iterable[Lattice]) -> Iterator[Lattice]:
    wanted = set(map(letters, sentences))
    paths_of = {
        without_digits(token.text): with_name_features(token.paths())
        for lattice in heblex
        if letters(token.text for token in lattice.tokens) in wanted
        for token in lattice.tokens
    }
    for sentence in sentences:
        tokens = []
        for text in sentence:
            unlisted = Morpheme(text, text, "NUM" if text[0].isdigit() else "PROPN")
            found = paths_of.get(without_digits(text), [(unlisted,)])
            paths = (
                each
                for path in found
                for each in convert_path(text, tuple(with_digits_of(text, w) for w in path))
            )
            tokens.append(token_of(text, list(dict.fromkeys(paths))))
        yield Lattice(tokens, format="spmrl")


def read_blocks(path: str | pathlib.Path) -> list[list[str]]:
    """The lines of each sentence."""
    return [block.strip().splitlines() for block in read_text(path).split("\n\n") if block.strip()]


def write_blocks(blocks: Iterable[Sequence[str]], path: pathlib.Path) -> None:
    path.write_text("".join("\n".join(lines) + "\n\n" for lines in blocks), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("heblex", help="he_htb-ud-train.heblex.conllul")
    parser.add_argument("gold", help="train_hebtb-gold.lattices")
    parser.add_argument("tokens", help="train_hebtb.tokens")
    parser.add_argument("out", type=pathlib.Path, help="a folder")
    parser.add_argument("--held-out", nargs="+", required=True, help="the tokens files that will be scored")
    args = parser.parse_args()
    held_out = {letters(sentence) for path in args.held_out for sentence in read_blocks(path)}
    pairs = list(zip(read_blocks(args.tokens), read_blocks(args.gold), strict=True))
    kept = [(tokens, gold) for tokens, gold in pairs if letters(tokens) not in held_out]
    print(f"left out {len(pairs) - len(kept)} of {len(pairs)} sentences, as held out", file=sys.stderr)
    args.out.mkdir(parents=True, exist_ok=True)
    write_blocks((gold for _, gold in kept), args.out / "train-gold.lattices")
    write_blocks((tokens for tokens, _ in kept), args.out / "train.tokens")
    sentences = read_blocks(args.out / "train.tokens")
    assert held_out.isdisjoint(map(letters, sentences))
    write_lattices(build(sentences, read_lattices(args.heblex)), args.out / "train.lattices")


if __name__ == "__main__":
    main()
