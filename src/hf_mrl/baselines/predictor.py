"""The prediction function of the token taggers."""

from collections.abc import Sequence
from itertools import chain, takewhile

from hf_mrl.baselines.processor import END, MultiTag, TokenTaggerProcessor
from hf_mrl.errors import HfMrlError
from hf_mrl.inputs.nesting import unnest
from hf_mrl.inputs.ragged import lengths_of
from hf_mrl.inputs.windows import window_batches
from hf_mrl.predictions import Analysis, PredictedWord, Predictions, doubt_foreign
from hf_mrl.runtime.backend import Backend

UNKNOWN_FORM = "_"


class TokenTaggerPredictor:
    """A token's score is the calibrated probability that all its tags are right."""

    def __init__(self, processor: TokenTaggerProcessor, backend: Backend, *, decoder: str) -> None:
        self.processor, self.backend, self.decoder = processor, backend, decoder

    def predict(self, sentences: Sequence[Sequence[str]], *, n_best: int | None = None) -> Predictions:
        if n_best:
            raise HfMrlError("a token tagger gives no alternatives; a CATS or PtrNetMD model does")
        analyses, scores = [], []
        for windows, rows in window_batches(sentences, tokens=self.backend.batch_tokens):
            read = list(chain.from_iterable(windows))
            inputs = self.processor.encode(read, lengths_of(windows))
            labels, log_probabilities = self.backend.run("tag", **unnest(inputs))
            analyses += [unsplit_words(read[row], self._multitag(labels[row].tolist())) for row in rows]
            scores += self.processor.confidences(log_probabilities[rows])
        return doubt_foreign(Predictions(analyses, scores), sentences, self.processor.scripts)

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
