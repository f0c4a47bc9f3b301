"""Predictions placed in a document: tokens and words with offsets into its text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hf_mrl.checkpoints import ModelInfo
from hf_mrl.documents import Document, Part, Sentence, Token, Word
from hf_mrl.formats.model_comments import MODEL_COMMENTS, model_comments
from hf_mrl.inference.drafts import Block
from hf_mrl.models.predictions import Placer, Predictions

_TAG_FIELDS = ("lemma", "upos", "feats", "xpos")


def place_blocks(
    results: Iterable[tuple[Block, Predictions]], info: ModelInfo, *, keep_words: bool
) -> Iterator[list[Part]]:
    """The parts that each block completes. Sentences are numbered through all the parts of a document."""
    number = end = 0
    for block, predictions in results:
        place, completed = Placer(predictions), []
        for draft, start, stop in block.slices:
            sentences = draft.part.document.sentences
            for index in range(start, stop):
                number += 1
                texts, starts, _ = draft.sentences[index]
                tokens = place(texts, starts)
                if draft.given is None:
                    begin, end = (tokens[0].start, tokens[-1].end) if tokens else (end, end)
                    sentences.append(Sentence(str(number), begin, end, tokens))
                else:
                    sentences.append(_carry_over(draft.given[index], tokens, info, keep_words=keep_words))
                    _record_model(sentences[-1], info, opens_document=number == 1)
            if stop == len(draft.sentences):
                stamped(draft.part.document, info, keep_labels=keep_words)
                completed.append(draft.part)
                if draft.part.last:
                    number = end = 0
        yield completed


def stamped(document: Document, info: ModelInfo, *, keep_labels: bool = False) -> Document:
    kept = document.label_keys or () if keep_labels else ()
    document.model, document.language = info.stamp, info.language
    document.label_keys = sorted({*kept, *_label_keys(info)}) or None
    return document


def _label_keys(info: ModelInfo) -> list[str]:
    return sorted(set(info.fields) - {"form", *_TAG_FIELDS})


def _carry_over(given: Sentence, tokens: list[Token], info: ModelInfo, *, keep_words: bool) -> Sentence:
    """`given` with newly predicted tokens. Its tree and its words' MISC survive only with its words."""
    columns, keys = [name for name in _TAG_FIELDS if name in info.fields], _label_keys(info)
    for old, new in zip(given.tokens, tokens, strict=True):
        if keep_words:
            new.misc, new.range_columns = old.misc, old.range_columns
            new.words = [_retagged(*pair, columns, keys) for pair in zip(old.words, new.words, strict=True)]
        elif new.is_multiword:
            new.misc = old.surface_misc
        else:
            new.words[0].misc = old.surface_misc
    comments = None if given.comments is None else list(given.comments)
    return replace(
        given, tokens=tokens, comments=comments, empty_nodes=given.empty_nodes if keep_words else None
    )


def _retagged(word: Word, tags: Word, columns: list[str], keys: list[str]) -> Word:
    """`word` with the columns and label keys that the model predicts taken from `tags`."""
    predicted = tags.labels or {}
    labels = {key: value for key, value in (word.labels or {}).items() if key not in keys} | predicted
    misc = word.misc
    # MISC would bring back an old label where the model predicts none.
    if misc and (absent := set(keys) - predicted.keys()):
        misc = "|".join(item for item in misc.split("|") if item.partition("=")[0] not in absent) or None
    return replace(word, labels=labels or None, misc=misc, **{name: getattr(tags, name) for name in columns})


def _record_model(sentence: Sentence, info: ModelInfo, *, opens_document: bool) -> None:
    """Comments are written back as they stand, so they have to name the model that is now in use."""
    if sentence.comments is None:
        return
    sentence.comments = [line for line in sentence.comments if not line.startswith(MODEL_COMMENTS)]
    if opens_document:
        after_newdoc = next((i for i, line in enumerate(sentence.comments, 1) if "newdoc" in line[:9]), None)
        place = after_newdoc or len(sentence.comments)
        sentence.comments[place:place] = model_comments(info.stamp, info.language, _label_keys(info))
