"""The object that `hf_mrl.load` returns: it runs a model over drafts, and places the predictions in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, overload

from hf_mrl.checkpoints import ModelInfo
from hf_mrl.documents import Document, Part, Sentence, Token, Word, join_parts
from hf_mrl.documents.collector import rare_collections
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.formats.mentions import BRACKETS_KEY, KEY
from hf_mrl.formats.model_comments import MODEL_COMMENTS, model_comments
from hf_mrl.formats.textfile import PathLike
from hf_mrl.heads import SKIPPABLE
from hf_mrl.inference import drafts
from hf_mrl.inference.dictionary import Dictionary
from hf_mrl.inference.drafts import Block, DocumentId, Draft
from hf_mrl.inference.overruling import Overruler
from hf_mrl.inference.rulings import Judge
from hf_mrl.models.cats.predictor import CatsPredictor
from hf_mrl.models.predictions import Placer, Predictions, Predictor, check_count, check_n_best
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.splitting.joins import Compounds

_TAG_FIELDS = ("lemma", "upos", "feats", "xpos")
_TREE_FIELDS = ("head", "deprel")
# The characters of about two blocks. Other cores would be idle while a longer text was split whole.
_LONGEST_WHOLE = 50_000


class Analyzer:
    """Splits text into sentences, tokens and words, and labels the words.

    Threads may share one, and it can be pickled to other processes. `threads` bounds the threads that run
    the model within one call; None is every core.
    """

    def __init__(
        self,
        predictor: Predictor,
        splitter: Splitter,
        info: ModelInfo,
        *,
        threads: int | None = None,
        dictionary: Dictionary | None = None,
    ) -> None:
        check_count("threads", threads)
        self.predictor, self.splitter, self.info, self.threads = predictor, splitter, info, threads
        self._stamp, self._label_keys = info.stamp, sorted(set(info.fields) - set(Word.__slots__))
        self.dictionary = dictionary
        self._overruler = Overruler(Judge(dictionary, predictor, splitter.knows)) if dictionary else None

    def only(
        self,
        *,
        skip: Iterable[str] = (),
        scheme: str | None = None,
        dictionary: PathLike | None = None,
        split_lines: bool | None = None,
    ) -> "Analyzer":
        """An analyser that shares this one's weights, with these options of `hf_mrl.load` changed."""
        parts, info = {skip} if isinstance(skip, str) else set(skip), self.info
        if unknown := parts - SKIPPABLE.keys():
            raise HfMrlError(f"cannot skip {min(unknown, key=str)!r}; choose from {', '.join(SKIPPABLE)}")
        if scheme not in (None, *info.schemes):
            raise HfMrlError(
                f"{info.name} has no scheme {scheme!r}; it has {', '.join(info.schemes) or 'none'}"
            )
        predictor, splitter, words = self.predictor, self.splitter, self.dictionary
        if isinstance(predictor, CatsPredictor) and (parts or scheme):
            place = info.schemes.index(scheme) if scheme else predictor.processor.scheme
            predictor = predictor.answering(scheme=place, without={SKIPPABLE[part].name for part in parts})
            info = replace(info, fields=predictor.processor.fields, scheme=scheme or info.scheme)
        if dictionary is not None:
            words = Dictionary(dictionary, splitter.normalizer)
            splitter = splitter.with_options(compounds=Compounds(words.folded, words.fold))
            info = replace(info, content_hash=words.stamped(info.content_hash))
        if split_lines not in (None, splitter.split_lines):
            splitter = splitter.with_options(split_lines=split_lines)
        if predictor is self.predictor and splitter is self.splitter:
            return self
        return Analyzer(predictor, splitter, info, threads=self.threads, dictionary=words)

    def __repr__(self) -> str:
        return f"Analyzer({self._stamp!r})"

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

        Args:
            texts: One text, or any number of them.
            ids: The id of the one text, or an id for each.
            n_best: Gives each token this many ranked `alternatives` at most, of which the first is its own.
        """
        if isinstance(texts, str):
            return self([texts], ids=ids if isinstance(ids, list | tuple) else [ids], n_best=n_best)[0]
        draft = partial(drafts.draft_in_parts, self.splitter, longest_whole=_LONGEST_WHOLE)
        split = chain.from_iterable(map(draft, drafts.blank_documents(texts, ids)))
        with rare_collections():
            return list(join_parts(self.complete(split, n_best=n_best)))

    def stream(
        self, texts: Iterable[str], *, ids: Iterable[DocumentId] | None = None, n_best: int | None = None
    ) -> Iterator[Document]:
        """The documents that a call would give, lazily and in order. Only a few blocks are read ahead."""
        blank = drafts.with_pauses(drafts.blank_documents([texts] if isinstance(texts, str) else texts, ids))
        split = (drafts.draft_text(self.splitter, each) if each else None for each in blank)
        return (part.document for part in self.complete(split, n_best=n_best))

    def tokens(
        self, sentences: Iterable[Sequence[str]], *, id: DocumentId = None, n_best: int | None = None
    ) -> Document:
        """One document of the given sentences and tokens. The tokens are still split into words.

        Args:
            sentences: A list of tokens for each sentence.
            id: The document's id.
            n_best: The most `alternatives` to give each token.
        """
        (part,) = self.complete([drafts.draft_tokens(sentences, id)], n_best=n_best)
        return part.document

    def reanalyze(
        self, documents: Iterable[Document], *, keep_words: bool = False, n_best: int | None = None
    ) -> list[Document]:
        """New documents with the same comments, sentences and tokens, and the rest predicted again.

        Args:
            documents: Analysed documents, which are left as they are.
            keep_words: Whether to keep the words too, and only retag. A sentence keeps its tree, or gets one.
            n_best: The most `alternatives` to give each token.
        """
        given = (drafts.draft_again(Part(document)) for document in documents)
        return [part.document for part in self.complete(given, n_best=n_best, keep_words=keep_words)]

    def disambiguate(
        self, lattices: Iterable[Any], *, closed: bool = False, n_best: int | None = None
    ) -> list[Document]:
        """Documents with one analysis for each token of the lattices. It takes a PtrNetMD model.

        Args:
            lattices: One lattice or many, as `read_lattices` gives them. `# newdoc` begins a document.
            closed: Whether to keep to the paths that a token was given.
            n_best: The most `alternatives` to give each token.
        """
        given = ((each, None) for each in (lattices if isinstance(lattices, Iterable) else [lattices]))
        return list(join_parts(self.complete_lattices(given, closed=closed, n_best=n_best)))

    def complete_lattices(
        self, infusions: Iterable[Any], *, closed: bool = False, n_best: int | None = None
    ) -> Iterator[Part]:
        """`disambiguate` as a stream. Each lattice comes paired with the gold paths to infuse, or None."""
        from hf_mrl.inference import lattices  # A model for text starts sooner without these modules.

        if not isinstance(self.predictor, lattices.PtrNetPredictor):
            raise CheckpointError(
                f"{self.info.name} analyses text and cannot choose a path in a lattice; "
                "load a PtrNetMD model, such as ptrnet-hebrew"
            )
        if self.dictionary:
            raise HfMrlError("a dictionary is for text; in a lattice, add its words as paths")
        check_n_best(n_best)
        blocks = drafts.gather_blocks(lattices.draft_lattices(self.predictor, infusions))
        results = lattices.answer_blocks(self.predictor, blocks, closed=closed, n_best=n_best)
        return _with_rare_collections(self._place(results))

    def complete(
        self, split: Iterable[Draft | None], *, n_best: int | None = None, keep_words: bool = False
    ) -> Iterator[Part]:
        """Each draft's part, filled in. Every call for text, and the command line, is built on this one.

        None among the drafts says that the input has paused, and brings out every result so far.
        """
        check_n_best(n_best)
        if keep_words and n_best:
            raise HfMrlError("n_best ranks the ways to split a token, so it cannot go with keep_words")
        predict = partial(self._predict, n_best=n_best, keep_words=keep_words)
        threads = self.threads or drafts.available_cores()
        blocks = drafts.gather_blocks(split, analyses_a_token=n_best or 1, scale=2 if threads == 1 else 1)
        results = drafts.map_blocks(predict, blocks, threads)
        return _with_rare_collections(self._place(results, keep_words))

    def _predict(self, block: Block, *, n_best: int | None, keep_words: bool) -> Predictions:
        sentences = [s.tokens for draft, i, j in block.slices for s in draft.sentences[i:j] if s.tokens]
        if not sentences:
            return Predictions([], [])
        given = (t for draft, i, j in block.slices for s in (draft.given or [])[i:j] for t in s.tokens)
        words = [[word.form for word in token.words] for token in given] if keep_words else None
        return (self._overruler or self.predictor).predict(sentences, n_best=n_best, words=words)

    def _place(
        self, results: Iterable[tuple[Block, Predictions]], keep_words: bool = False
    ) -> Iterator[list[Part]]:
        """The parts that each block completes. Sentences are numbered through all the parts of a document."""
        number = end = 0
        for block, predictions in results:
            place, completed = Placer(predictions), []
            for draft, start, stop in block.slices:
                document = draft.part.document
                for index in range(start, stop):
                    number += 1
                    texts, starts, _ = draft.sentences[index]
                    packed: Any = place(texts, starts)
                    if draft.given is None:
                        begin, end = (starts[0], starts[-1] + len(texts[-1])) if texts else (end, end)
                        sentence = Sentence(str(number), begin, end, packed if texts else [])
                    else:
                        sentence = self._carry_over(draft.given[index], packed.unpacked(), keep_words)
                        self._record_model(sentence, opens_document=number == 1, last=bool(draft.question))
                    document.sentences.append(sentence)
                if stop == len(draft.sentences):
                    kept = document.label_keys or () if keep_words else ()
                    document.model, document.language = self._stamp, self.info.language
                    document.label_keys = sorted({*kept, *self._label_keys}) or None
                    completed.append(draft.part)
                    if draft.part.last:
                        number = end = 0
            yield completed

    def _carry_over(self, given: Sentence, tokens: list[Token], keep_words: bool) -> Sentence:
        """`given` with newly predicted tokens. Its tree and its words' MISC survive only with its words."""
        has_tree = keep_words and all(word.head is not None for word in given.words)
        replaced = _TAG_FIELDS if has_tree else _TAG_FIELDS + _TREE_FIELDS
        columns, keys = [name for name in replaced if name in self.info.fields], self._label_keys
        outdated = [*keys, BRACKETS_KEY] if KEY in keys else keys
        for old, new in zip(given.tokens, tokens, strict=True):
            if keep_words:
                new.misc, new.range_columns = old.misc, old.range_columns
                new.words = [
                    _retagged(*each, columns, keys) for each in zip(old.words, new.words, strict=True)
                ]
            elif new.is_multiword:
                new.misc = _without(old.surface_misc, outdated)
            elif misc := _without(old.surface_misc, outdated):
                new.words[0].misc = "|".join(filter(None, [new.words[0].misc, misc]))
        return replace(given, tokens=tokens, empty_nodes=given.empty_nodes if keep_words else None)

    def _record_model(self, sentence: Sentence, *, opens_document: bool, last: bool) -> None:
        """Comments are written back as they stand, so they have to name the model that is now in use.

        The name follows `# newdoc`, unless there is none or it is to come `last`.
        """
        if sentence.comments is None:
            return
        lines = sentence.comments = [
            line for line in sentence.comments if not line.startswith(MODEL_COMMENTS)
        ]
        if opens_document:
            at = next((i for i, line in enumerate(lines, 1) if "newdoc" in line[:9] and not last), len(lines))
            lines[at:at] = model_comments(self._stamp, self.info.language, self._label_keys)


def _retagged(word: Word, tags: Word, columns: list[str], keys: list[str]) -> Word:
    """`word` with the columns and label keys that the model predicts taken from `tags`."""
    predicted = tags.labels or {}
    labels = {key: value for key, value in (word.labels or {}).items() if key not in keys} | predicted
    misc = _without(word.misc, [key for key in keys if key not in predicted])
    return replace(word, labels=labels or None, misc=misc, **{name: getattr(tags, name) for name in columns})


def _without(misc: str | None, keys: list[str]) -> str | None:
    """MISC would bring back an old label where the model predicts none."""
    if not (misc and keys):
        return misc
    return "|".join(item for item in misc.split("|") if item.partition("=")[0] not in keys) or None


def _with_rare_collections(blocks: Iterator[list[Part]]) -> Iterator[Part]:
    """The parts of each block. The usual pace is back whenever the caller has one in hand."""
    while True:
        with rare_collections():
            parts = next(blocks, None)
        if parts is None:
            return
        yield from parts
