"""Have a slow teacher label the raw sentences of which its student is least sure.

A CPU has time for only a part of the text, and a student learns little where it is right already.
The shards are for `hf-mrl train cats --from STUDENT --labelled`.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from eight_bits import load_teacher

import hf_mrl
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.labelling import RawText, label_text

# As if each sentence had this many sure tokens more, or fragments would come first.
SURE_TOKENS = 8
SENTENCES_AT_ONCE = 2000


@dataclass(kw_only=True)
class HardText(RawText):
    student: hf_mrl.Analyzer
    tokens: int

    def sentences(self, splitter: Splitter) -> Iterator[list[str]]:
        sentences = list(super().sentences(splitter))
        analysed = (
            sentence
            for start in range(0, len(sentences), SENTENCES_AT_ONCE)
            for sentence in self.student.tokens(sentences[start : start + SENTENCES_AT_ONCE]).sentences
        )
        doubts = [
            sum(1 - token.score for token in each.tokens) / (len(each.tokens) + SURE_TOKENS)
            for each in analysed
        ]
        left = self.tokens
        for _, tokens in sorted(zip(doubts, sentences, strict=True), reverse=True):
            if (left := left - len(tokens)) < 0:
                return
            yield tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder of the model-labelled shards")
    parser.add_argument("--student", required=True)
    parser.add_argument("--teacher", required=True)
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    parser.add_argument("--without", type=Path, nargs="+", required=True, help="dev and test, as CoNLL-U")
    parser.add_argument("--novelty", type=int, default=RawText.novelty, help="as `hf-mrl distill` has it")
    parser.add_argument("--tokens", type=int, required=True, help="how many to label")
    args = parser.parse_args()
    text = HardText(
        paths=args.text,
        held_out=args.without,
        novelty=args.novelty,
        student=hf_mrl.load(args.student),
        tokens=args.tokens,
    )
    sample = list(islice(RawText.sentences(text, text.student.splitter), 0, 600, 10))
    label_text([load_teacher(args.teacher, sample)], text, args.out)


if __name__ == "__main__":
    main()
