"""Train a subword vocabulary whose pieces respect word boundaries, and compare it with a plain one.

    python examples/train_tokenizer.py corpus.txt --model cats-hebrew --out tokenizer.json

The corpus has a sentence or a paragraph on each line. Every tenth line is held out for the comparison.
To use the result: `ids = tokenizer.encode(analyze(text).to_segments()).ids`, and back again with
`hf_mrl.desegment(tokenizer.decode(ids))`.
"""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

import hf_mrl

HELD_OUT_EVERY = 10
# As in GPT-2, a space opens the word after it, and here so does the marker. No piece spans two matches.
CHUNK = r"[ +]?(?:\\.|[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{M}\p{N}+\\]+)|\s+(?!\S)|\s+"


def train(texts: Iterable[str], size: int) -> Tokenizer:
    """Byte-level BPE, which has no unknown piece and so gives any text back."""
    tokenizer = Tokenizer(models.BPE())
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(CHUNK), "isolated"), as_bytes]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=as_bytes.alphabet(), show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def word_starts(document: hf_mrl.Document) -> set[int]:
    """Where a word starts inside a token."""
    return {w.start for token in document.tokens for w in token.words if token.start < w.start < w.end}


def marker_places(segmented: str) -> set[int]:
    return {found.start() for found in re.finditer(r"\\.|\+", segmented) if found[0] == "+"}


def report(name: str, tokenizer: Tokenizer, texts: list[str], boundaries: list[set[int]]) -> None:
    pieces = crossing = crossed = 0
    for encoding, places in zip(tokenizer.encode_batch(texts), boundaries, strict=True):
        inside = [places.intersection(range(start + 1, end)) for start, end in encoding.offsets]
        pieces += len(inside)
        crossing += sum(map(bool, inside))
        crossed += len(set().union(*inside))
    total = sum(map(len, boundaries))
    print(
        f"{name}: {crossing / pieces:.1%} of {pieces:,} pieces cross a word boundary; "
        f"{crossed / max(total, 1):.1%} of {total:,} boundaries inside tokens are crossed"
    )


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--out", type=Path, default=Path("tokenizer.json"))
    parser.add_argument("--vocab-size", type=int, default=8000)
    args = parser.parse_args(argv)
    lines = [line for line in args.corpus.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    if len(lines) < 2:
        parser.error(f"{args.corpus} needs at least two lines: one to train on, and one to hold out")
    analyze = hf_mrl.load(args.model)
    unseen = analyze(lines[::HELD_OUT_EVERY])
    del lines[::HELD_OUT_EVERY]

    segmented_lines = [document.to_segments() for document in analyze.stream(lines)]
    args.out.parent.mkdir(parents=True, exist_ok=True)
    train(segmented_lines, args.vocab_size).save(str(args.out))
    tokenizer = Tokenizer.from_file(str(args.out))

    texts, segmented = [each.text for each in unseen], [each.to_segments() for each in unseen]
    report("without splits", train(lines, args.vocab_size), texts, list(map(word_starts, unseen)))
    report("with splits", tokenizer, segmented, list(map(marker_places, segmented)))
    decoded = tokenizer.decode_batch([encoding.ids for encoding in tokenizer.encode_batch(segmented)])
    exact = sum(hf_mrl.desegment(back) == text for back, text in zip(decoded, texts, strict=True))
    print(f"{exact:,} of {len(texts):,} unseen lines come back exactly from {args.out}")


if __name__ == "__main__":
    try:
        main()
    except (hf_mrl.HfMrlError, OSError, UnicodeDecodeError) as error:
        sys.exit(str(error))
