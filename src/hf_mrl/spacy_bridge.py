"""Documents as spaCy's, and an analyser as a spaCy tokenizer. It needs the `spacy` extra.

A spaCy `Doc` is the sum of its tokens' texts, so a token here is the span of a word, not its form.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from os import PathLike, fspath
from typing import Any

from hf_mrl.checkpoints.locating import model_info
from hf_mrl.documents import Document, Sentence, Word
from hf_mrl.documents.collector import rare_collections
from hf_mrl.errors import HfMrlError, install_command
from hf_mrl.inference import loading
from hf_mrl.inference.analyzer import Analyzer

try:
    import spacy
    from spacy.language import Language
    from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
    from spacy.tokens import Doc, Token
    from spacy.util import DummyTokenizer
    from spacy.vocab import Vocab
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"the spaCy bridge needs spaCy: run {install_command('spacy')}") from error

TOKENIZER = "hf_mrl.Tokenizer.v1"

Token.set_extension("mrl_form", default=None, force=True)
Token.set_extension("mrl_score", default=None, force=True)
Token.set_extension("mrl_hidden", default=[], force=True)


@dataclass(slots=True)
class _Piece:
    """A spaCy token to be: a word that has letters, or else the characters between two tokens."""

    word: Word
    score: float | None = None
    opens_sentence: bool = False
    space_after: bool = False
    hidden: list[Word] = field(default_factory=list)


def load(
    name: str | PathLike[str],
    *,
    skip: Iterable[str] = (),
    scheme: str | None = None,
    dictionary: str | PathLike[str] | None = None,
    split_lines: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> Language:
    """A spaCy pipeline whose tokenizer is the model. The arguments are those of `hf_mrl.load`."""
    tokenizer = {"@tokenizers": TOKENIZER, "model": fspath(name), "threads": threads, "device": device}
    parts = {"skip": [skip] if isinstance(skip, str) else list(skip), "scheme": scheme}
    reading = {"dictionary": dictionary and fspath(dictionary), "split_lines": split_lines}
    language = _spacy_language(model_info(name).language).lang
    return spacy.blank(language, config={"nlp": {"tokenizer": tokenizer | parts | reading}})


@spacy.registry.tokenizers(TOKENIZER)
def create_tokenizer(
    model: str,
    threads: int | None = None,
    device: str | None = None,
    skip: list[str] | None = None,
    scheme: str | None = None,
    dictionary: str | None = None,
    split_lines: bool = False,
) -> Callable[[Language], "Tokenizer"]:
    analyzer = loading.load(model, skip=skip or (), scheme=scheme, threads=threads, device=device)
    analyzer = analyzer.only(dictionary=dictionary, split_lines=split_lines)
    return lambda nlp: Tokenizer(analyzer, nlp.vocab)


class Tokenizer(DummyTokenizer):
    """It saves nothing of its own: the pipeline's configuration names the model."""

    def __init__(self, analyzer: Analyzer, vocab: Vocab) -> None:
        self.analyzer, self.vocab = analyzer, vocab

    def __call__(self, text: str) -> Doc:
        return to_spacy(self.analyzer(text), self.vocab)

    def pipe(self, texts: Iterable[str], **_: Any) -> Iterator[Doc]:
        return (to_spacy(document, self.vocab) for document in self.analyzer.stream(texts))


@rare_collections()
def to_spacy(document: Document, vocab: Vocab | None = None) -> Doc:
    """The document with its tree and its entities, if it has them. `vocab` is by default its language's."""
    pieces = _pieces(document)
    words = [piece.word for piece in pieces]
    try:
        doc = Doc(
            _blank_vocab(document.language) if vocab is None else vocab,
            words=[word.text for word in words],
            spaces=[piece.space_after for piece in pieces],
            lemmas=[word.lemma or word.form for word in words],
            pos=[word.upos if word.upos and word.upos in UNIVERSAL_TAGS else "" for word in words],
            tags=[word.xpos or word.upos or "" for word in words],
            morphs=[word.feats or "" for word in words],
            sent_starts=[piece.opens_sentence for piece in pieces],
            **_tree(document, words),
        )
    except UnicodeEncodeError as error:
        raise HfMrlError(f"spaCy cannot hold the lone surrogate in {error.object!r:.40}") from None
    for token, piece in zip(doc, pieces, strict=True):
        own = token._
        own.mrl_form, own.mrl_score = piece.word.form, piece.score
        if piece.hidden:
            own.mrl_hidden = list(map(_described, piece.hidden))
    if document.has_entities:
        # A mention that has hidden words only has no token.
        doc.set_ents(
            [doc.char_span(e.start, e.end, e.category) for e in document.entities() if e.start < e.end]  # type: ignore[misc]
        )
    doc.user_data["hf_mrl"] = {"id": document.id, "model": document.model, "meta": document.meta}
    return doc


def _tree(document: Document, tokens: list[Word]) -> dict[str, Any]:
    """The `heads` and `deps` of the tokens. Whitespace hangs on the word before it, as in spaCy's parser."""
    if all(word.head is None for word in document.words):
        return {}
    places = {id(word): place for place, word in enumerate(tokens)}
    arcs = {
        places[id(word)]: (places[id(head)], relation)
        for sentence in document.sentences
        for word, head, relation in _written_arcs(sentence)
    }
    heads, relations = zip(*(arcs.get(at, (abs(at - 1), "dep")) for at in range(len(tokens))), strict=True)
    return {"heads": list(heads), "deps": list(relations)}


def _written_arcs(sentence: Sentence) -> Iterator[tuple[Word, Word, str]]:
    """Each word that has letters, the nearest such word above it, and its relation.

    Where the root is hidden or there is no tree, the first word with none above it stands in as the root.
    """
    words, root = sentence.words, None
    for word in (word for word in words if word.text):
        head = word.head
        while head and not words[head - 1].text:
            head = words[head - 1].head
        if head:
            yield word, words[head - 1], word.deprel or "dep"
        elif root:
            yield word, root, word.deprel or "dep"
        else:
            root = word
            yield word, word, "ROOT"


def _pieces(document: Document) -> list[_Piece]:
    pieces: list[_Piece] = []
    end = 0
    for sentence in document.sentences:
        # Whitespace at the very start belongs to the first sentence.
        opens_sentence = bool(pieces)
        for token in sentence.tokens:
            _add_gap(pieces, document.text[end : token.start])
            written = _written_words(token.words, token.score)
            written[0].opens_sentence, opens_sentence = opens_sentence, False
            pieces += written
            end = token.end
    _add_gap(pieces, document.text[end:])
    if pieces:
        pieces[0].opens_sentence = True
    return pieces


def _written_words(words: list[Word], score: float | None) -> list[_Piece]:
    """A word without letters goes with the next word of its token, or with the last."""
    pieces: list[_Piece] = []
    hidden: list[Word] = []
    for word in words:
        if word.text:
            pieces.append(_Piece(word, score, hidden=hidden))
            hidden = []
        else:
            hidden.append(word)
    pieces[-1].hidden += hidden
    return pieces


def _add_gap(pieces: list[_Piece], gap: str) -> None:
    """As in spaCy's own tokenizer, one space goes with the token before, and the rest is a token."""
    if pieces and gap.startswith(" "):
        pieces[-1].space_after, gap = True, gap[1:]
    if gap:
        pieces.append(_Piece(Word(gap, gap, upos="SPACE", xpos="_SP")))


def _described(word: Word) -> dict[str, str | None]:
    """Plain values, which spaCy can serialise."""
    fields = {"form": word.form, "lemma": word.lemma, "upos": word.upos, "feats": word.feats}
    return fields | {"deprel": word.deprel} if word.deprel else fields


def _blank_vocab(language: str | None) -> Vocab:
    kind = _spacy_language(language)
    return spacy.vocab.create_vocab(kind.lang, kind.Defaults)


@cache
def _spacy_language(language: str | None) -> Any:
    """spaCy's class for the language, or its multilingual one. Each look-up scans the installed packages."""
    try:
        return spacy.util.get_lang_class(language or "xx")
    except ImportError:
        return spacy.util.get_lang_class("xx")
