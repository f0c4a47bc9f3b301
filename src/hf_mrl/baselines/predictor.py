"""The prediction function of the token taggers."""

from collections.abc import Sequence
from itertools import chain, takewhile

import numpy as np

from hf_mrl.baselines.processor import END, MultiTag, TokenTaggerProcessor
from hf_mrl.errors import HfMrlError
from hf_mrl.inputs.nesting import unnest
from hf_mrl.inputs.ragged import ranges, starts_of
from hf_mrl.inputs.windows import cut_windows, group_windows
from hf_mrl.predictions import Analysis, PredictedWord, Predictions
from hf_mrl.runtime.backend import Backend

UNKNOWN_FORM = "_"


class TokenTaggerPredictor:
    """A token's score is the calibrated probability that all its tags are right."""

    def __init__(self, processor: TokenTaggerProcessor, backend: Backend, *, decoder: str) -> None:
        self.processor, self.backend, self.decoder = processor, backend, decoder

    def predict(self, sentences: Sequence[Sequence[str]], *, n_best: int | None = None) -> Predictions:
        if n_best:
            raise HfMrlError("a token tagger gives no alternatives; a CATS or PtrNetMD model does")
        texts = list(chain.from_iterable(sentences))
        analyses, scores = [], []
        for group in group_windows(cut_windows(list(map(len, sentences))), tokens=self.backend.batch_tokens):
            starts, sizes, skipped, kept = np.array(group).T
            read = [texts[place] for place in ranges(starts, sizes).tolist()]
            labels, log_probabilities = self.backend.run("tag", **unnest(self.processor.encode(read, sizes)))
            rows = ranges(starts_of(sizes) + skipped, kept).tolist()
            analyses += [unsplit_words(read[row], self._multitag(labels[row].tolist())) for row in rows]
            scores += self.processor.calibration(log_probabilities[rows].astype(float)).round(4).tolist()
        return Predictions(analyses, scores)

    def retag(self, sentences: Sequence[Sequence[tuple[str, Sequence[str]]]]) -> Predictions:
        raise HfMrlError("a token tagger cannot tag given words; a CATS or PtrNetMD model can")

    def _multitag(self, ids: list[int]) -> MultiTag:
        if self.decoder == "multitag":
            return self.processor.multitags[ids[0]]
        return tuple(self.processor.tags[each] for each in takewhile(END.__ne__, ids))


def unsplit_words(text: str, tags: MultiTag) -> Analysis:
    """A word for each tag. Several have no known forms, and the first of them spans the whole token."""
    first = PredictedWord(text, UNKNOWN_FORM if tags[1:] else text, None, tags[0], None, 0, len(text))
    return first, *(first._replace(text="", upos=tag, start=len(text)) for tag in tags[1:])
