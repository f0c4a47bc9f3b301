"""Have a teacher label the raw sentences that have the most to teach.

A CPU has time for only a part of the text. A student lacks words above all, so the sentences are chosen for
the common words in them that it has not met yet. The shards are for `hf-mrl train cats --labelled`.
"""

import argparse
import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

import hf_mrl
from hf_mrl.inference.analyzer import rare_collections
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.labelling import RawText, label_text, read_texts
from hf_mrl.training.settings import has_bf16

# What is left of a word's worth each time that it is met.
FADING = 0.4
# As if each sentence had this many tokens more, or headings would come first.
SPARE_TOKENS = 3
LONGEST = 60
# A sentence is taken if it is nearly as good as the next one was, which saves most of the weighing.
NEARLY = 0.98


@dataclass(kw_only=True)
class ChosenText(RawText):
    chosen: Sequence[list[str]]

    def sentences(self, splitter: Splitter) -> Iterator[list[str]]:
        return iter(self.chosen)


def best_first(sentences: Sequence[list[str]], met: Iterable[str], tokens: int) -> Iterator[list[str]]:
    """So many tokens of `sentences`. One's worth only falls, so it is weighed again only at the top."""
    counts = Counter(word for each in sentences for word in set(each) if word.isalpha())
    worth = {word: math.log(count + 0.2) for word, count in counts.items()}

    def meet(words: Iterable[str]) -> None:
        for word in filter(worth.__contains__, words):
            worth[word] *= FADING

    def cost(place: int) -> float:
        words = sentences[place]
        return -sum(worth.get(word, 0) for word in set(words)) / (len(words) + SPARE_TOKENS)

    meet(met)
    heap = sorted((cost(place), place) for place, each in enumerate(sentences) if len(each) <= LONGEST)
    while heap and tokens > 0:
        _, place = heapq.heappop(heap)
        if heap and (now := cost(place)) > heap[0][0] * NEARLY:
            heapq.heappush(heap, (now, place))
        else:
            meet(sentences[place])
            tokens -= len(sentences[place])
            yield sentences[place]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("teacher")
    add("--out", type=Path, required=True, help="the folder of the model-labelled shards")
    add("--scheme", required=True, help="the one in which the teacher answers")
    add("--text", type=Path, nargs="+", required=True, help="one paragraph a line")
    add("--whole", type=Path, required=True, help="a short text, all of which is labelled")
    add("--known", type=Path, nargs="+", required=True, help="the treebanks that the student learns from")
    add("--test", type=Path, nargs="+", required=True, help="text that nothing may teach")
    add("--tokens", type=int, required=True, help="how many to label")
    args = parser.parse_args()
    teacher = hf_mrl.load(args.teacher, scheme=args.scheme, threads=1)
    if is_halved := has_bf16(torch.device("cpu")):
        teacher.predictor.backend.model.pretrained.transformer.bfloat16()
    with rare_collections(), torch.autocast("cpu", enabled=is_halved):
        text = RawText(paths=args.text, held_out=args.test)
        whole = list(replace(text, paths=[args.whole]).sentences(teacher.splitter))
        met = (word for file in args.known for line in read_texts(file, "utf-8") for word in line.split())
        chosen = list(best_first(list(text.sentences(teacher.splitter)), met, args.tokens))
        label_text([teacher], ChosenText(**vars(text), chosen=whole + chosen), args.out)


if __name__ == "__main__":
    main()
