"""`CatsProcessor`: the vocabularies of a CATS model, and its inputs."""

from collections.abc import Container, Iterable, Sequence
from copy import copy
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np

from hf_mrl.heads import HEADS, LemmaHead, TagHead
from hf_mrl.heads.edits import Edit, EditSet, Layout, plan_words, splitting_edits
from hf_mrl.heads.head import Head, SentenceHead
from hf_mrl.models.cats.forms import Spellings
from hf_mrl.models.cats.hints import HINT_BUCKETS, Hints
from hf_mrl.models.cats.marks import Marks
from hf_mrl.models.processing import MrlProcessor
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import Array, Arrays, BoundedCache, lengths_of, padded, positions
from hf_mrl.nn.subwords import Subwords
from hf_mrl.text.splitter import Splitter


class CatsProcessor(MrlProcessor):
    """`hf_mrl.prepare_cats` learns one from a treebank.

    Args:
        edits: those that split a token.
        insertions: the texts that they add to a word.
        heads: in the order of `HEADS`.
        schemes: the names of the schemes that it learned, if there are several. It answers in the first.
        subwords, hints: a teacher's word pieces, and its outside analysers.
    """

    model_type = "cats"

    def __init__(
        self,
        splitter: Splitter,
        *,
        characters: CharacterVocabulary,
        edits: EditSet,
        insertions: Iterable[str],
        heads: Iterable[Head],
        schemes: Sequence[str] = (),
        marks: Marks | None = None,
        spellings: Spellings | None = None,
        subwords: Subwords | None = None,
        hints: Hints | None = None,
    ) -> None:
        super().__init__(splitter)
        self.characters, self.scripts, self.edits = characters, characters.scripts, edits
        self.insertions = {text: index for index, text in enumerate(dict.fromkeys(insertions))}
        self.schemes, self.scheme = list(schemes), 0
        self._use(heads)
        if self.lemmas:
            self.splitter = splitter.with_options(knows=self.lemmas.knows)
        self.marks, self.spellings = marks or Marks({}, {}), spellings or Spellings()
        self.subwords, self.hints = subwords, hints
        self._layouts: BoundedCache[tuple[Edit, ...], Layout] = BoundedCache(20_000)

    def _use(self, heads: Iterable[Head]) -> None:
        self.heads: dict[str, Any] = {head.name: head for head in heads}
        self.tags: TagHead = self.heads[TagHead.name]
        self.lemmas: LemmaHead | None = self.heads.get(LemmaHead.name)
        self.sentence_heads = [head for head in self.heads.values() if isinstance(head, SentenceHead)]

    def answering(self, *, scheme: int = 0, without: Container[str] = ()) -> Self:
        """A copy for prediction alone, in this one of its `schemes` and `without` the heads so named."""
        twin = copy(self)
        twin._use(copy(head) for name, head in self.heads.items() if name not in without)
        for each in (twin, *twin.heads.values()):
            each.scheme = scheme
        return twin

    @property
    def fields(self) -> tuple[str, ...]:
        names = [name for head in self.heads.values() for name in head.fields]
        return ("form", *sorted(names, key="lemma".__ne__))

    def model_sizes(self) -> dict[str, Any]:
        return {
            "labels": self.tags.labels,
            "heads": {head.name: head.sizes() for head in self.sentence_heads},
            "num_characters": len(self.characters.characters) + 1,
            "num_strings": len(self.characters.strings) + 1,
            "num_edits": len(self.edits),
            "num_insertions": len(self.insertions),
            "num_lemma_edits": len(self.lemmas.edits) if self.lemmas else 0,
            "num_schemes": max(len(self.schemes), 1),
            "num_hint_buckets": HINT_BUCKETS if self.hints else 0,
        }

    def encode_tokens(self, tokens: Sequence[str], schemes: Sequence[int] = ()) -> Arrays:
        """The inputs of the character encoder, for distinct normalised tokens, each in its scheme or ours."""
        inputs = self.characters.encode(tokens) | (self.hints.encode(tokens) if self.hints else {})
        if self.schemes[1:]:
            inputs["schemes"] = np.repeat(schemes or [self.scheme] * len(tokens), lengths_of(tokens))
        return inputs

    def encode_sentences(self, tokens: Sequence[str], types: Array, lengths: Array) -> Arrays:
        """The inputs of the `contextualize` stage, for sentences of `tokens[types]` laid end to end."""
        pieces = self.subwords.encode(tokens, types, lengths) if self.subwords else {}
        return {"types": types, **positions(lengths), **pieces}

    def spell(self, texts: Sequence[Sequence[str]], *, closed: bool = False) -> Array:
        """The attention decoder's symbols for each token's words, padded with `MISSING`."""
        space, ids, fold = len(self.characters.characters) + 1, self.characters.ids, self.characters.fold
        rows = [[symbol for word in words for symbol in (space, *ids(fold(word)))][1:] for words in texts]
        return padded([row + [space + 1] * closed for row in rows])

    def layout_of_forms(self, token: str, forms: Sequence[str]) -> Layout:
        return self.layout(tuple(splitting_edits(token, forms)))

    def layout(self, edits: tuple[Edit, ...]) -> Layout:
        return self._layouts.get(edits) or self._layouts.add(
            edits, Layout.of(plan_words(edits), self.insertions)
        )

    def save_vocabulary(self, folder: Path) -> dict[str, Any]:
        if self.subwords:
            self.subwords.save(folder)
        return {
            **self.characters.to_dict(),
            "edits": self.edits.to_dict(),
            "insertions": list(self.insertions),
            **{key: value for head in self.heads.values() for key, value in head.to_dict().items()},
            "schemes": self.schemes,
            "marks": asdict(self.marks),
            "spellings": asdict(self.spellings),
            "subwords": self.subwords is not None,
            "analysers": self.hints.names if self.hints else [],
        }

    @classmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: Path) -> Self:
        characters = CharacterVocabulary.from_dict(vocabulary, splitter.normalizer)
        return cls(
            splitter,
            characters=characters,
            edits=EditSet.from_dict(vocabulary["edits"]),
            insertions=vocabulary["insertions"],
            heads=filter(None, (kind.from_dict(vocabulary, characters) for kind in HEADS)),
            schemes=vocabulary.get("schemes", ()),
            marks=Marks(**vocabulary["marks"]),
            spellings=Spellings(**vocabulary.get("spellings", {})),
            subwords=Subwords.load(folder) if vocabulary["subwords"] else None,
            hints=Hints(vocabulary["analysers"]) if vocabulary["analysers"] else None,
        )
