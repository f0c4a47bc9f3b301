"""A sentence's tree as an SVG drawing: the words in a row, their arcs above, and their entities below.

Lengths are pixels. No font is at hand, so widths are estimates, and every text is centred on its place.
"""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate

from hf_mrl.documents import Token, Word

# A longer sentence is no sentence that a person would follow, and its drawing would be yards high.
MOST_WORDS_DRAWN = 500

_LETTER, _SMALL_LETTER, _PADDING = 10, 7, 12
_LEVEL, _CORNER, _ARROW = 20, 7, 6
# How far beside a word's middle its dependents' arcs leave, which keeps them off its own arrow.
_FOOT = 7
_COLOURED = {"PER": "person", "ORG": "organisation", "LOC": "place", "GPE": "place", "FAC": "place"}

# Tokens, and whether they are written against the sentence's direction.
Run = tuple[bool, Sequence[Token]]


def entity_class(category: str) -> str:
    return f"entity {_COLOURED.get(category, 'other')}"


def draw_tree(runs: Sequence[Run], mentions: Sequence[tuple[str, slice]], *, right_to_left: bool) -> str:
    """The markup for one sentence, which is empty if it has no tree."""
    words = [word for _, tokens in runs for token in tokens for word in token.words]
    if all(word.head is None for word in words):
        return ""
    if len(words) > MOST_WORDS_DRAWN:
        return f'<p class="note" dir="ltr">A tree of more than {MOST_WORDS_DRAWN} words is not drawn.</p>'
    order = _reading_order(runs)[:: -1 if right_to_left else 1]
    column_of = {place: column for column, place in enumerate(order)}
    shown = [words[place] for place in order]
    # A notebook may have cut off a word's head.
    arcs = [(column_of[w.head - 1], at) for at, w in enumerate(shown) if w.head and w.head <= len(words)]
    edges = list(accumulate(_widths(shown, arcs), initial=0))
    middles = [(edges[column] + edges[column + 1]) // 2 for column in range(len(shown))]
    levels = _levels(arcs, len(shown))
    base = _LEVEL * (max(levels.values(), default=0) + 1) + 4

    shapes = []
    for category, span in mentions:
        columns = [column_of[place] for place in range(span.start, span.stop)]
        shapes.append(_mention(category, edges[min(columns)], edges[max(columns) + 1], base))
    for (head, dependent), level in levels.items():
        shapes.append(_arc(shown[dependent].deprel, middles[head], middles[dependent], base, level))
    for word, middle in zip(shown, middles, strict=True):
        shapes += _word(word, middle, base)
    size = f'width="{edges[-1]}" height="{base + (58 if mentions else 40)}"'
    svg = f'<svg {size} role="img" aria-label="Dependency tree">{"".join(shapes)}</svg>'
    return f'<div class="tree">{svg}</div>\n'


def _reading_order(runs: Sequence[Run]) -> list[int]:
    """The words' places as the sentence's direction meets them."""
    order: list[int] = []
    for is_foreign, tokens in runs:
        places = range(len(order), len(order) + sum(len(token.words) for token in tokens))
        order += reversed(places) if is_foreign else places
    return order


def _widths(words: Sequence[Word], arcs: Sequence[tuple[int, int]]) -> list[int]:
    """Each word has room for its form and tag, and two neighbours for the label between them."""
    widths = [_PADDING + max(_LETTER * len(w.form), _SMALL_LETTER * len(w.upos or "root")) for w in words]
    for head, dependent in arcs:
        first, last = sorted((head, dependent))
        room = sum(widths[first : last + 1]) - (widths[first] + widths[last]) // 2
        needed = _SMALL_LETTER * len(words[dependent].deprel or "") + _FOOT + 2 * _CORNER
        for end in (first, last):
            widths[end] += max(needed - room, 0)
    return widths


def _levels(arcs: Sequence[tuple[int, int]], columns: int) -> dict[tuple[int, int], int]:
    """Each arc runs just above the shorter ones that it shares some of its way with."""
    heights, levels = [0] * columns, {}
    for arc in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])):
        first, last = sorted(arc)
        levels[arc] = max(heights[first:last], default=0) + 1
        heights[first:last] = [levels[arc]] * (last - first)
    return levels


def _arc(relation: str | None, start: int, end: int, base: int, level: int) -> str:
    way, top = 1 if start < end else -1, base - level * _LEVEL
    start, turn = start + way * _FOOT, way * _CORNER
    line = (
        f"M{start} {base}V{top + _CORNER}q0 {-_CORNER} {turn} {-_CORNER}"
        f"H{end - turn}q{turn} 0 {turn} {_CORNER}"
    )
    return _arrow(relation, line, end, base, ((start + end) // 2, top - 3))


def _arrow(relation: str | None, line: str, end: int, base: int, label: tuple[int, int]) -> str:
    """`line`, which goes on down to the word at `end`."""
    return (
        f'<g class="arc"><path d="{line}V{base - _ARROW}"/>'
        f'<path class="tip" d="M{end} {base}l-3 {-_ARROW}h6z"/>{_text("relation", relation, *label)}</g>'
    )


def _word(word: Word, middle: int, base: int) -> Iterator[str]:
    if word.head == 0:
        yield _arrow(word.deprel, f"M{middle} 15", middle, base, (middle, 11))
    yield _text("form" if word.text else "form hidden", word.form, middle, base + 19)
    yield _text("tag", word.upos, middle, base + 34)


def _mention(category: str, left: int, right: int, base: int) -> str:
    box = f'<rect x="{left + 2}" y="{base + 2}" width="{right - left - 4}" height="52" rx="5"/>'
    label = _text("category", category, (left + right) // 2, base + 49)
    return f'<g class="{entity_class(category)}">{box}{label}</g>'


def _text(kind: str, text: str | None, x: int, y: int) -> str:
    return f'<text class="{kind}" x="{x}" y="{y}">{escape(text)}</text>' if text else ""
