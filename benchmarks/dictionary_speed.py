"""What a large user's dictionary costs, in processor time on one thread.

    python benchmarks/dictionary_speed.py corpus.txt --model he

Its entries are one in ten of the text's own distinct words, and made-up names for the rest.
"""

import argparse
import random
import tempfile
from pathlib import Path
from time import process_time

import hf_mrl
from hf_mrl.formats.textfile import read_text
from hf_mrl.text.normalizer import Normalizer

ENTRIES = 100_000
CHARACTERS = 600_000


def write_dictionary(lines: list[str], path: Path, normalizer: Normalizer) -> None:
    plain = normalizer.normalize  # Two spellings of one word would be two answers for it.
    words = list(dict.fromkeys(plain(word) for line in lines for word in line.split() if word.isalpha()))
    letters, choices = "".join(words), random.Random(0).choices
    forms = set(words[::-10])
    while len(forms) < ENTRIES:
        forms.add("".join(choices(letters, k=7)))
    path.write_text("form,lemma,upos\n" + "".join(f"{form},,PROPN\n" for form in forms), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--model", required=True)
    args = parser.parse_args()
    lines = read_text(args.path)[:CHARACTERS].splitlines()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words.csv")
        warm = hf_mrl.load(args.model, threads=1)
        write_dictionary(lines, path, warm.splitter.normalizer)
        warm(lines[0])
        for name, dictionary in (("no dictionary", None), (f"{ENTRIES:,} entries", path)):
            start = process_time()
            analyze = hf_mrl.load(args.model, threads=1, dictionary=dictionary)
            loaded = process_time()
            tokens = sum(len(document.tokens) for document in analyze.stream(lines))
            speed = tokens / (process_time() - loaded)
            print(f"{name:16} loads in {loaded - start:.2f} s, {speed:,.0f} tokens/s")


if __name__ == "__main__":
    main()
