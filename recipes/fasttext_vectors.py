"""Train fastText vectors on raw text with gensim, and write them as a .vec file.

python recipes/fasttext_vectors.py he.vec text/he/*
"""

import argparse
import re
from pathlib import Path

from gensim.models import FastText

from hf_mrl.formats.textfile import read_lines

TOKEN = re.compile(r"\w+(?:['\"]\w+)*|\S")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("texts", nargs="+")
    args = parser.parse_args()
    lines = [TOKEN.findall(line) for path in args.texts for _, line in read_lines(path)]
    # A narrow window gives vectors that say more of a word's syntax than of its topic.
    model = FastText(lines, sg=1, vector_size=100, window=2, max_n=5, bucket=500_000, epochs=5, workers=1)
    with args.out.open("w", encoding="utf-8") as file:
        print(len(model.wv), model.vector_size, file=file)
        for word in model.wv.index_to_key:
            print(word, *(f"{value:.2f}" for value in model.wv[word]), file=file)


if __name__ == "__main__":
    main()
