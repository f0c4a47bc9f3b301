"""Training sentences, reduced to normalised tokens with their gold words."""

from collections.abc import Iterable
from typing import NamedTuple

from hf_mrl.documents import Sentence, Token
from hf_mrl.inputs.characters import LONGEST_TOKEN, shorten
from hf_mrl.inputs.windows import cut_windows
from hf_mrl.text.normalizer import Normalizer


class AnnotatedWord(NamedTuple):
    form: str
    lemma: str | None
    upos: str | None
    feats: str | None
    xpos: str | None
    labels: tuple[tuple[str, str], ...]

    def label(self, column: str) -> str | None:
        """None where the gold is missing. A word without one of the extra labels has the empty one."""
        return (
            getattr(self, column)
            if column in ("upos", "feats", "xpos")
            else dict(self.labels).get(column, "")
        )


class AnnotatedToken(NamedTuple):
    text: str
    words: tuple[AnnotatedWord, ...]


Annotated = list[AnnotatedToken]


def annotate(sentences: Iterable[Sentence], normalizer: Normalizer) -> list[Annotated]:
    """One example a sentence, or several for a very long one. Equal tokens share one object."""
    known: dict[object, AnnotatedToken] = {}
    examples = []
    for sentence in sentences:
        tokens = []
        for token in sentence.tokens:
            words = [
                (w.form, w.lemma, w.upos, w.feats, w.xpos, w.labels and str(w.labels)) for w in token.words
            ]
            key = (token.text, *words)
            tokens.append(known.get(key) or known.setdefault(key, _annotate(token, normalizer)))
        examples += [tokens[each.start : each.start + each.size] for each in cut_windows([len(tokens)])]
    return examples


def _annotate(token: Token, normalizer: Normalizer) -> AnnotatedToken:
    text = normalizer.normalize(token.text)
    words = [
        AnnotatedWord(
            normalizer.normalize(word.form),
            word.lemma and normalizer.normalize(word.lemma),
            word.upos,
            word.feats if word.feats is None else "|".join(sorted(word.feats.split("|"), key=str.lower)),
            word.xpos,
            tuple(sorted((word.labels or {}).items())),
        )
        for word in token.words
    ]
    if len(text) > LONGEST_TOKEN:
        text, words = shorten(text), [words[0]._replace(lemma=None)]
    return AnnotatedToken(text, (words[0]._replace(form=text),) if len(words) == 1 else tuple(words))
