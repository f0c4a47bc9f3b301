"""The object that `hf_mrl.load` returns: text in, documents out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import Any, overload

from hf_mrl.analysis.blocks import Block, available_cores, gather_blocks, map_blocks
from hf_mrl.analysis.collector import with_rare_collections
from hf_mrl.analysis.drafts import Draft, draft_again, draft_text, draft_tokens
from hf_mrl.analysis.placing import place_blocks, stamped
from hf_mrl.analysis.texts import DocumentId, blank_documents, with_pauses
from hf_mrl.documents import Document, Part
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.model_info import ModelInfo
from hf_mrl.predictions import Predictions, Predictor
from hf_mrl.text.splitter import Splitter

# Memory grows with the alternatives of every token in hand, and later ones have next to no probability.
MAX_N_BEST = 20


class Analyzer:
    """Splits text into sentences, tokens and words, and labels the words.

    Threads may share one, and it can be pickled to other processes. `threads` bounds the threads that run
    the model within one call; None is every core.
    """

    def __init__(
        self, predictor: Predictor, splitter: Splitter, info: ModelInfo, *, threads: int | None = None
    ) -> None:
        _check_count("threads", threads)
        self.predictor, self.splitter, self.info, self.threads = predictor, splitter, info, threads

    def __repr__(self) -> str:
        return f"Analyzer({self.info.stamp!r})"

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, texts: str, *, ids: DocumentId = None, n_best: int | None = None
    ) -> Document: ...

    @overload
    def __call__(
        self, texts: Iterable[str], *, ids: Iterable[DocumentId] | None = None, n_best: int | None = None
    ) -> list[Document]: ...

    def __call__(self, texts: Any, *, ids: Any = None, n_best: int | None = None) -> Any:
        """A document for a string, or a list of them for an iterable of strings.

        `n_best` gives each token that many ranked `alternatives` at most, of which the first is its own.
        """
        if isinstance(texts, str):
            return self([texts], ids=ids if isinstance(ids, list | tuple) else [ids], n_best=n_best)[0]
        drafts = (draft_text(self.splitter, document) for document in blank_documents(texts, ids))
        return [part.document for part in self.complete(drafts, n_best=n_best)]

    def stream(
        self, texts: Iterable[str], *, ids: Iterable[DocumentId] | None = None, n_best: int | None = None
    ) -> Iterator[Document]:
        """The documents, lazily and in order. Only a few blocks of `texts` are read ahead."""
        documents = with_pauses(blank_documents([texts] if isinstance(texts, str) else texts, ids))
        drafts = (draft_text(self.splitter, document) if document else None for document in documents)
        return (part.document for part in self.complete(drafts, n_best=n_best))

    def tokens(
        self, sentences: Iterable[Sequence[str]], *, id: DocumentId = None, n_best: int | None = None
    ) -> Document:
        """One document of the given sentences and tokens. The tokens are still split into words."""
        (part,) = self.complete([draft_tokens(sentences, id)], n_best=n_best)
        return part.document

    def reanalyze(
        self, documents: Iterable[Document], *, keep_words: bool = False, n_best: int | None = None
    ) -> list[Document]:
        """New documents with the same comments, sentences and tokens, and the rest predicted again.

        `keep_words` keeps the words and their trees too, and only retags.
        """
        drafts = (draft_again(Part(document)) for document in documents)
        return [part.document for part in self.complete(drafts, n_best=n_best, keep_words=keep_words)]

    def disambiguate(self, lattices: Iterable[Any], **options: Any) -> list[Document]:
        """Choose one analysis for each token of the lattices. It takes a PtrNetMD model."""
        if not hasattr(self.predictor, "disambiguate"):
            raise CheckpointError(
                f"{self.info.name} analyses text and cannot choose a path in a lattice; "
                "load a PtrNetMD model, such as ptrnet-hebrew"
            )
        check_n_best(options.get("n_best"))
        return [stamped(document, self.info) for document in self.predictor.disambiguate(lattices, **options)]

    def complete(
        self, drafts: Iterable[Draft | None], *, n_best: int | None = None, keep_words: bool = False
    ) -> Iterator[Part]:
        """Each draft's part, filled in. Every other call, and the command line, is built on this one.

        None among the drafts says that the input has paused, and brings out every result so far.
        """
        check_n_best(n_best)
        if keep_words and n_best:
            raise HfMrlError("n_best ranks the ways to split a token, so it cannot go with keep_words")
        predict = self._retag if keep_words else partial(self._predict, n_best=n_best)
        blocks = gather_blocks(drafts, analyses_a_token=n_best or 1)
        results = map_blocks(predict, blocks, self.threads or available_cores())
        return with_rare_collections(place_blocks(results, self.info, keep_words=keep_words))

    def _predict(self, block: Block, *, n_best: int | None) -> Predictions:
        sentences = [s.tokens for draft, i, j in block.slices for s in draft.sentences[i:j] if s.tokens]
        return self.predictor.predict(sentences, n_best=n_best) if sentences else Predictions([], [])

    def _retag(self, block: Block) -> Predictions:
        sentences = [
            [(token.text, [word.form for word in token.words]) for token in sentence.tokens]
            for draft, start, stop in block.slices
            for sentence in (draft.given or [])[start:stop]
            if sentence.tokens
        ]
        return self.predictor.retag(sentences) if sentences else Predictions([], [])


def check_n_best(n_best: int | None) -> None:
    _check_count("n_best", n_best)
    if n_best and n_best > MAX_N_BEST:
        raise HfMrlError(f"n_best (--n-best) is {n_best}, and the limit is {MAX_N_BEST}")


def _check_count(name: str, value: int | None) -> None:
    if value is not None and (not isinstance(value, Integral) or value < 1):
        raise HfMrlError(f"{name} must be a whole number from 1 up, not {value!r}")
