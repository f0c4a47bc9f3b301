"""A CATS model for a new treebank, from one that is trained."""

from typing import Any

from hf_mrl.heads.edits import PLACES, bare
from hf_mrl.heads.head import Rows, layer_rows
from hf_mrl.models.cats.modeling import CatsForSegmentation
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.training.finetuning.base_model import character_rows, rebuild, transplant


def adapt_cats(base: CatsForSegmentation, fitted: CatsProcessor, **options: Any) -> CatsForSegmentation:
    """`fitted` knows the new treebank alone. `options` are those of `CatsConfig` that change no shape."""
    model = rebuild(base, _merge(base.processor, fitted), options)
    transplant(base, _rows(base), model, _rows(model))
    if scheme := base.processor.scheme:
        _start_from_scheme(model.character_encoder, base.character_encoder.schemes, scheme)
    return model


def _start_from_scheme(encoder: Any, old_schemes: Any, scheme: int) -> None:
    """A first scheme has no vector of its own, so the base's joins a table that every character reads."""
    vector = old_schemes.weight.data[scheme - 1].to(encoder.endings.weight)
    encoder.endings.weight.data += vector
    if encoder.schemes is not None:
        encoder.schemes.weight.data -= vector


def _merge(old: CatsProcessor, new: CatsProcessor) -> CatsProcessor:
    """All that the new treebank has, and what fits it of the old."""
    letters = new.edits.added_letters()
    return CatsProcessor(
        new.splitter,
        characters=old.characters.extended(new.characters),
        edits=new.edits.inherit(old.edits),
        insertions=[*new.insertions, *filter(letters.issuperset, old.insertions)],
        heads=[
            head.inherit(old.heads[name]) if name in old.heads else head for name, head in new.heads.items()
        ],
        schemes=new.schemes,
        marks=new.marks,
        spellings=new.spellings.inherit(old.spellings),
        subwords=old.subwords,
        hints=old.hints,
    )


def _rows(model: CatsForSegmentation) -> dict[str, Rows]:
    processor: CatsProcessor = model.processor
    roles = [[(text, at), (bare(text), at, "bare")] for text in processor.insertions for at in range(PLACES)]
    rows = character_rows("character_encoder", processor)
    rows |= layer_rows("character_encoder.schemes", "schemes", processor.schemes[1:])
    for name, head in processor.heads.items():
        rows |= layer_rows(f"{name}.roles", f"{name} roles", roles) | head.rows()
    if model.config.decoder == "edit":
        return rows | layer_rows("decoder.score", "edits", processor.edits.row_keys())
    symbols = [None, *processor.characters.characters, "space", "end"]
    return (
        rows
        | layer_rows("decoder.characters", "written", symbols)
        | layer_rows("decoder.score", "symbols", symbols)
    )
