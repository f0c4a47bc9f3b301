"""The aligned-segment scores of the CoNLL 2018 shared task, for output with or without trees."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from hf_mrl.scoring.pairing import Annotated, Span, pair_sides, paired_spans
from hf_mrl.scoring.score import Score, tally
from hf_mrl.scoring.word_alignment import Node, align_words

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

Agreement = Callable[[Node, Node], bool]


def conll18_scores(gold: Annotated, predicted: Annotated) -> dict[str, Score]:
    """Tokens, Sentences, Words, UPOS, XPOS, UFeats, AllTags and Lemmas, as the official scorer gives them.

    UAS, LAS, CLAS, MLAS and BLEX follow if both sides have trees.
    """
    gold_side, predicted_side = pair_sides(gold, predicted)
    count = len(gold_side.sentences)
    gold_tokens, predicted_tokens = ([t.span for t in side.tokens] for side in (gold_side, predicted_side))
    sides = align_words(gold_side, predicted_side)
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
