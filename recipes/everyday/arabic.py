"""Everyday Arabic: training data in PADT's conventions, for the scheme of the model `ar`.

    python -m recipes.everyday.arabic mend DATA SCHEME IN OUT
    python -m recipes.everyday.arabic sentences DATA SCHEME OUT.conllu.xz
    python -m recipes.everyday.arabic lemmas DATA SCHEME OUT.tsv

SCHEME is `everyday` or `padt`. IN and OUT are CoNLL-U files, or folders of them. It needs arramooz-pysqlite.
"""

import argparse
import random
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from recipes.everyday import arabic_sentences
from recipes.everyday.arabic_frames import LISTS
from recipes.everyday.arabic_lexicon import TRAIN, Lexicon, lemma_rates, shippable_lemmas
from recipes.everyday.arabic_mending import Mender
from recipes.everyday.arabic_readings import Analyser
from recipes.everyday.arabic_repairs import Repairer
from recipes.everyday.arabic_vocabulary import Vocabulary
from recipes.everyday.arabic_words import Sentence, bare, read_blocks, write_blocks

TOKENS, HELD_OUT_WORDS = 340_000, 2000
_PADT_ID = re.compile(r"^# sent_id = .*:p\d+u\d+$", re.MULTILINE)


@cache
def _analyser(data: Path) -> Analyser:
    return Analyser(Lexicon(data))


def mend(data: Path, scheme: str, source: Path, target: Path) -> None:
    """PADT's own sentences are brought into the scheme, and a model's labels in it are repaired."""
    if scheme != "everyday":
        raise SystemExit("only the everyday scheme is mended")
    mender, repairer, pairs = Mender(_analyser(data)), Repairer(_analyser(data)), [(source, target)]

    def mended(block: str) -> str:
        return (
            mender.mend(Sentence.parse(block)).block() if _PADT_ID.search(block) else repairer.repair(block)
        )

    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        pairs = [(shard, target / shard.name) for shard in sorted(source.glob("[!.]*.conllu*"))]
    for shard, path in pairs:
        write_blocks(map(mended, read_blocks(shard)), path)


def sentences(data: Path, scheme: str) -> Iterator[str]:
    if scheme != "everyday":
        raise SystemExit("sentences are made in the everyday scheme only")
    mender, count = Mender(_analyser(data)), 0
    treebank = [mender.mend(Sentence.parse(block)) for block in read_blocks(data / TRAIN)]
    for sentence in arabic_sentences.sentences(Vocabulary(_analyser(data), LISTS), treebank):
        yield sentence.block()
        if (count := count + len(sentence.tokens)) >= TOKENS:
            return


def held_out(data: Path, scheme: str) -> Iterator[tuple[str, str, str, str | None]]:
    """A text, one of its tokens, a lemma in it that `sentences` never draws, and the person that it shows."""
    vocabulary, draw = Vocabulary(_analyser(data), LISTS, held_out=True), random.Random(2)
    return islice(arabic_sentences.held_out(vocabulary, draw), HELD_OUT_WORDS)


def lemmas(data: Path) -> Iterator[str]:
    """Of those with the same letters, the commonest comes first."""
    rates = lemma_rates()
    for lemma, upos in sorted(shippable_lemmas(data), key=lambda row: (bare(row[0]), -rates[row])):
        yield f"{lemma}\t{upos}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("verb", choices=["mend", "sentences", "lemmas"])
    parser.add_argument("data", type=Path)
    parser.add_argument("scheme", choices=["everyday", "padt"])
    parser.add_argument("paths", type=Path, nargs="+")
    given = parser.parse_args()
    if given.verb == "mend":
        mend(given.data, given.scheme, *given.paths)
    elif given.verb == "sentences":
        write_blocks(sentences(given.data, given.scheme), *given.paths)
    else:
        given.paths[0].write_text("".join(lemmas(given.data)), encoding="utf-8")


if __name__ == "__main__":
    main()
