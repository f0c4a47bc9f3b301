"""Everyday Hebrew: model-labelled sentences that teach whole paradigms.

    python -m recipes.everyday.hebrew sentences DATA SCHEME OUT.conllu.xz
    python -m recipes.everyday.hebrew mend      DATA SCHEME IN OUT

`mend` corrects a treebank's or a teacher's labels, in a CoNLL-U file or a folder of them.
SCHEME is `iahlt` or `htb`, and only that scheme's training set is read. It needs `hspell`.
"""

import argparse
import gzip
import json
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import IO

from recipes.everyday.hebrew_frames import GROUPS, Sentence
from recipes.everyday.hebrew_inflector import Inflector, Unfit, is_held_out
from recipes.everyday.hebrew_mending import Mender
from recipes.everyday.hebrew_paradigms import Paradigms
from recipes.everyday.hebrew_rewrites import Rewriter
from recipes.everyday.hebrew_schemes import TRAIN, Scheme, conllu, feature, text_of

CASES = Path(__file__).parents[2] / "tests/support/everyday.jsonl"
TOKENS = 300_000
REWRITTEN_SHARE = 0.2
# How often a group's frames are drawn, against the others'.
GROUP_WEIGHTS = {"possessives": 2.0, "prepositions": 1.5, "imperatives": 1.3}
# Most frames have no name, and a model must not learn from them that short sentences never do.
NAMELESS_SHARE = 0.3
HELD_OUT_WORDS = 2000
# The benchmark's frames, which training does not use. Each has one slot that draws a lemma.
TRIALS = (
    "ב+ה+בוקר @x V.p.x שוב",
    "אתמול V.p.1 עם ה+שכנים",
    "למה V.p.2 ב+ה+לילה ?",
    "מחר @x V.f.x ב+ה+עיר",
    "בבקשה V.f.2 לפני ה+ארוחה",
    "@x תמיד V.r.x ב+ה+חורף",
    "אנא T.i.2 את ה+רשימה",
    "@x רצה!.p.x V.n ב+ה+קיץ",
    "ה+מנהל זכר!.p.3m את N@x",
    "ה+מנהל שאל!.p.3m על N@2",
    "N@x *כאן",
    "ה+שכנים התעניין!.p.3p ב+N@x",
)


def sentences(inflector: Inflector, tokens: int = TOKENS) -> Iterator[str]:
    random, rewriter = inflector.random, Rewriter(inflector)
    frames = [frame for group in GROUPS.values() for frame in group]
    weights = [GROUP_WEIGHTS.get(name, 1) for name, group in GROUPS.items() for _ in group]
    # A frame must not spell a test case by chance.
    seen = {
        re.sub(r"\W", "", json.loads(line)["text"]) for line in CASES.read_text(encoding="utf-8").splitlines()
    }
    while tokens > 0:
        frame = None if random.random() < REWRITTEN_SHARE else random.choices(frames, weights)[0]
        for _ in range(5):
            with suppress(Unfit):
                filled = Sentence(frame, inflector) if frame else None
                sentence = filled.tokens if filled else rewriter.sentence()
                named = any(word.entity != "O" for token in sentence for word in token.words)
                entities = bool(
                    filled and filled.entities_known and (named or random.random() < NAMELESS_SHARE)
                )
                if (text := re.sub(r"\W", "", text_of(sentence))) not in seen:
                    seen.add(text)
                    tokens -= len(sentence)
                    yield conllu(sentence, entities)
                break


def held_out(data: Path, scheme: str) -> Iterator[tuple[str, str, str, str | None]]:
    """A sentence, a token of it, and its lemma and person, for lemmas that `sentences` never draws."""
    inflector = Inflector(Paradigms(data), Scheme(data, scheme), Random(1), held_out=True)
    for number in range(HELD_OUT_WORDS):
        while True:
            with suppress(Unfit):
                sentence = Sentence(TRIALS[number % len(TRIALS)], inflector).tokens
                break
        token, lemma = next(
            (t, w.lemma)
            for t in sentence
            for w in t.words
            if is_held_out(w.lemma) and w.upos in ("NOUN", "VERB")
        )
        person = feature(token.words[-1], "Person") if "VerbForm=Part" not in token.words[-1].feats else ""
        yield text_of(sentence), token.text, lemma, person or None


def mend(mender: Mender, source: Path, target: Path) -> None:
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        for shard in sorted(source.glob("*.conllu*")):
            mend(mender, shard, target / shard.name)
        return
    with _open(source, "rt") as lines, _open(target, "wt") as out:
        out.write("".join(mender.mend(lines)))


def _open(path: Path, mode: str) -> IO[str]:
    openers: dict[str, Callable[..., IO[str]]] = {
        ".gz": partial(gzip.open, compresslevel=1),
        ".xz": partial(lzma.open, preset=1 if mode == "wt" else None),
    }
    return openers.get(path.suffix, open)(path, mode, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=["sentences", "mend"])
    parser.add_argument("data", type=Path)
    parser.add_argument("scheme", choices=TRAIN)
    parser.add_argument("paths", type=Path, nargs="+")
    args = parser.parse_args()
    if len(args.paths) != 1 + (args.command == "mend"):
        parser.error("`sentences` takes OUT, and `mend` takes IN and OUT")
    paradigms, scheme = Paradigms(args.data), Scheme(args.data, args.scheme)
    if args.command == "mend":
        mend(Mender(paradigms, scheme), *args.paths)
    else:
        with _open(args.paths[0], "wt") as out:
            out.writelines(sentences(Inflector(paradigms, scheme, Random(0))))


if __name__ == "__main__":
    main()
