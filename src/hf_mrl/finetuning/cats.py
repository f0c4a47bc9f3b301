"""A CATS model for a new treebank, from one that is trained."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from hf_mrl.cats.edit_set import EditSet
from hf_mrl.cats.lemmas import LemmaDictionary
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.edits import Edit
from hf_mrl.finetuning.base_model import Rows, character_rows, rebuild, transplant
from hf_mrl.finetuning.conventions import added_letters, label_pieces, lemmas_agree
from hf_mrl.inputs.characters import CharacterVocabulary
from hf_mrl.models.cats.modeling import CatsForSegmentation
from hf_mrl.text.protected import is_private

_PLACES = range(4)


def adapt_cats(base: CatsForSegmentation, fitted: CatsProcessor, **options: Any) -> CatsForSegmentation:
    """`fitted` knows the new treebank alone. `options` are those of `CatsConfig` that change no shape."""
    model = rebuild(base, _merge(base.processor, fitted), options)
    transplant(base, _rows(base), model, _rows(model))
    return model


def _merge(old: CatsProcessor, new: CatsProcessor) -> CatsProcessor:
    """All that the new treebank has, and what fits it of the old."""
    known = CharacterVocabulary(old.characters.characters, old.characters.strings, new.normalizer)
    letters = added_letters(new.edits.edits)
    insertions = [*new.insertions, *(text for text in old.insertions if letters.issuperset(text))]
    keeps_lemmas = lemmas_agree(old.dictionary.entries, new.dictionary.entries)
    lemma_edits = new.lemma_edits
    if keeps_lemmas and old.lemma_edits and new.lemma_edits:
        lemma_edits = _merge_edits(old.lemma_edits, new.lemma_edits)
    return CatsProcessor(
        new.splitter,
        characters=known.extended(new.characters),
        edits=_merge_edits(old.edits, new.edits),
        insertions=list(dict.fromkeys(insertions)),
        labels={name: _merge_labels(old.labels.get(name, ()), values) for name, values in new.labels.items()},
        lemma_edits=lemma_edits,
        dictionary=_merge_dictionaries(old.dictionary, new.dictionary) if keeps_lemmas else new.dictionary,
        marks=new.marks,
        spellings=new.spellings,
        subwords=old.subwords,
        hints=old.hints,
    )


def _merge_labels(old: Iterable[str], new: Sequence[str]) -> list[str]:
    pieces = label_pieces(new)
    return list(dict.fromkeys([*new, *(label for label in old if label_pieces([label]) <= pieces)]))


def _merge_edits(old: EditSet, new: EditSet) -> EditSet:
    letters = added_letters(new.edits)
    edits = list(dict.fromkeys([*new.edits, *(e for e in old.edits if added_letters([e]) <= letters)]))
    id_of = {edit: index for index, edit in enumerate(edits)}
    # An id of -1, a token's edge, reads the last item.
    renamed = [*map(id_of.get, old.edits), -1]
    pairs: Any = {(renamed[first], renamed[second]) for first, second in old.pairs}
    return EditSet(edits, new.pairs | {pair for pair in pairs if None not in pair})


def _merge_dictionaries(old: LemmaDictionary, new: LemmaDictionary) -> LemmaDictionary:
    """A key is a form and a tag, and perhaps features. The new treebank decides every form that it has."""
    letters = set("".join(new.entries.values()))
    kept = {
        key: lemma
        for key, lemma in old.entries.items()
        if "\t".join(key.split("\t")[:2]) not in new.entries
        and set(lemma).difference(key) <= letters
        and not is_private(f"{key}\t{lemma}")
    }
    return LemmaDictionary(kept | new.entries)


def _rows(model: CatsForSegmentation) -> dict[str, Rows]:
    processor: CatsProcessor = model.processor
    roles = [
        [(text, place), (_bare(text), place, "bare")] for text in processor.insertions for place in _PLACES
    ]
    rows = character_rows("character_encoder", processor)
    rows |= _layer("tagger.roles", "tagger roles", roles) | _layer("lemmatizer.roles", "lemma roles", roles)
    if model.config.decoder == "attention":
        symbols = _each([None, *processor.characters.characters, "space", "end"])
        rows |= _layer("decoder.characters", "written", symbols) | _layer("decoder.score", "symbols", symbols)
    else:
        rows |= _layer("decoder.score", "edits", _edit_keys(processor.edits))
    if processor.lemma_edits:
        rows |= _layer("lemmatizer.score", "lemma edits", _edit_keys(processor.lemma_edits))
    return rows | _label_rows(model.config.labels)


def _label_rows(labels: dict[str, list[str]]) -> dict[str, Rows]:
    upos = _each(labels["upos"])
    rows = _layer("tagger.upos", "upos", upos) | _layer("tagger.given_upos", "given upos", upos)
    for index, name in enumerate(name for name in labels if name != "upos"):
        rows |= _layer(f"tagger.columns.{index}", f"column {name}", _each(labels[name]))
        rows |= _layer(f"tagger.columns.{index}.shared.vectors", f"parts {name}", _parts(labels[name]))
    for index, name in enumerate(name for name in labels if name in ("upos", "feats")):
        rows |= _layer(f"lemmatizer.tags.{index}.vectors", f"lemma {name}", _parts(labels[name]))
    return rows


def _layer(name: str, role: str, keys: Sequence[Sequence[Hashable]]) -> dict[str, Rows]:
    return {f"{name}.{kind}": Rows((role, kind), keys) for kind in ("weight", "bias")}


def _each(keys: Iterable[Hashable]) -> list[list[Hashable]]:
    return [[key] for key in keys]


def _parts(labels: Iterable[str]) -> list[list[Hashable]]:
    """In the order of `LabelVectors`."""
    return _each([None, *dict.fromkeys(part for label in labels for part in label.split("|"))])


def _edit_keys(edits: EditSet) -> list[list[Hashable]]:
    return [[e, ("bare", Edit(_bare(e.before), e.drops, _bare(e.after), e.case))] for e in edits.edits]


def _bare(text: str) -> str:
    """An edit that differs only in the marks with which a treebank joins words starts from the old one."""
    return text.translate(dict.fromkeys(map(ord, "_+-#")))
