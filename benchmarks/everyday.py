"""How many of the everyday cases in its language a model passes, and what it gives for the others.

    python benchmarks/everyday.py MODEL [MODEL ...] [--scheme SCHEME] [--as-table]

The cases are model-written lines of chats, letters and queries, in tests/support/everyday.jsonl. Each has a
`text` and what we `want` of it, in any scheme:

    token                the written token that the next five keys are about
    lemma, upos, feats   one word has that lemma (marks and case aside), one of those tags, those features
    pronoun              its last word is a PRON with those features
    forms                its words have just those forms
    only_own_letters     no token with a full stop has a lemma with a character that the token lacks
    same_terms_as, has_terms_of, no_terms_of   the terms equal, include or avoid those of another text
"""

import argparse
import json
import unicodedata
from pathlib import Path
from typing import Any

import hf_mrl

CASES = Path(__file__).parents[1] / "tests/support/everyday.jsonl"
TERM_TESTS = {
    "same_terms_as": lambda own, other: own == other,
    "has_terms_of": lambda own, other: set(own) >= set(other),
    "no_terms_of": lambda own, other: set(own).isdisjoint(other),
}


def cases_of(language: str | None) -> dict[str, dict[str, Any]]:
    """The cases of a language, each under its kind and its number among those of that kind."""
    cases: dict[str, dict[str, Any]] = {}
    for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines()):
        if case["lang"] == language:
            number = 1 + sum(other["kind"] == case["kind"] for other in cases.values())
            cases[f"{case['kind']}-{number}"] = case
    return cases


def bare(lemma: str | None) -> str:
    """A lemma without its case and its vowel marks. Marks that are part of a letter, as in ş, stay."""
    letters = unicodedata.normalize("NFC", lemma or "").replace("İ", "i").replace("ٱ", "ا").lower()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def has_features(word: hf_mrl.Word, features: str) -> bool:
    return set(features.split("|")) <= set((word.feats or "").split("|"))


def describe(token: hf_mrl.Token) -> str:
    return " + ".join(f"{word.form} {word.lemma} {word.upos} {word.feats or '_'}" for word in token.words)


def token_is_right(token: hf_mrl.Token, want: dict[str, Any]) -> bool:
    words = token.words
    if "lemma" in want:
        words = [word for word in words if bare(word.lemma) == bare(want["lemma"])]
    if "upos" in want:
        words = [word for word in words if word.upos in want["upos"].split("|")]
    if "feats" in want:
        words = [word for word in words if has_features(word, want["feats"])]
    last = token.words[-1]
    if "pronoun" in want and not (last.upos == "PRON" and has_features(last, want["pronoun"])):
        return False
    forms = [word.form for word in token.words]
    return bool(words) and forms == want.get("forms", forms)


def fault(analyze: hf_mrl.Analyzer, case: dict[str, Any]) -> str | None:
    """What the model gives in place of what the case wants, or None if it passes."""
    document, want = analyze(case["text"]), case["want"]
    if "token" in want:
        token = next((token for token in document.tokens if token.text == want["token"]), None)
        if token is None:
            return f"tokens {[token.text for token in document.tokens]}"
        if not token_is_right(token, want):
            return describe(token)
    for token in document.tokens if want.get("only_own_letters") else ():
        if "." in token.text and any(set(word.lemma or "") - set(token.text) for word in token.words):
            return describe(token)
    for key in TERM_TESTS.keys() & want.keys():
        own, other = document.terms(), analyze(want[key]).terms()
        if not (other and TERM_TESTS[key](own, other)):
            return f"terms {own} and {other}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="+", metavar="MODEL", help="a shipped name or a folder")
    parser.add_argument("--scheme", help="the one to answer in, if not the model's first")
    parser.add_argument("--as-table", action="store_true", help="print FAILING for tests/test_everyday.py")
    args = parser.parse_args()
    for model in args.models:
        analyze = hf_mrl.load(model, scheme=args.scheme)
        cases = cases_of(analyze.info.language)
        faults = {name: found for name, case in cases.items() if (found := fault(analyze, case))}
        if args.as_table:
            print(f"    {json.dumps(model)}: {json.dumps(list(faults))},")
            continue
        for name, found in faults.items():
            print(f"{name}: {cases[name]['text']!r}\n    want {cases[name]['want']}\n    got  {found}")
        passed = len(cases) - len(faults)
        print(f"{model}: {passed} of {len(cases)} pass ({passed / len(cases):.1%})")


if __name__ == "__main__":
    main()
