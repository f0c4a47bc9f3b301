"""How often a Hebrew model makes up a lemma, as judged by the Hspell spelling checker.

    python benchmarks/hspell_lemmas.py TEXT MODEL [MODEL ...] [--errors N]
    python benchmarks/hspell_lemmas.py GOLD.conllu

TEXT has a paragraph on each line, and no model may have been trained on it. The words that count are the
nouns, verbs, adjectives and prepositions of the tokens that Hspell accepts. With no model, a treebank's own
lemmas are judged, which shows how many right ones Hspell rejects.
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import hf_mrl
from hf_mrl.formats.textfile import read_lines
from hf_mrl.lattices.analysers import Hspell
from hf_mrl.text.normalizer import Normalizer

TAGS = {"NOUN", "VERB", "ADJ", "ADP"}


def accepted(words: Iterable[str]) -> set[str]:
    listed = list(set(words))
    return {word for word, paths in zip(listed, Hspell().analyse(listed), strict=True) if paths}


def report(name: str, documents: Iterable[hf_mrl.Document], errors: int) -> None:
    normalize = Normalizer("he").normalize
    counts = Counter(
        (normalize(token.text), normalize(word.lemma).strip("_"), word.upos)
        for document in documents
        for token in document.tokens
        for word in token.words
        if word.upos in TAGS and word.lemma
    )
    known = accepted(word for token, lemma, _ in counts for word in (token, lemma))
    judged = Counter({key: count for key, count in counts.items() if key[0] in known})
    rejected = Counter({key: count for key, count in judged.items() if key[1] not in known})
    for (token, lemma, upos), count in rejected.most_common(errors):
        print(count, token, lemma, upos, sep="\t")
    share = rejected.total() / judged.total()
    print(f"{name}: Hspell rejects {rejected.total():,} of {judged.total():,} lemmas ({share:.2%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path, help="raw text, or a treebank if no model is named")
    parser.add_argument("models", nargs="*", metavar="MODEL", help="a shipped name or a folder")
    parser.add_argument("--errors", type=int, default=0, metavar="N", help="print the N commonest")
    args = parser.parse_args()
    if not args.models:
        report(args.path.name, hf_mrl.read_conllu(args.path), args.errors)
    for model in args.models:
        analyze = hf_mrl.load(model, skip=["trees", "entities"])
        report(model, analyze.stream(line for _, line in read_lines(args.path)), args.errors)


if __name__ == "__main__":
    main()
