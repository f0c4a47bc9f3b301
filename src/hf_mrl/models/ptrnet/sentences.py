"""A lattice and its predictions as a document, and back as a lattice with one path."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from hf_mrl.documents import Document, Sentence, Token
from hf_mrl.formats.spacing import spacing_after
from hf_mrl.lattices import Lattice, LatticeToken, Morpheme, Path
from hf_mrl.models.predictions import Placer

OUTSIDE_LATTICE = "OutsideLattice=Yes"


def sentence_document(lattice: Lattice, number: int, place: Placer, outside: Iterator[bool]) -> Document:
    """A document of one sentence, which keeps the lattice's comments and gains those that CoNLL-U needs."""
    texts = [token.text for token in lattice.tokens]
    text = lattice.text
    if (starts := _find_tokens(text, texts)) is None:
        text, starts = " ".join(texts), list(accumulate((len(each) + 1 for each in texts[:-1]), initial=0))
    tokens = place(texts, starts)
    for token, following, is_outside in zip(tokens, [*starts[1:], None], outside, strict=False):
        _set_misc(token, is_outside, " " if following is None else text[token.end : following])
    comments = [line for line in lattice.comments if line[1:].partition("=")[0].strip() != "text"]
    at = next((index for index, line in enumerate(lattice.comments) if line not in comments), len(comments))
    comments[at:at] = [f"# sent_id = {number}"] * (lattice.id is None) + [f"# text = {text}"]
    sentence = Sentence(lattice.id or str(number), 0, len(text), tokens, comments)
    return Document(sentence.comment("newdoc id"), text, [sentence])


def token_path(token: Token) -> Path:
    return tuple(
        [Morpheme(word.form, word.lemma, word.upos, word.xpos, word.feats or "") for word in token.words]
    )


def is_outside(token: Token) -> bool:
    return OUTSIDE_LATTICE in (token.words[0].misc or "")


def chosen_lattice(lattice: Lattice, sentence: Sentence) -> Lattice:
    tokens = [
        LatticeToken.from_path(
            token.text, token_path(token), misc=OUTSIDE_LATTICE if is_outside(token) else None
        )
        for token in sentence.tokens
    ]
    return Lattice(tokens, lattice.comments, lattice.format)


def _find_tokens(text: str, tokens: Sequence[str]) -> list[int] | None:
    """Where each token starts, unless the text holds anything but the tokens and whitespace."""
    starts, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return None
        starts.append(start)
        end = start + len(token)
    return starts if end == len(text) else None


def _set_misc(token: Token, is_outside: bool, gap: str) -> None:
    if is_outside:
        for word in token.words:
            word.misc = OUTSIDE_LATTICE
    if gap != " " and token.is_multiword:
        token.misc = spacing_after(gap)
    elif gap != " ":
        token.words[0].misc = "|".join(filter(None, [token.words[0].misc, spacing_after(gap)]))
