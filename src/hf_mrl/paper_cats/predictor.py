"""The prediction function of the CATS paper's systems."""

from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from hf_mrl.edits import word_spans
from hf_mrl.errors import HfMrlError
from hf_mrl.inputs.ragged import lengths_of, starts_of
from hf_mrl.inputs.vector_cache import Sentences
from hf_mrl.inputs.windows import window_batches
from hf_mrl.paper_cats.contexts import Contexts
from hf_mrl.paper_cats.processor import UPOS
from hf_mrl.predictions import Analysis, PredictedWord, Predictions, doubt_foreign

# Each word's form and the id of its class.
Words = list[tuple[str, int]]


class PaperCatsPredictor:
    """A token that is written as one word keeps its own spelling, unless `verbatim` is set."""

    verbatim = False

    def __init__(self, contexts: Contexts) -> None:
        self.contexts, self.processor, self.backend = contexts, contexts.processor, contexts.backend

    def predict(self, sentences: Sentences, *, n_best: int | None = None) -> Predictions:
        if n_best:
            raise HfMrlError("the paper's systems give no alternatives; a CATS or PtrNetMD model does")
        if self.contexts.system.decoder is None:
            return self.retag([[(token, [token]) for token in sentence] for sentence in sentences])
        analyses, scores = [], []
        for windows, rows in window_batches(sentences, tokens=self.backend.batch_tokens):
            tokens = list(chain.from_iterable(windows))
            symbols, totals, classes = self.backend.run(
                "decode", spellings=self.processor.spell(tokens), **self.contexts(windows)
            )
            ids = iter(classes.tolist())
            written = [list(zip(self.processor.read(row), ids, strict=False)) for row in symbols.tolist()]
            analyses += [self._words(tokens[row], self._tidy(tokens[row], written[row])) for row in rows]
            scores.append(totals[rows])
        predictions = Predictions(analyses, self.processor.confidences(np.concatenate(scores)))
        return doubt_foreign(predictions, sentences, self.processor.scripts)

    def retag(self, sentences: Sequence[Sequence[tuple[str, Sequence[str]]]]) -> Predictions:
        if self.contexts.system.decoder is not None:
            raise HfMrlError("of the paper's systems, only the classifier can tag given words")
        forms = [[form for _, words in sentence for form in words] for sentence in sentences]
        scores = np.concatenate(
            [
                self.backend.run("classify", **self.contexts(some))[0][rows]
                for some, rows in window_batches(forms, tokens=self.backend.batch_tokens)
            ]
        )
        labelled = zip(chain.from_iterable(forms), scores.argmax(axis=1).tolist(), strict=True)
        tokens = list(chain.from_iterable(sentences))
        analyses = [self._words(token, list(islice(labelled, len(words)))) for token, words in tokens]
        totals = np.add.reduceat(scores.max(axis=1), starts_of(lengths_of(analyses)))
        predictions = Predictions(analyses, self.processor.confidences(totals))
        texts = [[token for token, _ in sentence] for sentence in sentences]
        return doubt_foreign(predictions, texts, self.processor.scripts, keep_words=True)

    def _tidy(self, token: str, written: Words) -> Words:
        words = [(form.strip(), id) for form, id in written if form.strip()]
        if self.processor.can_write(token) and len(words) > (0 if self.verbatim else 1):
            return words
        return [(token, written[-1][1])]

    def _words(self, token: str, words: Words) -> Analysis:
        column, found = self.processor.column, []
        for (form, id), (start, end) in zip(
            words, word_spans(token, [each[0] for each in words]), strict=True
        ):
            label = self.processor.classes[id] if column else None
            upos = label if column == UPOS else None
            labels = {column: label} if column and label and not upos else None
            found.append(PredictedWord(token[start:end], form, None, upos, None, start, end, None, labels))
        return tuple(found)
