"""The object that `hf_mrl.load` returns: text in, documents out."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Any, overload

from hf_mrl.checkpoints import ModelInfo
from hf_mrl.documents import Document, Part
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.inference.drafts import (
    Block,
    Draft,
    available_cores,
    draft_again,
    draft_text,
    draft_tokens,
    gather_blocks,
    map_blocks,
)
from hf_mrl.inference.placing import place_blocks, stamped
from hf_mrl.models.predictions import Predictions, Predictor, check_count, check_n_best
from hf_mrl.text.splitter import Splitter

DocumentId = str | int | None
_MISSING = object()
_EARLY_PAUSES = {1, 4, 16, 64}
_SLOW_SOURCE_SECONDS = 0.1
_ALLOCATIONS_A_COLLECTION = 500_000


class Analyzer:
    """Splits text into sentences, tokens and words, and labels the words.

    Threads may share one, and it can be pickled to other processes. `threads` bounds the threads that run
    the model within one call; None is every core.
    """

    def __init__(
        self, predictor: Predictor, splitter: Splitter, info: ModelInfo, *, threads: int | None = None
    ) -> None:
        check_count("threads", threads)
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
        predict = partial(self._predict, n_best=n_best, keep_words=keep_words)
        blocks = gather_blocks(drafts, analyses_a_token=n_best or 1)
        results = map_blocks(predict, blocks, self.threads or available_cores())
        return with_rare_collections(place_blocks(results, self.info, keep_words=keep_words))

    def _predict(self, block: Block, *, n_best: int | None, keep_words: bool) -> Predictions:
        sentences = [s.tokens for draft, i, j in block.slices for s in draft.sentences[i:j] if s.tokens]
        given = (t for draft, i, j in block.slices for s in (draft.given or [])[i:j] for t in s.tokens)
        words = [[word.form for word in token.words] for token in given] if keep_words else None
        return (
            self.predictor.predict(sentences, n_best=n_best, words=words)
            if sentences
            else Predictions([], [])
        )


def blank_documents(texts: Iterable[str], ids: Iterable[DocumentId] | None) -> Iterator[Document]:
    """A document without sentences for each text. The arguments are checked now, and the items lazily."""
    # A dict or a table would be taken for its keys, and a string for its letters.
    if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns") or not _is_iterable(texts):
        shapes = "a string or an iterable of strings, such as a list or one column of a table"
        raise HfMrlError(f"expected {shapes}, not {type(texts).__name__}")
    if ids is not None and (isinstance(ids, str | bytes) or not _is_iterable(ids)):
        raise HfMrlError(f"ids= takes one id for each text, such as a list, not {type(ids).__name__}")
    return _paired(texts, None if ids is None else iter(ids))


def with_pauses(documents: Iterable[Document]) -> Iterator[Document | None]:
    """Add a None wherever results should not wait for a full block: early on, and when the source is slow."""
    asked = monotonic()
    for count, document in enumerate(documents, 1):
        waited = monotonic() - asked
        yield document
        if count in _EARLY_PAUSES or waited > _SLOW_SOURCE_SECONDS:
            yield None
        asked = monotonic()


def _paired(texts: Iterable[str], ids: Iterator[DocumentId] | None) -> Iterator[Document]:
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise HfMrlError(f"the item at position {position} is {_described(text)}, not a string")
        name: Any = None if ids is None else next(ids, _MISSING)
        if name is _MISSING:
            raise HfMrlError(f"ids= is shorter than the texts: the text at position {position} has no id")
        # numpy's numbers and strings become Python's, which JSON can hold.
        yield Document(name.item() if hasattr(name, "item") else name, str(text), [])
    if ids is not None and next(ids, _MISSING) is not _MISSING:
        raise HfMrlError("ids= is longer than the texts")


def _is_iterable(value: object) -> bool:
    return isinstance(value, Iterable) or hasattr(value, "__getitem__")


def _described(item: object) -> str:
    is_missing = item is None or str(item) in ("nan", "<NA>")
    return f"a missing value ({item})" if is_missing else f"of type {type(item).__name__}"


@contextmanager
def rare_collections() -> Iterator[None]:
    """Of blocks that overlap, in one thread or several, only the first changes the pace and restores it."""
    usual = gc.get_threshold()
    changes = 0 < usual[0] < _ALLOCATIONS_A_COLLECTION
    try:
        if changes:
            gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
        yield
    finally:
        if changes:
            gc.set_threshold(*usual)


def with_rare_collections(blocks: Iterator[list[Part]]) -> Iterator[Part]:
    """The parts of each block. The usual pace is back whenever the caller has one in hand."""
    while True:
        with rare_collections():
            parts = next(blocks, None)
        if parts is None:
            return
        yield from parts
