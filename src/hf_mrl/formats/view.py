"""A view for people: one HTML file with no script and nothing to fetch, or a fragment for a notebook."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from itertools import groupby

import regex

from hf_mrl.documents import TOKENS_AT_ONCE, Document, Part, Sentence, Token, Word
from hf_mrl.documents.entities import KEY, read_mentions
from hf_mrl.formats.arcs import draw_tree, entity_class
from hf_mrl.formats.jsonl import to_json
from hf_mrl.languages import DEFAULT, LANGUAGES

LOW_CONFIDENCE = 0.8
# A notebook stores every output, and a browser slows down on a corpus.
NOTEBOOK_TOKENS = 1000

_RIGHT_TO_LEFT = regex.compile(r"(?V1)[\p{L}&&[\p{Bidi_Class=R}\p{Bidi_Class=AL}]]")
_LEFT_TO_RIGHT = regex.compile(r"(?V1)[\p{L}&&\p{Bidi_Class=L}]")
_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Morphological analysis</title>
"""
_LEGEND = (
    '<p class="note">Under each token: its words, with lemma, tag and features. A dotted word has no letters '
    f'of its own. <span class="low">Confidence below {LOW_CONFIDENCE:.0%}</span></p>\n'
)


def format_html(parts: Iterable[Part]) -> Iterator[str]:
    """One page for all the documents."""
    opening = f'{_HEAD}{_style()}</head>\n<body class="hf-mrl">\n{_LEGEND}'
    for part in parts:
        pieces, opening = [opening], ""
        for piece in _part(part):
            pieces.append(piece)
            if len(pieces) > TOKENS_AT_ONCE:
                yield "".join(pieces)
                pieces.clear()
        yield "".join(pieces)
    yield opening + "</body>\n</html>\n"


def notebook_html(document: Document) -> str:
    """The start of the document. The two classes keep MathJax from reading dollar signs as formulas."""
    shown, room = [], NOTEBOOK_TOKENS
    for sentence in document.sentences:
        if room > 0 and (tokens := sentence.tokens[:room]):
            shown.append(replace(sentence, tokens=tokens, end=tokens[-1].end))
        room -= len(sentence.tokens)
    body = "".join(_part(Part(replace(document, sentences=shown))))
    rest = f'<p class="note">{-room:,} more tokens: to_html() gives them all.</p>' if room < 0 else ""
    return f'<div class="hf-mrl tex2jax_ignore mathjax_ignore">{_style()}{body}{rest}{_LEGEND}</div>'


@cache
def _style() -> str:
    return f"<style>\n{files('hf_mrl.formats').joinpath('view.css').read_text('utf-8')}</style>\n"


def _part(part: Part) -> Iterator[str]:
    document = part.document
    if part.first:
        yield (
            "<section>" if document.id is None else f"<section><h2><bdi>{escape(str(document.id))}</bdi></h2>"
        )
        for note in filter(None, [document.model, to_json(document.meta) if document.meta else None]):
            yield f'<p class="note">{escape(note)}</p>\n'
    for sentence in document.sentences:
        yield from _sentence(sentence, document)
    if part.last:
        yield "</section>\n"


def _sentence(sentence: Sentence, document: Document) -> Iterator[str]:
    text = document.text[sentence.start : sentence.end]
    direction = _direction(text, document.language)
    mentions = list(read_mentions([(word.labels or {}).get(KEY, "O") for word in sentence.words]))
    # Boxes follow the sentence's direction, which would turn "New York" around in Hebrew.
    opposite, foreign = ("ltr", _LEFT_TO_RIGHT) if direction == "rtl" else ("rtl", _RIGHT_TO_LEFT)
    groups = groupby(sentence.tokens, lambda token: bool(foreign.match(token.text)))
    runs = [(is_foreign, list(tokens)) for is_foreign, tokens in groups]
    yield (
        f'<div class="sentence" dir="{direction}" lang="{escape(document.language or "")}">'
        f"<p>{_marked(sentence, mentions, document.text)}</p>\n"
        f'{draw_tree(runs, mentions, right_to_left=direction == "rtl")}<div class="tokens">'
    )
    for is_foreign, tokens in runs:
        yield f'<div class="tokens" dir="{opposite}">' if is_foreign else ""
        yield from map(_token, tokens)
        yield "</div>" if is_foreign else ""
    yield "</div></div>\n"


def _marked(sentence: Sentence, mentions: list[tuple[str, slice]], text: str) -> str:
    """The sentence's text, with its entities marked."""
    words, pieces, end = sentence.words, list[str](), sentence.start
    for category, span in mentions:
        start, before, end = words[span.start].start, end, words[span.stop - 1].end
        mention = f"{escape(text[start:end])}<small>{escape(category)}</small>"
        pieces += escape(text[before:start]), f'<mark class="{entity_class(category)}">{mention}</mark>'
    return "".join(pieces) + escape(text[end : sentence.end])


def _direction(text: str, language: str | None) -> str:
    """A browser would go by the first letter, which is wrong where a foreign name opens the sentence."""
    if not _RIGHT_TO_LEFT.search(text):
        return "ltr"
    if LANGUAGES.get(language, DEFAULT).right_to_left:
        return "rtl"
    return "rtl" if len(_RIGHT_TO_LEFT.findall(text)) >= len(_LEFT_TO_RIGHT.findall(text)) else "ltr"


def _own_direction(text: str) -> str:
    """A token with no letter follows its sentence, which mirrors a bracket to face what it encloses."""
    return ' dir="auto"' if any(map(str.isalpha, text)) else ""


def _token(token: Token) -> str:
    is_low = token.score is not None and token.score < LOW_CONFIDENCE
    others = _alternatives(token) if token.alternatives else ""
    score = f"<small>{token.score:.0%}</small>" if token.score is not None and (is_low or others) else ""
    heading = f"<b{_own_direction(token.text)}>{escape(token.text)}</b>"
    return (
        f'<div class="token{" low" if is_low else ""}">{heading}{_words(token.words)}{score}{others}</div>\n'
    )


def _alternatives(token: Token) -> str:
    """The first one is the token's own analysis."""
    others = [
        f"{_words(each.words)}<small>{each.score:.0%}</small>" for each in (token.alternatives or [])[1:]
    ]
    if not others:
        return ""
    summary = f"{len(others)} other{'s' * (len(others) > 1)}"
    return f'<details><summary dir="ltr">{summary}</summary>{"".join(others)}</details>'


def _words(words: list[Word]) -> str:
    columns = [
        _word(
            word.form, word.lemma, word.upos, _details(word) if word.labels else word.feats, bool(word.text)
        )
        for word in words
    ]
    return f'<div class="words">{"".join(columns)}</div>'


def _details(word: Word) -> str:
    labels = [f"{name}={value}" for name, value in (word.labels or {}).items()]
    return "|".join([word.feats, *labels] if word.feats else labels)


@lru_cache(maxsize=1 << 15)
def _word(form: str, lemma: str | None, upos: str | None, details: str | None, is_written: bool) -> str:
    kind = "word" if is_written else "word unwritten"
    markup = f'<div class="{kind}"{_own_direction(form)}><span>{escape(form)}</span>'
    if lemma:
        markup += f'<span class="lemma">{escape(lemma)}</span>'
    if upos:
        markup += f'<span class="upos">{escape(upos)}</span>'
    if details:
        markup += "<small>" + escape(details).replace("|", "\n") + "</small>"
    return markup + "</div>"
