"""Whether the everyday scheme of an Arabic model is Arabic as users need it.

    python benchmarks/arabic_everyday.py DATA MODEL [--test] [--errors N]

MODEL has PADT's scheme first, and `everyday`. PADT and AQMAR are read in their dev sets, or with --test in
their test sets. The lemmas are those of arabic_lemmas.txt, which is news that a language model wrote and
labelled.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from everyday import bare

import hf_mrl

PADT = {False: "ar_padt-dev-partial-notrees.conllu", True: "ar_padt-ud-test.conllu"}
# Whether something is right, and what to show if it is not.
Check = tuple[bool, str]


def report(name: str, checks: Sequence[Check], errors: int = 0) -> None:
    print(f"{name}: {sum(is_right for is_right, _ in checks) / len(checks):.2%} of {len(checks):,}")
    for error in [shown for is_right, shown in checks if not is_right][:errors]:
        print(f"    {error}")


def with_tokens_of(analyze: hf_mrl.Analyzer, texts: list[list[str]]) -> list[hf_mrl.Token]:
    return analyze.tokens(texts).tokens


def labels(token: hf_mrl.Token, column: str) -> list[str | None]:
    return [getattr(word, column) for word in token.words]


def treebank(padt: hf_mrl.Analyzer, everyday: hf_mrl.Analyzer, gold: list[hf_mrl.Sentence]) -> None:
    """Both schemes on the tokens that PADT analysed, less those that it or the model calls names."""
    texts = [[token.text for token in sentence.tokens] for sentence in gold]
    tokens = (token for sentence in gold for token in sentence.tokens)
    rows = [
        row
        for row in zip(tokens, with_tokens_of(padt, texts), with_tokens_of(everyday, texts), strict=True)
        if not any(word.upos in ("X", "PROPN") or word.xpos == "U---------" for word in row[0].words)
    ]
    kept = [row for row in rows if "PROPN" not in labels(row[2], "upos")]
    print(f"{len(kept):,} analysed tokens, besides {len(rows) - len(kept):,} that are taken for names")
    for column in ("form", "upos", "feats", "lemma"):
        right = (sum(labels(row[0], column) == labels(row[n], column) for row in kept) for n in (1, 2))
        first, second = (count / len(kept) for count in right)
        print(f"    {column:6} right for {first:.2%} in PADT's scheme, and {second:.2%} in the everyday one")


def names(analyze: hf_mrl.Analyzer, path: Path) -> list[tuple[str, list[hf_mrl.Token]]]:
    """Each mention's category and tokens."""
    blocks = path.read_text(encoding="utf-8").split("\n\n")
    sentences = [rows for block in blocks if (rows := [line.split() for line in block.splitlines() if line])]
    tokens = with_tokens_of(analyze, [[row[0] for row in rows] for rows in sentences])
    mentions: list[tuple[str, list[hf_mrl.Token]]] = []
    for token, (*_, label) in zip(tokens, (row for rows in sentences for row in rows), strict=True):
        if label.startswith("B-"):
            mentions.append((label[2:], []))
        if label != "O":
            mentions[-1][1].append(token)
    return mentions


def lemmas(analyze: hf_mrl.Analyzer) -> Iterator[tuple[Check, Check]]:
    """For each word that the sample gives a lemma, whether it is not X, and whether it has that lemma."""
    lines = Path(__file__).with_name("arabic_lemmas.txt").read_text(encoding="utf-8").splitlines()
    sentences = [[each.partition("/") for each in line.split()] for line in lines]
    tokens = with_tokens_of(analyze, [[text for text, _, _ in each] for each in sentences])
    for token, (_, _, lemma) in zip(tokens, (row for each in sentences for row in each), strict=True):
        if lemma:
            found = list(map(bare, labels(token, "lemma")))
            yield ("X" not in labels(token, "upos"), token.text), (lemma in found, f"{token.text} {found}")


def articles(analyze: hf_mrl.Analyzer, gold: list[hf_mrl.Sentence]) -> list[Check]:
    """Each distinct noun that the treebank has with an article, alone, with and without it."""
    words = (word for sentence in gold for word in sentence.words)
    nouns = sorted(
        {bare(word.form) for word in words if word.upos == "NOUN" and "=Def" in (word.feats or "")}
    )
    nouns = [noun for noun in nouns if noun.startswith("ال")]
    definite, indefinite = (
        [each.terms() for each in analyze(texts)] for texts in (nouns, [n[2:] for n in nouns])
    )
    return [
        (one == other, f"{noun} {one} {other}")
        for noun, one, other in zip(nouns, definite, indefinite, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the treebanks and corpora")
    parser.add_argument("model", help="cats-arabic, or a folder")
    parser.add_argument("--test", action="store_true", help="read the test sets")
    parser.add_argument("--errors", type=int, default=0, metavar="N", help="print the first N errors of each")
    args = parser.parse_args()
    padt, everyday = (
        hf_mrl.load(args.model, scheme=each, skip=["trees", "entities"]) for each in (None, "everyday")
    )
    documents = hf_mrl.read_conllu(args.data / "ud-later/UD_Arabic-PADT" / PADT[args.test])
    gold = [sentence for document in documents for sentence in document.sentences]
    treebank(padt, everyday, gold)
    mentions = names(everyday, args.data / f"entities/arabic-aqmar/{'test' if args.test else 'dev'}.bio")
    for categories in (("PER",), ("LOC",), ("ORG",), ("PER", "LOC", "ORG"), ("PER", "LOC", "ORG", "MIS")):
        checks = [
            (any("PROPN" in labels(each, "upos") for each in tokens), " ".join(each.text for each in tokens))
            for category, tokens in mentions
            if category in categories
        ]
        report(
            f"AQMAR's {', '.join(categories)} mentions with a PROPN",
            checks,
            args.errors * (len(categories) == 1),
        )
    tagged, lemmatised = zip(*lemmas(everyday), strict=True)
    report("nouns, verbs and adjectives that are not X", tagged, args.errors)
    report("their lemmas that are right, vowels aside", lemmatised, args.errors)
    report("nouns with the same terms with and without the article", articles(everyday, gold), args.errors)


if __name__ == "__main__":
    main()
