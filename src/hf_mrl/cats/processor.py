"""`CatsProcessor`: the vocabularies of a CATS model, and its inputs."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from tokenizers import Tokenizer

from hf_mrl import checkpoints
from hf_mrl.caches import BoundedCache
from hf_mrl.cats.edit_set import EditSet
from hf_mrl.cats.layouts import Layout
from hf_mrl.cats.lemmas import LemmaDictionary
from hf_mrl.cats.marks import Marks
from hf_mrl.cats.spellings import Spellings
from hf_mrl.edits import Edit, plan_words, splitting_edits
from hf_mrl.inputs.characters import CharacterVocabulary
from hf_mrl.inputs.hints import HINT_BUCKETS, Hints
from hf_mrl.inputs.ragged import Array, Arrays, padded, positions
from hf_mrl.inputs.subwords import Subwords
from hf_mrl.processing import MrlProcessor
from hf_mrl.text.splitter import Splitter


class CatsProcessor(MrlProcessor):
    """Learn one from a treebank with `hf_mrl.cats.fitting.fit_processor`."""

    model_type = "cats"

    def __init__(
        self,
        splitter: Splitter,
        *,
        characters: CharacterVocabulary,
        edits: EditSet,
        insertions: Sequence[str],
        labels: dict[str, list[str]],
        lemma_edits: EditSet | None,
        dictionary: LemmaDictionary,
        marks: Marks | None = None,
        spellings: Spellings | None = None,
        subwords: Subwords | None = None,
        hints: Hints | None = None,
    ) -> None:
        super().__init__(splitter)
        self.scripts = characters.scripts
        self.characters, self.edits, self.labels = characters, edits, labels
        self.insertions = {text: index for index, text in enumerate(insertions)}
        self.lemma_edits, self.dictionary = lemma_edits, dictionary
        self.marks = marks or Marks({}, {})
        self.spellings = spellings or Spellings()
        self.subwords, self.hints = subwords, hints
        self._layouts: BoundedCache[tuple[Edit, ...], Layout] = BoundedCache(20_000)

    @property
    def fields(self) -> tuple[str, ...]:
        columns = [name for name, values in self.labels.items() if any(values)]
        return ("form", *(["lemma"] if self.lemma_edits else []), *columns)

    def model_sizes(self) -> dict[str, Any]:
        """The arguments of `CatsConfig` that follow from the vocabularies."""
        return {
            "labels": self.labels,
            "num_characters": len(self.characters.characters) + 1,
            "num_strings": len(self.characters.strings) + 1,
            "num_edits": len(self.edits),
            "num_insertions": len(self.insertions),
            "num_lemma_edits": len(self.lemma_edits or ()),
            "num_hint_buckets": HINT_BUCKETS if self.hints else 0,
        }

    def encode_tokens(self, tokens: Sequence[str]) -> Arrays:
        """The inputs of the `encode` stage, for distinct normalised tokens."""
        return self.characters.encode(tokens) | (self.hints.encode(tokens) if self.hints else {})

    def encode_sentences(self, tokens: Sequence[str], types: Array, lengths: Array) -> Arrays:
        """The inputs of the `contextualize` stage, for sentences of `tokens[types]` laid end to end."""
        pieces = self.subwords.encode(tokens, types, lengths) if self.subwords else {}
        return {"types": types, **positions(lengths), **pieces}

    def spell(self, texts: Sequence[Sequence[str]], *, closed: bool = False) -> Array:
        """The attention decoder's symbols for each token's words, padded with `MISSING`."""
        space = len(self.characters.characters) + 1
        rows = [
            [
                symbol
                for word in words
                for symbol in (space, *self.characters.ids(self.characters.fold(word)))
            ][1:]
            + ([space + 1] if closed else [])
            for words in texts
        ]
        return padded(rows)

    def layout_of_forms(self, token: str, forms: Sequence[str]) -> Layout:
        return self.layout(tuple(splitting_edits(token, forms)))

    def layout(self, edits: tuple[Edit, ...]) -> Layout:
        return self._layouts.get(edits) or self._layouts.add(
            edits, Layout.of(plan_words(edits), self.insertions)
        )

    def save_vocabulary(self, folder: Path) -> dict[str, Any]:
        if self.subwords:
            self.subwords.tokenizer.save(str(folder / checkpoints.TOKENIZER), pretty=False)
        return {
            **self.characters.to_dict(),
            "edits": self.edits.to_dict(),
            "insertions": list(self.insertions),
            "labels": self.labels,
            "lemma_edits": self.lemma_edits and self.lemma_edits.to_dict(),
            "dictionary": self.dictionary.entries,
            "marks": self.marks._asdict(),
            "spellings": asdict(self.spellings),
            "subwords": self.subwords is not None,
            "analysers": self.hints.names if self.hints else [],
        }

    @classmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: Path) -> Self:
        tokenizer = str(folder / checkpoints.TOKENIZER)
        return cls(
            splitter,
            characters=CharacterVocabulary.from_dict(vocabulary, splitter.normalizer),
            edits=EditSet.from_dict(vocabulary["edits"]),
            insertions=vocabulary["insertions"],
            labels=vocabulary["labels"],
            lemma_edits=vocabulary["lemma_edits"] and EditSet.from_dict(vocabulary["lemma_edits"]),
            dictionary=LemmaDictionary(vocabulary["dictionary"]),
            marks=Marks(**vocabulary["marks"]),
            spellings=Spellings(**vocabulary.get("spellings", {})),
            subwords=Subwords(Tokenizer.from_file(tokenizer)) if vocabulary["subwords"] else None,
            hints=Hints(vocabulary["analysers"]) if vocabulary["analysers"] else None,
        )
