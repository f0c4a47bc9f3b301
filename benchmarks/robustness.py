"""How much a model's output moves when text is written another way, and how well its scores are calibrated.

python benchmarks/robustness.py cats-hebrew he_htb-ud-dev.conllu
"""

import argparse
import random
import re
import unicodedata
from collections.abc import Callable, Sequence

import hf_mrl
from hf_mrl.documents import Document, Token
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.text.normalizer import Normalizer

BINS = 15
_HEBREW_POINTS = [*"\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05bb", "\u05b8\u05bc"]
_ARABIC_POINTS = [*"\u064b\u064e\u064f\u0650\u0652", "\u0651\u064e"]
_DIRECTION_MARKS = "\u200e\u200f\u061c\u202b\u202c\u2067\u2069"


def add_vowel_points(text: str, rng: random.Random) -> str:
    text = re.sub("[א-ת]", lambda letter: letter[0] + rng.choice(_HEBREW_POINTS), text)
    return re.sub("[ء-غف-ي]", lambda letter: letter[0] + rng.choice(_ARABIC_POINTS), text)


def add_direction_marks(text: str, rng: random.Random) -> str:
    """At a third of the edges of words and signs, and now and then alone between two spaces."""
    text = re.sub(r"\b|(?<=[^\w\s])", lambda _: rng.choice(_DIRECTION_MARKS) * (rng.random() < 0.33), text)
    return re.sub(" ", lambda _: " \u200f " if rng.random() < 0.02 else " ", text)


def curl_quotes(text: str, rng: random.Random) -> str:
    text = re.sub('(?<=[א-ת])"(?=[א-ת])', "״", text)
    text = re.sub(r'(?<!\S)"', "“", text)
    return text.replace('"', "”").replace("'", "’")


def decompose(text: str, rng: random.Random) -> str:
    return unicodedata.normalize("NFD", text)


def save_as_windows(text: str, rng: random.Random) -> str:
    text = re.sub(" ", lambda _: "\u00a0" if rng.random() < 0.1 else " ", text)
    return "\ufeff" + text.replace("\n", "\r\n")


REWRITINGS: dict[str, Callable[[str, random.Random], str]] = {
    "vowel points": add_vowel_points,
    "direction marks": add_direction_marks,
    "typographic quotes": curl_quotes,
    "decomposed letters": decompose,
    "BOM, CRLF, no-break spaces": save_as_windows,
}


def _words(token: Token, normalizer: Normalizer) -> tuple[tuple[str, str | None], ...]:
    return tuple((normalizer.normalize(word.form), word.upos) for word in token.words)


def _placed_analyses(document: Document, normalizer: Normalizer) -> set[tuple[object, ...]]:
    """Each token's span in the normalised text, with its words' forms, tags and features."""
    placed, start = set[tuple[object, ...]](), 0
    for token in document.tokens:
        end = start + len(normalizer.normalize(token.text)) * bool(normalizer.strip_marks(token.text))
        placed.add((start, end, _words(token, normalizer), *(word.feats for word in token.words)))
        start = end
    return placed


def changed_share(analyze: Analyzer, texts: Sequence[str], rewritten: Sequence[str]) -> float:
    """The share of the tokens of `texts` that `rewritten` does not split and tag alike."""
    normalizer = analyze.splitter.normalizer
    changed = total = 0
    for plain, other in zip(analyze(texts), analyze(rewritten), strict=True):
        changed += len(_placed_analyses(plain, normalizer) - _placed_analyses(other, normalizer))
        total += len(plain.tokens)
    return changed / total


def calibration_error(analyze: Analyzer, gold: Sequence[Document]) -> float:
    """Over equal-width bins and gold tokens. A token is right if all its words' forms and UPOS tags are."""
    normalizer = analyze.splitter.normalizer
    gaps = [0.0] * BINS
    for expected, found in zip(gold, analyze.reanalyze(gold), strict=True):
        for truth, token in zip(expected.tokens, found.tokens, strict=True):
            score = token.score or 0.0
            is_right = _words(truth, normalizer) == _words(token, normalizer)
            gaps[min(int(score * BINS), BINS - 1)] += score - is_right
    return sum(map(abs, gaps)) / sum(len(document.tokens) for document in gold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a shipped name, a folder or a Hub id")
    parser.add_argument("dev", help="a CoNLL-U file that the model was not trained on")
    args = parser.parse_args()
    analyze, gold = hf_mrl.load(args.model), hf_mrl.read_conllu(args.dev)
    texts = [document.text for document in gold]
    for name, rewrite in REWRITINGS.items():
        rng = random.Random(0)
        rewritten = [rewrite(text, rng) for text in texts]
        result = "nothing to rewrite"
        if rewritten != texts:
            result = f"{changed_share(analyze, texts, rewritten):.3%} of tokens change"
        print(f"{name:28}{result}")
    print(f"{'expected calibration error':28}{calibration_error(analyze, gold):.4f}")


if __name__ == "__main__":
    main()
