"""The CoNLL-U comments that say what made a document, in which language and with which labels."""

from hf_mrl.documents import Document, Sentence
from hf_mrl.languages import SHIPPED

MODEL_COMMENTS = ("# model = ", "# model_language = ", "# model_labels = ")
_NO_LANGUAGE = "und"
_LANGUAGE_OF_MODEL = {name: language.code for language in SHIPPED for name in language.models.values()}


def model_comments(stamp: str, language: str | None, label_keys: list[str] | None) -> list[str]:
    """A shipped model's name implies its language, which is then left out."""
    stated = None if language == _implied_language(stamp) else language or _NO_LANGUAGE
    values = stamp, stated, "|".join(label_keys or ())
    return [
        start + " ".join(value.split()) for start, value in zip(MODEL_COMMENTS, values, strict=True) if value
    ]


def read_model_comments(sentence: Sentence) -> Document:
    """An empty document with the model, language and label keys that this sentence's comments give."""
    stamp, keys = sentence.comment("model"), sentence.comment("model_labels")
    language = sentence.comment("model_language") or _implied_language(stamp or "")
    language = None if language == _NO_LANGUAGE else language
    return Document(None, "", [], stamp, language=language, label_keys=keys.split("|") if keys else None)


def _implied_language(stamp: str) -> str | None:
    return _LANGUAGE_OF_MODEL.get(stamp.partition("@")[0])
