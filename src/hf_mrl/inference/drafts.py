"""Input that is checked, cut into sentences and tokens, and gathered into the blocks that threads predict."""

import os
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import accumulate
from time import monotonic
from typing import Any, TypeVar

from hf_mrl.documents import PARAGRAPH_BREAK, Document, Part, Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.text.splitter import SplitSentence, Splitter

# Raw text that runs on for longer than this is no sentence, and holding it whole would take any memory.
LONGEST_RUN = 100_000
_SMALL_BUFFER = 1 << 18
# No chunk ends between the two characters of a Windows line end.
_CHUNK = re.compile(r".{1,16384}\n?", re.DOTALL)
_MISSING = object()
_EARLY_PAUSES = {1, 4, 16, 64}
_SLOW_SOURCE_SECONDS = 0.1
# Each thread holds the states of a whole block. Smaller ones would leave the parser more padding.
BLOCK_TOKENS = 4096
# Empty documents and very long tokens count too, so that no kind of input makes a block without bound.
_TOKENS_A_DRAFT = 2
_CHARACTERS_A_TOKEN = 64

Result = TypeVar("Result")
DocumentId = str | int | None


@dataclass(slots=True)
class Draft:
    """`part` has its text but no sentences yet. `given` is set when they came with comments and MISC.

    A lattice's draft has the `question` for its model, and its `weight` in tokens beyond its own.
    """

    part: Part
    sentences: list[SplitSentence]
    given: list[Sentence] | None = None
    question: Any = None
    weight: int = 0


@dataclass(slots=True)
class Block:
    """Each slice is a draft, and where the block's share of its sentences starts and stops.

    `urgent` says that no more input is at hand, so that every result so far is due.
    """

    slices: list[tuple[Draft, int, int]] = field(default_factory=list)
    urgent: bool = False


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


def draft_text(splitter: Splitter, document: Document) -> Draft:
    return Draft(Part(document), _split(splitter, document.text))


def draft_in_parts(
    splitter: Splitter, document: Document, *, longest_whole: int = _SMALL_BUFFER
) -> Iterable[Draft | None]:
    """`draft_text`, but a longer text comes in parts, each of which is split only when it is asked for."""
    if len(document.text) <= longest_whole:
        return [draft_text(splitter, document)]
    return draft_chunks(splitter, (found[0] for found in _CHUNK.finditer(document.text)), document)


def draft_tokens(sentences: Iterable[Sequence[str]], document_id: DocumentId) -> Draft:
    """The text has a space between tokens, and a line for each sentence."""
    lines, split, offset = [], [], 0
    for position, sentence in enumerate(sentences):
        tokens = _checked_tokens(sentence, position)
        starts = list(accumulate((len(token) + 1 for token in tokens), initial=offset))
        split.append(SplitSentence(tokens, starts[:-1], not position))
        lines.append(" ".join(tokens))
        offset += len(lines[-1]) + 1
    return Draft(Part(Document(document_id, "\n".join(lines), [])), split)


def draft_again(part: Part) -> Draft:
    """The sentences and tokens of an analysed part, which is left as it is."""
    given = part.document.sentences
    split = [SplitSentence([t.text for t in s.tokens], [t.start for t in s.tokens], False) for s in given]
    return Draft(replace(part, document=replace(part.document, sentences=[])), split, given)


def draft_chunks(splitter: Splitter, chunks: Iterable[str], head: Document) -> Iterator[Draft | None]:
    """One text that arrives in chunks, split as it would be whole. An empty chunk, a pause, gives None.

    `head` has the document's id and other fields.
    """
    held, arrived, size, offset = "", [], 0, 0
    for chunk in chunks:
        arrived.append(chunk)
        size += len(chunk)
        # What is held back gets split again, so a long one waits until it has doubled: time stays linear.
        if size and (size >= len(held) or len(held) < _SMALL_BUFFER):
            text = "".join([held, *arrived])
            sentences, cut = _settled(text, _split(splitter, text))
            held, arrived, size = text[cut:], [], 0
            if cut:
                yield Draft(
                    Part(replace(head, text=text[:cut], sentences=[]), offset, not offset, False), sentences
                )
                offset += cut
        if not chunk:
            yield None
    text = "".join([held, *arrived])
    yield Draft(Part(replace(head, text=text, sentences=[]), offset, not offset), _split(splitter, text))


def _settled(text: str, sentences: list[SplitSentence]) -> tuple[list[SplitSentence], int]:
    """The sentences that no further text can change, and where the rest begins.

    A blank line settles all before it. Otherwise the last two are open, as the splitter looks ahead.
    """
    cut = sentences[-2].starts[0] if len(sentences) > 2 else 0
    for paragraph_break in PARAGRAPH_BREAK.finditer(text, cut):
        cut = paragraph_break.end()
    return sentences[: bisect_left(sentences, cut, key=lambda sentence: sentence.starts[0])], cut


def _split(splitter: Splitter, text: str) -> list[SplitSentence]:
    sentences = splitter.split(text)
    if len(text) <= LONGEST_RUN:
        return sentences
    return [
        SplitSentence(tokens[i : i + LONGEST_RUN], starts[i : i + LONGEST_RUN], opens_paragraph and not i)
        for tokens, starts, opens_paragraph in sentences
        for i in range(0, len(tokens), LONGEST_RUN)
    ]


def _checked_tokens(sentence: Sequence[str], position: int) -> list[str]:
    if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
        shape = 'give a list of sentences, each a list of tokens: [["A", "sentence", "."]]'
        raise HfMrlError(f"sentence {position} is {type(sentence).__name__}, not a list; {shape}")
    tokens = list(sentence)
    for index, token in enumerate(tokens):
        if not isinstance(token, str) or not token.strip():
            raise HfMrlError(
                f"token {index} of sentence {position} is {token!r:.40}; give a non-blank string"
            )
    return list(map(str, tokens))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gather_blocks(
    drafts: Iterable[Draft | None], *, analyses_a_token: int = 1, scale: int = 1
) -> Iterator[Block]:
    """None is a pause in the input. Bad input is raised only after the blocks that precede it.

    A block has about `scale` times `BLOCK_TOKENS` analyses.
    """
    slices: list[tuple[Draft, int, int]] = []
    size, full = 0, scale * BLOCK_TOKENS
    try:
        for draft in drafts:
            if draft is None:
                yield Block(slices, urgent=True)
                slices, size = [], 0
                continue
            if size >= full:
                yield Block(slices)
                slices, size = [], 0
            start = 0
            for index, sentence in enumerate(draft.sentences):
                if size >= full:
                    yield Block([*slices, (draft, start, index)])
                    slices, size, start = [], 0, index
                size += len(sentence.tokens) * analyses_a_token
            slices.append((draft, start, len(draft.sentences)))
            size += _TOKENS_A_DRAFT + draft.weight + len(draft.part.document.text) // _CHARACTERS_A_TOKEN
    except Exception:
        yield Block(slices, urgent=True)
        raise
    yield Block(slices, urgent=True)


def map_blocks(
    function: Callable[[Block], Result], blocks: Iterable[Block], threads: int
) -> Iterator[tuple[Block, Result]]:
    """Each block with its result, in order, with at most one more in hand than there are threads.

    The pool belongs to the call, which keeps an analyser safe to share, fork and pickle. Input that
    fits one block starts no thread.
    """
    pool: ThreadPoolExecutor | None = None
    pending: deque[tuple[Block, Future[Result]]] = deque()
    try:
        for block in blocks:
            if threads == 1 or (block.urgent and not pending):
                yield block, function(block)
                continue
            pool = pool or ThreadPoolExecutor(threads, thread_name_prefix="hf-mrl")
            pending.append((block, pool.submit(function, block)))
            while pending and (block.urgent or len(pending) > threads or pending[0][1].done()):
                oldest, future = pending.popleft()
                yield oldest, future.result()
    finally:
        if pool:
            pool.shutdown(wait=False, cancel_futures=True)
