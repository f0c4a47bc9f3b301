"""A token's analysis with its stem left out, so that it can be tried on other tokens."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from hf_mrl.heads.edits import rewriting_edits
from hf_mrl.lattices.lattice import Path, make_morpheme


class Rewrite(NamedTuple):
    """A pattern whose groups are the letters kept, and a format string that puts them in their new places."""

    pattern: str
    output: str

    def apply(self, text: str) -> str | None:
        if self == KEEP:
            return text or None
        match = _compiled(self.pattern).fullmatch(text)
        return self.output.format(*match.groups()) if match else None

    @property
    def edges(self) -> tuple[str, str]:
        """The first letter and the ending that a text must have. Either may be empty."""
        literals = [re.sub(r"\\(.)", r"\1", part) for part in re.split(r"\(\.\+?\)", self.pattern)]
        return literals[0][:1], literals[-1]


KEEP = Rewrite("(.+)", "{}")


class Prefix(NamedTuple):
    """The words before the host, and the letters that they take from the token."""

    letters: str
    words: Path


class Template(NamedTuple):
    """How the rest of a token, its body, becomes the host word and the suffix words after it."""

    form: Rewrite
    lemma: Rewrite | None
    lowers_lemma: bool
    upos: str | None
    xpos: str | None
    feats: str
    suffixes: Path

    def apply(self, body: str, lowered: str) -> Path | None:
        form_rule, lemma_rule, lowers_lemma, upos, xpos, feats, suffixes = self
        form = form_rule.apply(body)
        lemma = lemma_rule and lemma_rule.apply(lowered if lowers_lemma else body)
        if form is None or (lemma_rule and lemma is None):
            return None
        return (make_morpheme((form, lemma or None, upos, xpos, feats)), *suffixes)


def find_host(token: str, forms: Sequence[str], clitics: Mapping[str, int]) -> tuple[int, int]:
    """The index of the word that the others lean on, and where its letters start in the token.

    `clitics` counts the split tokens that each form occurs in. The host is the word that occurs in fewest.
    """
    if len(forms) == 1:
        return 0, 0
    ranks = [(clitics.get(form, 0), -len(form)) for form in forms]
    index = ranks.index(min(ranks))
    if index == len(forms) - 1 and token.endswith(forms[-1]):
        return index, len(token) - len(forms[-1])
    start = 0
    for form in forms[:index]:
        if token.startswith(form, start, len(token) - 1):
            start += len(form)
    return index, start


def make_template(body: str, lowered: str, words: Path) -> Template:
    host = words[0]
    lowers = host.lemma is not None and host.lemma == host.lemma.lower()
    lemma = learn_rewrite(lowered if lowers else body, host.lemma) if host.lemma else None
    return Template(learn_rewrite(body, host.form), lemma, lowers, *host[2:], words[1:])


@lru_cache(maxsize=200_000)
def learn_rewrite(source: str, target: str) -> Rewrite:
    """The rewrite of `source` as `target`. Its longest run of kept letters stands for a run of any length."""
    if source == target:
        return KEEP
    steps: list[tuple[str, str] | None] = []  # (dropped, written), or None for a kept letter
    for letter, edit in zip(source, rewriting_edits(source, target), strict=True):
        steps += [("", edit.before)] * bool(edit.before)
        steps.append((letter, "") if edit.drops else None)
        steps += [("", edit.after)] * bool(edit.after)
    runs = [list(run) for _, run in groupby(steps, key=lambda step: step is None)]
    stem = max((run for run in runs if run[0] is None), key=len, default=None)
    pattern = output = ""
    for run in runs:
        for step in run[:1] if run is stem else run:
            pattern += re.escape(step[0]) if step else "(.+)" if run is stem else "(.)"
            output += step[1].replace("{", "{{").replace("}", "}}") if step else "{}"
    return Rewrite(pattern, output)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.DOTALL)
