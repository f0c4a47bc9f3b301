"""What a perfect chooser of paths scores, with an analyser's own labels and with a model's map of them.

python benchmarks/lattice_ceiling.py ptrnet-hebrew dev.conllul dev.conllu
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence

from transformers import AutoProcessor

import hf_mrl
from hf_mrl.lattices import Path

METRICS = {"Words": lambda word: word.form, "UPOS": lambda word: (word.form, word.upos)}


def ceiling(choices: Sequence[list[Path]], gold: Sequence[hf_mrl.Token], key: Callable) -> float:
    """Aligned multiset F1, where each token takes its best path."""
    right = size = 0
    for paths, token in zip(choices, gold, strict=True):
        wanted = Counter(map(key, token.words))
        shared, length = max(((wanted & Counter(map(key, path))).total(), -len(path)) for path in paths)
        right, size = right + shared, size - length + len(token.words)
    return 200 * right / size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "lattices", "gold"):
        parser.add_argument(name)
    args = parser.parse_args()
    label_map = AutoProcessor.from_pretrained(hf_mrl.model_path(args.model)).lattice_map
    gold = [token for document in hf_mrl.read_conllu(args.gold) for token in document.tokens]
    own = [paths for lattice in hf_mrl.read_lattices(args.lattices) for paths in lattice.paths()]
    mapped = [list(map(label_map.translate, paths)) for paths in own]
    for name, key in METRICS.items():
        print(f"{name}: {ceiling(own, gold, key):.2f} as given, {ceiling(mapped, gold, key):.2f} mapped")


if __name__ == "__main__":
    main()
