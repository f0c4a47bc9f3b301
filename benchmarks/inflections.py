"""How often a model finds the lemma and the person of a word whose lemma no training step inflected.

    python benchmarks/inflections.py DATA MODEL [--style STYLE] [--scheme SCHEME] [--errors N]

The words come from `held_out` in the language's module of recipes/everyday, each in a sentence. A token is
right when one of its words has the lemma (vowel marks and case aside), and one has the person, as its own or
its possessor's. A treebank or a teacher's text may hold the lemma, but no generator used it.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from everyday import bare, describe

import hf_mrl

# The recipes' name for the conventions of each language's recommended model, and of the other shipped ones.
STYLES = {"he": "iahlt", "ar": "everyday", "tr": "boun", "cats-hebrew": "htb", "cats-turkish": "imst"}
MODULES = {"he": "hebrew", "ar": "arabic", "tr": "turkish"}


def persons_of(token: hf_mrl.Token) -> set[str]:
    values = (word.features.get(key, "") for word in token.words for key in ("Person", "Person[psor]"))
    return {value for value in values if value}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the treebanks and lexicons")
    parser.add_argument("model", help="a shipped name or a folder")
    parser.add_argument(
        "--style", choices=STYLES.values(), help="whose lemmas to expect (default: by the name)"
    )
    parser.add_argument("--scheme", help="the one to answer in, if not the model's first")
    parser.add_argument("--errors", type=int, default=0, metavar="N", help="print the first N errors")
    args = parser.parse_args()
    analyze = hf_mrl.load(args.model, scheme=args.scheme, skip=["trees", "entities"])
    language = analyze.info.language or ""
    if language not in MODULES:
        parser.error(f"there is no generator for the language of {args.model}")
    sys.path.insert(0, str(Path(__file__).parents[1]))
    style = args.style or STYLES.get(Path(args.model).name, STYLES[language])
    words = list(import_module(f"recipes.everyday.{MODULES[language]}").held_out(args.data, style))
    lemmas, persons, errors = [], [], []
    for (text, written, lemma, person), document in zip(
        words, analyze([row[0] for row in words]), strict=True
    ):
        token = next((token for token in document.tokens if token.text == written), None)
        lemmas.append(token is not None and bare(lemma) in {bare(word.lemma) for word in token.words})
        if person:
            persons.append(token is not None and str(person) in persons_of(token))
        if not lemmas[-1] or (person and not persons[-1]):
            errors.append(
                f"{text}\n    {written}: want {lemma} {person or ''}, got {token and describe(token)}"
            )
    for error in errors[: args.errors]:
        print(error)
    for name, results in (("lemma", lemmas), ("person", persons)):
        print(f"{args.model}: {name} right for {sum(results) / len(results):.1%} of {len(results):,} words")


if __name__ == "__main__":
    main()
