"""The head for lemmas: a dictionary for the words of the treebank, and edits for all others."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from hf_mrl.heads.edits import ANY_LETTER, COPY, Edit, EditSet, Layout, WordPlan, rewriting_edits
from hf_mrl.heads.gold import AnnotatedToken, AnnotatedWord, GoldBatch, Target, TrainingText
from hf_mrl.heads.head import Head, Rows, layer_rows, lemmas_agree
from hf_mrl.heads.lemmas.lexicon import LemmaList, Lexicon, joined_lists, labelled_lemmas, list_lemmas
from hf_mrl.heads.tags import TagHead, Tags
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import MISSING, Array, Arrays, flatten, lengths_of, owners_of, positions, ranges
from hf_mrl.runtime.backend import Backend
from hf_mrl.text.normalizer import Normalizer, nfc
from hf_mrl.text.token_kinds import is_private, stem_of

_DROP = Edit(drops=ANY_LETTER)
_MOST_EDITS = 600
_LEMMAS_TRIED = 4
# A word's form, the letters of its token that it covers, and those before them. A word that must not be
# rewritten covers none.
Spelt = tuple[str, str, str]


class LemmaHead(Head):
    """`dictionary` has the commonest lemma by form and UPOS, and by features too where they change it.

    `listed` has more lemmas, which the edits prefer to unknown ones.
    """

    name = "lemmatizer"
    fields = ("lemma",)

    def __init__(
        self,
        edits: EditSet,
        dictionary: dict[str, str],
        characters: CharacterVocabulary,
        listed: LemmaList | None = None,
    ) -> None:
        self.edits, self.dictionary, self.characters = edits, dictionary, characters
        self.listed = listed or {}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.dictionary, self.listed, self.characters.normalizer)

    def knows(self, word: str) -> bool:
        return word in self.lexicon

    def add_lemmas(self, pairs: Iterable[tuple[str, str]]) -> None:
        """List these lemmas, each with its UPOS."""
        self.listed = joined_lists(self.listed, list_lemmas(pairs, self.characters))
        vars(self).pop("lexicon", None)

    @classmethod
    def fit(cls, text: TrainingText) -> Self | None:
        """All the text teaches edits. Only gold enters the dictionary, and no invented text the list."""
        votes: Mapping[str, Counter[str]] = defaultdict(Counter)
        rewrites = []
        for token, plans in text.plans.items():
            for word, lemma, edits in _gold_lemmas(token, plans, text.characters):
                rewrites += [edits] if edits else []
                if lemma and token in text.gold and not is_private(f"{word.form}\t{lemma}"):
                    key = _key(word.form, word.upos, token.scheme)
                    votes[key][lemma] += text.gold[token]
                    votes[f"{key}\t{word.feats}"][lemma] += text.gold[token]
        best = {key: lemmas.most_common(1)[0][0] for key, lemmas in votes.items()}
        dictionary = {key: lemma for key, lemma in best.items() if best.get(key.rpartition("\t")[0]) != lemma}
        edit_set = EditSet.fit(rewrites, most=_MOST_EDITS, least_count=2)
        listed = list_lemmas(labelled_lemmas(text.labelled, text.characters.normalizer), text.characters)
        return cls(edit_set, dictionary, text.characters, listed) if dictionary else None

    @classmethod
    def from_dict(cls, vocabulary: Mapping[str, Any], characters: CharacterVocabulary) -> Self | None:
        if not (edits := vocabulary.get("lemma_edits")):
            return None
        return cls(EditSet.from_dict(edits), vocabulary["dictionary"], characters, vocabulary.get("lemmas"))

    def to_dict(self) -> dict[str, Any]:
        return {"lemma_edits": self.edits.to_dict(), "dictionary": self.dictionary, "lemmas": self.listed}

    @classmethod
    def network(cls, config: Any) -> Any:
        from hf_mrl.heads.lemmas.network import Lemmatizer

        return Lemmatizer(config) if config.num_lemma_edits else None

    def answers(self, token: AnnotatedToken, layout: Layout) -> list[int]:
        """An edit for each letter of the token."""
        gold = zip(layout.plans, _gold_lemmas(token, layout.plans, self.characters), strict=True)
        ids = [self.edits.ids(edits) or [MISSING] * (plan.end - plan.start) for plan, (_, _, edits) in gold]
        return [id for each in ids for id in each]

    def targets(self, batch: GoldBatch) -> Arrays:
        """A lemma does not depend on its context, so each distinct token counts once."""
        labels = batch.earlier[TagHead.name]["labels"][:, np.unique(batch.running, return_index=True)[1]]
        sizes = flatten([plan.end - plan.start for plan in target.layout.plans] for target in batch.targets)
        edits = flatten(target.answers[self.name] for target in batch.targets)
        return {"edits": edits, **_inputs(batch.words, sizes, labels.clip(min=0))}

    def misses(self, target: Target) -> Iterator[str]:
        for word, (start, end, _) in zip(target.token.words, target.layout.plans, strict=True):
            listed = self._look_up(_key(word.form, word.upos, target.token.scheme), word.feats)
            is_reached = self.edits.allows(target.answers[self.name][start:end])
            if word.lemma and (listed != word.lemma if listed else not is_reached):
                yield "lemma"

    def inherit(self, base: Self) -> Self:
        """Nothing unless the two lemmatise alike. The new treebank decides every form that it has."""
        opening = _key("", "", base.scheme).rstrip("\t")
        own = {key[len(opening) :]: each for key, each in base.dictionary.items() if key.startswith(opening)}
        if not lemmas_agree(own, self.dictionary):
            return self
        letters = set("".join(self.dictionary.values()))
        kept = {
            key: lemma
            for key, lemma in own.items()
            if "\t".join(key.split("\t")[:2]) not in self.dictionary
            and "\n" not in key
            and set(lemma).difference(key) <= letters
            and not is_private(f"{key}\t{lemma}")
        }
        edits, listed = self.edits.inherit(base.edits), joined_lists(base.listed, self.listed)
        return type(self)(edits, kept | self.dictionary, self.characters, listed)

    def rows(self) -> dict[str, Rows]:
        return layer_rows("lemmatizer.score", "lemma edits", self.edits.row_keys())

    def decode(
        self,
        backend: Backend,
        words: Sequence[Spelt],
        tags: Sequence[Tags],
        *,
        letters: Array,
        **given: Array,
    ) -> list[str]:
        """Each word's lemma.

        Args:
            letters: the lower-case code points of the characters whose states are given.
            given: those `states`, the words' `word_inputs` as `inputs`, and their tags' ids as `labels`.
        """
        scripts, language = self.characters.scripts, self.characters.normalizer.language
        pairs = zip(words, tags, strict=True)
        found = [self._in_dictionary(word[0], each[0], each[1]) for word, each in pairs]
        unlisted = [i for i, lemma in enumerate(found) if lemma is None and scripts.is_native(words[i][1])]
        if unlisted:
            texts = [words[index][1] for index in unlisted]
            inputs = _inputs(given["inputs"][:, unlisted], lengths_of(texts), given["labels"][:, unlisted])
            [scores] = backend.run(self.name, states=given["states"], **inputs)
            edited = self._edit(texts, [tags[i][0] for i in unlisted], scores, letters[inputs["letters"]])
            for index, best in zip(unlisted, edited, strict=True):
                found[index] = nfc(best)
        lemmas = []
        for lemma, (form, _, prefix), each in zip(found, words, tags, strict=True):
            if lemma != form or not form.isalpha():
                stem = stem_of(form, language)
                lemma = scripts.mend_lemma(lemma or stem or form, stem, each[0], prefix) or stem
            lemmas.append(lemma or form)
        return lemmas

    def _in_dictionary(self, form: str, upos: str | None, feats: str | None) -> str | None:
        if lemma := self._look_up(_key(form, upos, self.scheme), feats):
            return lemma
        same_lemma_form = self.characters.normalizer.rules.same_lemma_form
        other = same_lemma_form(form, upos) if same_lemma_form else None
        return self._look_up(_key(other, upos, self.scheme), feats) if other else None

    def _look_up(self, key: str, feats: str | None) -> str | None:
        lemma = self.dictionary.get(key)
        return lemma and self.dictionary.get(f"{key}\t{feats}", lemma)

    def _edit(self, texts: list[str], tags: list[str | None], scores: Array, letters: Array) -> Iterator[str]:
        """The likeliest lemmas once the known ones have their bonus. An empty one leaves its word alone."""
        sizes, lexicon = lengths_of(texts), self.lexicon
        ids, totals = self.edits.best(scores, letters, sizes)
        chosen = ids.tolist()
        for text, upos, end, total in zip(texts, tags, sizes.cumsum().tolist(), totals.tolist(), strict=True):
            span = slice(end - len(text), end)
            lemma = self._rewrite(text, chosen[span])
            bonus = lexicon.bonus(lemma, upos, text)
            floor = total + bonus - lexicon.most_bonus(upos)
            # The rivals share what probability the best one leaves, which is seldom enough.
            if floor < total and math.exp(floor) + math.exp(total) < 1:
                best = total + bonus
                for score, path in self.edits.ranked(scores[span], letters[span], _LEMMAS_TRIED, floor=floor):
                    rival = self._rewrite(text, path)
                    if (score := score + lexicon.bonus(rival, upos, text)) > best:
                        lemma, best = rival, score
            yield "" if lexicon.is_closed(upos) and lemma not in lexicon else lemma

    def _rewrite(self, letters: str, ids: Sequence[int]) -> str:
        if not any(ids):
            return letters
        edits, normalizer = self.edits.edits, self.characters.normalizer
        lemma = apply_lemma_edits(letters, [edits[id] for id in ids], normalizer)
        spelt = normalizer.rules.lemma_spelling(lemma)
        return lemma if spelt == lemma or lemma == letters or self.lexicon.has_lemma(lemma) else spelt


def _key(form: str, upos: str | None, scheme: int) -> str:
    return f"{scheme}\n{form}\t{upos}" if scheme else f"{form}\t{upos}"


def _inputs(words: Array, sizes: Array, labels: Array) -> Arrays:
    """The network's inputs for these `word_inputs`, of `sizes` letters. `labels` is (columns, words)."""
    given = np.concatenate([words[2:3], labels])
    return {
        "letters": ranges(words[0], sizes),
        "owners": owners_of(sizes),
        "words": given,
        **positions(sizes),
    }


def _gold_lemmas(
    token: AnnotatedToken, plans: Sequence[WordPlan], characters: CharacterVocabulary
) -> Iterator[tuple[AnnotatedWord, str | None, Sequence[Edit]]]:
    """Each word, its lemma without the treebank's slips, and the edits from its letters to that, if any."""
    for word, (start, end, _) in zip(token.words, plans, strict=True):
        letters, stem = token.text[start:end], stem_of(word.form, characters.normalizer.language)
        lemma = word.lemma and characters.scripts.mend_lemma(word.lemma, stem, word.upos, token.text[:start])
        yield word, lemma, lemma_edits(letters, lemma, characters.normalizer) if letters and lemma else ()


@lru_cache(maxsize=400_000)
def lemma_edits(letters: str, lemma: str, normalizer: Normalizer) -> list[Edit]:
    """A plain deletion applies to any letter, so a run of them points at the end of the stem."""
    edits = rewriting_edits(normalizer.lower(letters), normalizer.lower(lemma))
    edits = [_DROP if edit.drops and not edit.after else edit for edit in edits]
    for case in ("", "lower", "title"):
        cased = [edits[0]._replace(case=case), *edits[1:]]
        if apply_lemma_edits(letters, cased, normalizer) == lemma:
            return cased
    return edits


def apply_lemma_edits(letters: str, edits: Sequence[Edit], normalizer: Normalizer) -> str:
    lemma = "".join(
        [
            letter if edit is COPY else edit.before + ("" if edit.drops else letter) + edit.after
            for letter, edit in zip(letters, edits, strict=True)
        ]
    )
    if edits[0].case:
        lemma = normalizer.lower(lemma)
    if edits[0].case == "title":
        lemma = normalizer.upper(lemma[:1]) + lemma[1:]
    return lemma or letters
