"""Several treebanks and entity corpora as one training set: which files go together, and what they share."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hf_mrl.documents import Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.training.entity_corpora import Named, WordGuesser, letters, only_labels, spellings, with_mentions
from hf_mrl.training.treebank import Treebank, is_entity_corpus

_UD_CODE = re.compile(r"[a-z]{2,3}_[a-z0-9]+(?=-)")


def ud_code(path: Path) -> str | None:
    """The treebank that a file name of UD's tells, such as he_htb."""
    named = _UD_CODE.match(path.name)
    return named[0] if named and re.search("-(ud|dev)-", path.name) else None


def group_files(options: Iterable[Sequence[Path]], encoding: str) -> list[list[Path]]:
    """The files of each treebank, from those of each `--train` option.

    An option's files are one treebank, except that each entity corpus and each UD treebank is its own.
    """
    groups: dict[object, list[Path]] = {}
    for place, paths in enumerate(options):
        code = next(filter(None, map(ud_code, paths)), None)
        for path in paths:
            code = ud_code(path) or code
            groups.setdefault(path if is_entity_corpus(path, encoding) else (place, code), []).append(path)
    return list(groups.values())


def assign_dev(groups: Sequence[Sequence[Path]], paths: Sequence[Path], encoding: str) -> list[Path | None]:
    """A dev file goes to the treebank that has its UD name or its folder, or else to the next of its kind."""
    found: list[Path | None] = [None] * len(groups)
    for path in paths:
        kind, code = is_entity_corpus(path, encoding), ud_code(path)
        free = [place for place, taken in enumerate(found) if not taken]
        if not free:
            raise HfMrlError(f"--dev takes one file for each treebank, and none is left for {path}")
        ranks = {
            place: (
                is_entity_corpus(groups[place][0], encoding) == kind,
                code is not None and code in map(ud_code, groups[place]),
                place == 0 or path.parent == groups[place][0].parent,
            )
            for place in free
        }
        found[max(free, key=ranks.__getitem__)] = path
    return found


def mix(treebanks: Sequence[Treebank], normalizer: Normalizer, base: Any = None) -> list[Treebank]:
    """The treebanks, and behind them what is left of the entity corpora, which then have words too.

    A corpus gives its labels to the sentences that it shares with a treebank. No treebank keeps a sentence
    of another's dev set.
    """
    mixed = [each.having(list(each.sentences)) for each in treebanks if not each.labels_only]
    if len(treebanks) > 1 or not mixed:
        mixed += _add_words([each for each in treebanks if each.labels_only], mixed, normalizer, base)
        held_out = [{key for sentence in each.dev for key in spellings(sentence)} for each in mixed]
        for place, each in enumerate(mixed):
            others = set().union(*held_out[:place], *held_out[place + 1 :])
            each.sentences = [one for one in each.sentences if others.isdisjoint(spellings(one))]
    return mixed


def without_texts(treebanks: Sequence[Treebank], texts: Iterable[str]) -> list[Treebank]:
    """The treebanks, less their training sentences that have the letters of one of `texts`."""
    barred = set(map(letters, texts))

    def is_free(each: Any) -> bool:
        return barred.isdisjoint([letters(each.text)] if isinstance(each, Named) else spellings(each))

    return [each.having(list(filter(is_free, each.sentences))) if barred else each for each in treebanks]


def _add_words(
    corpora: Sequence[Treebank], treebanks: Sequence[Treebank], normalizer: Normalizer, base: Any
) -> Iterable[Treebank]:
    guess = WordGuesser(treebanks[0].sentences if treebanks else [], normalizer, base) if corpora else None
    places: dict[str, tuple[Any, int]] = {
        key: (part, place)
        for each in (treebanks if corpora else ())
        for part in (list(each.dev), each.sentences)
        for place, sentence in enumerate(part)
        for key in spellings(sentence)
    }
    for corpus in corpora:
        assert guess is not None
        parts: list[list[Sentence]] = [[], []]
        for kept, given in zip(parts, (corpus.sentences, corpus.dev), strict=True):
            for named in given:
                if found := places.get(letters(named.text)):
                    part, place = found
                    if given is corpus.dev:
                        kept.append(with_mentions(part[place], named))
                    else:
                        part[place] = with_mentions(part[place], named)
            guessed = guess([each for each in given if letters(each.text) not in places])
            # With no treebank, the base's own analysis is what keeps it from forgetting the rest.
            kept += guessed if base and not treebanks else map(only_labels, guessed)
        yield corpus.having(*parts)
