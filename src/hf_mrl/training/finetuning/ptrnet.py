"""A PtrNetMD model for a new treebank, from one that is trained."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import Any

from hf_mrl.heads.head import Rows, label_pieces, lemmas_agree
from hf_mrl.lattices import Morpheme, Path
from hf_mrl.models.ptrnet.label_map import SAME_FORM, LabelMap
from hf_mrl.models.ptrnet.modeling import PtrNetForLatticeDisambiguation
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.models.ptrnet.treebank_analyser import AnalysedToken
from hf_mrl.training.finetuning.base_model import character_rows, rebuild, transplant


class Inventory:
    """The pieces of a treebank's analyses, against which a base model's are checked."""

    def __init__(self, tokens: Iterable[AnalysedToken]) -> None:
        distinct = dict.fromkeys(tokens)
        self.words = [word for _, path in distinct for word in path]
        self.tags = {(word.upos, word.xpos) for word in self.words}
        self.features = label_pieces(word.feats for word in self.words)
        self.added = set().union(*starmap(_added_letters, distinct))
        self.letters = {letter for word in self.words for letter in word.form}
        self.has_xpos = any(word.xpos for word in self.words)
        self.has_lemmas = any(word.lemma for word in self.words)

    def restate(self, word: Morpheme) -> Morpheme | None:
        """Without the columns that the treebank leaves empty, or None if it has other labels."""
        word = word._replace(
            lemma=word.lemma if self.has_lemmas else None,
            xpos=word.xpos if self.has_xpos else None,
            feats=word.feats if any(self.features) else "",
        )
        fits = (word.upos, word.xpos) in self.tags and label_pieces([word.feats]) <= self.features
        return word if fits else None


def inherited_tokens(base: PtrNetProcessor, tokens: Sequence[AnalysedToken]) -> Iterator[AnalysedToken]:
    """Those of the base's treebank that the new one, of `tokens`, could have had too."""
    inventory, old = Inventory(tokens), list(base.analyser.tokens())
    if inventory.has_lemmas and not lemmas_agree(
        _lemmas(word for _, path in old for word in path), _lemmas(inventory.words)
    ):
        return
    for token, path in old:
        words = tuple(filter(None, map(inventory.restate, path)))
        if len(words) == len(path) and _added_letters(token, path) <= inventory.added:
            yield token, words


def _added_letters(token: str, path: Path) -> set[str]:
    """By their counts, since a word may add a letter that the token also has elsewhere."""
    return set(Counter("".join(word.form for word in path)) - Counter(token))


def _lemmas(words: Iterable[Morpheme]) -> dict[tuple[str, str | None], str | None]:
    return {(word.form, word.upos): word.lemma for word in words}


def adapt_ptrnet(
    base: PtrNetForLatticeDisambiguation, fitted: PtrNetProcessor, **options: Any
) -> PtrNetForLatticeDisambiguation:
    """`fitted` knows the new treebank and the `inherited_tokens`. `options` change no shape."""
    model = rebuild(base, _merge(base.processor, fitted), options)
    transplant(base, _rows(base), model, _rows(model))
    return model


def _merge(old: PtrNetProcessor, new: PtrNetProcessor) -> PtrNetProcessor:
    inventory = Inventory(new.analyser.tokens())
    maps = {
        source: _merge_maps(each, new.label_maps.get(source, LabelMap()), inventory)
        for source, each in old.label_maps.items()
    }
    return PtrNetProcessor(
        new.splitter,
        pointer=old.pointer,
        analyser=new.analyser,
        label_maps=new.label_maps | maps,
        characters=old.characters.extended(new.characters),
        # The paper's pointer has a slot for each of these. The open one hashes its labels.
        feature_names=old.feature_names,
        vector_words=old.vector_words,
    )


def _merge_maps(old: LabelMap, new: LabelMap, inventory: Inventory) -> LabelMap:
    """The new map, and where it is silent, the old one's answers that fit the new treebank."""
    table = {}
    for key, targets in old.table.items():
        restated = [(inventory.restate(word), share) for word, share in targets]
        if kept := [(w, share) for w, share in restated if w and _is_spelt_with(w, inventory.letters)]:
            table[key] = kept
    tags = {tag: target for tag, target in old.tags.items() if target in inventory.tags}
    features = {
        tag: {
            cue: {feature: share for feature, share in shares.items() if feature in inventory.features}
            for cue, shares in cues.items()
        }
        for tag, cues in old.features.items()
    }
    return LabelMap(table | new.table, tags | new.tags, features | new.features)


def _is_spelt_with(word: Morpheme, letters: set[str]) -> bool:
    return word.form == SAME_FORM or letters.issuperset(word.form)


def _rows(model: PtrNetForLatticeDisambiguation) -> dict[str, Rows]:
    return character_rows("pointer.candidate_encoder.character_encoder", model.processor)
