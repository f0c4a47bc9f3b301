"""The scores of the CoNLL 2018 shared task, for output with or without trees.

Words are aligned by span, and by longest common subsequence in multiword tokens.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from hf_mrl.documents import Word
from hf_mrl.scoring.pairing import (
    Annotated,
    Side,
    Span,
    common_length,
    pair_sides,
    paired_spans,
    without_spaces,
)
from hf_mrl.scoring.score import Score, tally

# fmt: off
UNIVERSAL_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood",
    "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm",
    "Voice",
})
_CONTENT_RELATIONS = frozenset({
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep", "discourse",
    "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj", "nummod", "obj",
    "obl", "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
})
# fmt: on
_FUNCTION_RELATIONS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})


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


Agreement = Callable[[Node, Node], bool]


def conll18_scores(gold: Annotated, predicted: Annotated) -> dict[str, Score]:
    """Tokens, Sentences, Words, UPOS, XPOS, UFeats, AllTags and Lemmas, as the official scorer gives them.

    UAS, LAS, CLAS, MLAS and BLEX follow if both sides have trees.

    Args:
        gold: a document, or any number of documents or sentences.
        predicted: the same text as a system has analysed it, whose boundaries may all differ.
    """
    gold_side, predicted_side = pair_sides(gold, predicted)
    count = len(gold_side.sentences)
    gold_tokens, predicted_tokens = ([t.span for t in side.tokens] for side in (gold_side, predicted_side))
    sides = _align_words(gold_side, predicted_side)
    scores = {
        "Tokens": _span_score(gold_tokens, predicted_tokens, count),
        "Sentences": _span_score(gold_side.sentence_spans, predicted_side.sentence_spans, count),
        **_word_scores(_WORD_METRICS, *sides, count),
    }
    if all(any(node.word.head is not None for node in nodes) for nodes in sides):
        scores |= _word_scores(_TREE_METRICS, *sides, count)
        gold_content, predicted_content = ([n for n in nodes if _is_content(n)] for nodes in sides)
        scores |= _word_scores(_CONTENT_METRICS, gold_content, predicted_content, count)
    return scores


def _span_score(gold: Sequence[Span], predicted: Sequence[Span], count: int) -> Score:
    correct = [gold[g] for g, p in paired_spans(gold, predicted) if g is not None and p is not None]
    return Score(*(tally((s.gold_sentence for s in spans), count) for spans in (correct, predicted, gold)))


def _word_scores(
    metrics: dict[str, Agreement], gold: Sequence[Node], predicted: Sequence[Node], count: int
) -> dict[str, Score]:
    pairs = [(node.gold, node) for node in predicted if node.gold]
    totals = [tally((node.gold_sentence for node in nodes), count) for nodes in (predicted, gold)]
    return {
        name: Score(tally((g.gold_sentence for g, p in pairs if agree(g, p)), count), *map(list, totals))
        for name, agree in metrics.items()
    }


@lru_cache(maxsize=1 << 12)
def _universal(feats: str | None) -> list[str]:
    return sorted(item for item in (feats or "").split("|") if item.partition("=")[0] in UNIVERSAL_FEATURES)


def _relation(node: Node) -> str:
    return (node.word.deprel or "_").partition(":")[0]


def _is_content(node: Node) -> bool:
    return _relation(node) in _CONTENT_RELATIONS


def _upos(gold: Node, predicted: Node) -> bool:
    return (gold.word.upos or "_") == (predicted.word.upos or "_")


def _xpos(gold: Node, predicted: Node) -> bool:
    return (gold.word.xpos or "_") == (predicted.word.xpos or "_")


def _feats(gold: Node, predicted: Node) -> bool:
    return _universal(gold.word.feats) == _universal(predicted.word.feats)


def _lemma(gold: Node, predicted: Node) -> bool:
    return gold.word.lemma in (None, "_", predicted.word.lemma)


def _head(gold: Node, predicted: Node) -> bool:
    if gold.parent and predicted.parent:
        return predicted.parent.gold is gold.parent
    return gold.word.head == predicted.word.head == 0


def _labelled_head(gold: Node, predicted: Node) -> bool:
    return _head(gold, predicted) and _relation(gold) == _relation(predicted)


def _tagged_head(gold: Node, predicted: Node) -> bool:
    return _labelled_head(gold, predicted) and _upos(gold, predicted) and _feats(gold, predicted)


def _function_words(gold: Node, predicted: Node) -> bool:
    left, right = ([c for c in n.children if _relation(c) in _FUNCTION_RELATIONS] for n in (gold, predicted))
    return left == [child.gold for child in right] and all(map(_tagged_head, left, right))


_WORD_METRICS: dict[str, Agreement] = {
    "Words": lambda g, p: True,
    "UPOS": _upos,
    "XPOS": _xpos,
    "UFeats": _feats,
    "AllTags": lambda g, p: _upos(g, p) and _xpos(g, p) and _feats(g, p),
    "Lemmas": _lemma,
}
_TREE_METRICS: dict[str, Agreement] = {"UAS": _head, "LAS": _labelled_head}
_CONTENT_METRICS: dict[str, Agreement] = {
    "CLAS": _labelled_head,
    "MLAS": lambda g, p: _tagged_head(g, p) and _function_words(g, p),
    "BLEX": lambda g, p: _labelled_head(g, p) and _lemma(g, p),
}


def _align_words(gold: Side, predicted: Side) -> tuple[list[Node], list[Node]]:
    """Both sides' words, with `gold` set on each predicted one that is aligned."""
    gold_nodes, predicted_nodes = _nodes(gold), _nodes(predicted)
    for node in gold_nodes:
        node.gold = node
    for left, right in _aligned(gold_nodes, predicted_nodes):
        right.gold = left
    return gold_nodes, predicted_nodes


def _nodes(side: Side) -> list[Node]:
    nodes = [Node(word, *span, token.is_multiword) for span, token, *_ in side.tokens for word in token.words]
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
    g, p, remaining = 0, 0, common_length(left, right)
    while remaining:
        if left[g] == right[p]:
            yield gold[g], predicted[p]
            g, p, remaining = g + 1, p + 1, remaining - 1
        elif common_length(left[g + 1 :], right[p:]) == remaining:
            g += 1
        else:
            p += 1


def _key(node: Node) -> str:
    return (node.word.form if node.in_multiword else without_spaces(node.word.form)).lower()
