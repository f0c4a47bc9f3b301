"""The CoNLL 2018 alignment of words: by span, and by longest common subsequence in multiword tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hf_mrl.documents import Word
from hf_mrl.scoring.pairing import Side, without_spaces


@dataclass(slots=True, eq=False)
class Node:
    """A word with its token's span and its place in the tree. A gold node is its own `gold`."""

    word: Word
    start: int
    end: int
    gold_sentence: int
    in_multiword: bool
    gold: "Node | None" = None
    parent: "Node | None" = None
    children: "list[Node]" = field(default_factory=list)


def align_words(gold: Side, predicted: Side) -> tuple[list[Node], list[Node]]:
    """Both sides' words, with `gold` set on each predicted one that is aligned."""
    gold_nodes, predicted_nodes = _nodes(gold), _nodes(predicted)
    for node in gold_nodes:
        node.gold = node
    for left, right in _aligned(gold_nodes, predicted_nodes):
        right.gold = left
    return gold_nodes, predicted_nodes


def _nodes(side: Side) -> list[Node]:
    nodes = [Node(word, *span, token.is_multiword) for span, token, _ in side.tokens for word in token.words]
    first = 0
    for sentence in side.sentences:
        count = sum(len(token.words) for token in sentence.tokens)
        for node in nodes[first : first + count]:
            if node.word.head and 0 < node.word.head <= count:
                node.parent = nodes[first + node.word.head - 1]
                node.parent.children.append(node)
        first += count
    return nodes


def _aligned(gold: Sequence[Node], predicted: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    g = p = 0
    while g < len(gold) and p < len(predicted):
        left, right = gold[g], predicted[p]
        if left.in_multiword or right.in_multiword:
            # A plain word that starts before the multiword token is no part of its region.
            first_g = g + (not left.in_multiword and left.start < right.start)
            first_p = p + (not right.in_multiword and right.start < left.start)
            end = left.end if left.in_multiword else right.end
            stop_g, stop_p = _region_end(gold, predicted, first_g, first_p, end)
            yield from _common_subsequence(gold[first_g:stop_g], predicted[first_p:stop_p])
            g, p = (stop_g, stop_p) if (stop_g, stop_p) != (g, p) else (g + 1, p + 1)
        elif left.start == right.start and left.end == right.end:
            yield left, right
            g, p = g + 1, p + 1
        elif left.start <= right.start:
            g += 1
        else:
            p += 1


def _region_end(gold: Sequence[Node], predicted: Sequence[Node], g: int, p: int, end: int) -> tuple[int, int]:
    """Take words from both sides until no multiword token reaches further."""
    while _inside(gold, g, end) or _inside(predicted, p, end):
        if g < len(gold) and (p == len(predicted) or gold[g].start <= predicted[p].start):
            node, g = gold[g], g + 1
        else:
            node, p = predicted[p], p + 1
        if node.in_multiword:
            end = max(end, node.end)
    return g, p


def _inside(nodes: Sequence[Node], index: int, end: int) -> bool:
    if index >= len(nodes):
        return False
    return nodes[index].start < end if nodes[index].in_multiword else nodes[index].end <= end


def _common_subsequence(gold: Sequence[Node], predicted: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """Ties are broken as the official scorer breaks them, since they decide whose tags are compared."""
    left, right = [_key(node) for node in gold], [_key(node) for node in predicted]
    if left == right:
        yield from zip(gold, predicted, strict=True)
        return
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for g in reversed(range(len(left))):
        for p in reversed(range(len(right))):
            matched = longest[g + 1][p + 1] + 1 if left[g] == right[p] else 0
            longest[g][p] = max(matched, longest[g + 1][p], longest[g][p + 1])
    g = p = 0
    while g < len(left) and p < len(right):
        if left[g] == right[p]:
            yield gold[g], predicted[p]
            g, p = g + 1, p + 1
        elif longest[g][p] == longest[g + 1][p]:
            g += 1
        else:
            p += 1


def _key(node: Node) -> str:
    return (node.word.form if node.in_multiword else without_spaces(node.word.form)).lower()
