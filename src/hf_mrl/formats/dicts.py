"""Documents as plain lists and dicts, and back."""

from collections.abc import Mapping
from dataclasses import fields as dataclass_fields
from typing import Any

from hf_mrl.documents import Alternative, Document, EmptyNode, Sentence, Token, Word
from hf_mrl.errors import HfMrlError

_WORD_KEYS = [field.name for field in dataclass_fields(Word)]


def document_to_dict(document: Document) -> dict[str, Any]:
    fields = {
        "id": document.id,
        "text": document.text,
        "model": document.model,
        "sentences": [sentence_to_dict(sentence) for sentence in document.sentences],
    }
    if document.has_entities:
        fields["entities"] = entities_to_dicts(document)
    return fields | _set_fields(document, ["language", "label_keys", "meta"])


def entities_to_dicts(document: Document, offset: int = 0) -> list[dict[str, Any]]:
    """For readers in other languages. The words' labels say the same, and only those are read back."""
    return [
        {"text": each.text, "category": each.category, "start": each.start + offset, "end": each.end + offset}
        for each in document.entities()
    ]


def sentence_to_dict(sentence: Sentence, offset: int = 0) -> dict[str, Any]:
    """`offset` is added to every position."""
    fields: dict[str, Any] = {
        "id": sentence.id,
        "start": sentence.start + offset,
        "end": sentence.end + offset,
        "tokens": [_token_to_dict(token, offset) for token in sentence.tokens],
    }
    if sentence.comments is not None:
        fields["comments"] = list(sentence.comments)
    if sentence.empty_nodes is not None:
        fields["empty_nodes"] = [
            {"id": node.id, **_words_to_dicts([node.word], offset)[0]} for node in sentence.empty_nodes
        ]
    return fields


def _token_to_dict(token: Token, offset: int) -> dict[str, Any]:
    fields = {
        "text": token.text,
        "start": token.start + offset,
        "end": token.end + offset,
        "score": token.score,
        "words": _words_to_dicts(token.words, offset),
    }
    if token.alternatives is not None:
        fields["alternatives"] = [
            {"score": other.score, "words": _words_to_dicts(other.words, offset)}
            for other in token.alternatives
        ]
    if token.misc or token.range_columns:
        fields |= _set_fields(token, ["misc", "range_columns"])
    return fields


def _words_to_dicts(words: list[Word], offset: int) -> list[dict[str, Any]]:
    dicts = []
    for word in words:
        fields = {
            "text": word.text,
            "form": word.form,
            "lemma": word.lemma,
            "upos": word.upos,
            "feats": word.feats,
            "start": word.start + offset,
            "end": word.end + offset,
        }
        if word.head is not None:
            fields["head"] = word.head
        if word.deprel is not None:
            fields["deprel"] = word.deprel
        if word.xpos is not None:
            fields["xpos"] = word.xpos
        if not (word.labels is word.deps is word.misc is None):
            fields |= _set_fields(word, ["labels", "deps", "misc"])
        dicts.append(fields)
    return dicts


def _set_fields(item: object, keys: list[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(item, key)) is not None}


def document_from_dict(fields: Mapping[str, Any]) -> Document:
    try:
        sentences = [_sentence_from_dict(sentence) for sentence in fields["sentences"]]
        optional = {key: fields.get(key) for key in ("model", "meta", "language", "label_keys")}
        return Document(fields.get("id"), fields["text"], sentences, **optional)
    except KeyError as error:
        raise HfMrlError(f"not the result of Document.to_dict(): the key {error} is missing") from None
    except (TypeError, AttributeError) as error:
        raise HfMrlError(f"not the result of Document.to_dict(): {error}") from None


def _sentence_from_dict(fields: Mapping[str, Any]) -> Sentence:
    tokens = [_token_from_dict(token) for token in fields["tokens"]]
    sentence = Sentence(fields.get("id"), fields["start"], fields["end"], tokens, fields.get("comments"))
    if fields.get("empty_nodes") is not None:
        sentence.empty_nodes = [
            EmptyNode(node["id"], _word_from_dict(node)) for node in fields["empty_nodes"]
        ]
    return sentence


def _token_from_dict(fields: Mapping[str, Any]) -> Token:
    words = [_word_from_dict(word) for word in fields["words"]]
    optional = {key: fields.get(key) for key in ("score", "misc", "range_columns")}
    token = Token(fields["text"], fields["start"], fields["end"], words, **optional)
    if fields.get("alternatives") is not None:
        token.alternatives = [
            Alternative([_word_from_dict(word) for word in other["words"]], other["score"])
            for other in fields["alternatives"]
        ]
    return token


def _word_from_dict(fields: Mapping[str, Any]) -> Word:
    return Word(**{key: fields[key] for key in _WORD_KEYS if key in fields})
