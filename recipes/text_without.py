"""Print the lines of raw text that share no sentence, and no eight words in a row, with some treebanks."""

import argparse
from pathlib import Path

from hf_mrl.formats.textfile import read_lines
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.labelling import HeldOut


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+")
    parser.add_argument("--treebanks", type=Path, nargs="+", required=True)
    parser.add_argument("--language", required=True)
    args = parser.parse_args()
    splitter = Splitter(Normalizer(args.language))
    held_out = HeldOut(args.treebanks, splitter.normalizer)
    for path in args.texts:
        for _, line in read_lines(path):
            if not any(held_out.holds(held_out.words(each.tokens)) for each in splitter.split(line)):
                print(line)


if __name__ == "__main__":
    main()
