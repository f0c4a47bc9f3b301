"""Several systems' scores against one gold file, as plain data and as a table."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from hf_mrl.documents.entities import KEY
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.scoring.conll18 import conll18_scores
from hf_mrl.scoring.entities import Classes, entity_score, label_of, labelled_entity_score, token_entity_score
from hf_mrl.scoring.files import ScoredFile, pair_by_position
from hf_mrl.scoring.mset import mset_score
from hf_mrl.scoring.pairing import Side, without_spaces
from hf_mrl.scoring.score import Score, bootstrap_interval, paired_bootstrap
from hf_mrl.scoring.segmentation import ERROR_CLASSES, segmentation_errors, segmentation_score

Report = dict[str, Any]

_SIGNATURES = ("form", "upos", "form+upos")
_DEPENDENCY_SIGNATURE = "form+head+deprel"


def score_file(
    gold: ScoredFile,
    system: ScoredFile,
    *,
    signatures: Sequence[str] = (),
    entities: str | None = None,
    classes: Classes = None,
) -> dict[str, Score]:
    """Every metric that the two files allow. `entities` is the MISC key of CoNLL-U's entity labels."""
    try:
        if gold.kind == "bmes":
            return {"Entities": _against_labels(gold, system, entities or KEY, classes)}
        if system.kind == "bmes":
            raise HfMrlError("a NEMO label file can only be scored against another")
        if gold.guessed_tokens or system.guessed_tokens:
            pair_by_position(gold.sentences, system.sentences)
        sides = gold.sentences, system.sentences
        scores = conll18_scores(*sides) | {"Segmentation": segmentation_score(*sides)}
        defaults = [*_SIGNATURES, *([_DEPENDENCY_SIGNATURE] if "LAS" in scores else [])]
        if gold.kind == "spmrl":
            # These two compare universal features only, of which SPMRL has none.
            del scores["UFeats"], scores["AllTags"]
            defaults.append("form+upos+feats")
        for signature in [*defaults, *signatures]:
            scores[f"mset {signature}"] = mset_score(*sides, fields=signature.split("+"))
        if entities:
            scores["Entities"] = labelled_entity_score(*sides, label=entities, classes=classes)
    except HfMrlError as error:
        raise FileError(system.name, None, str(error)) from None
    return scores


def _against_labels(gold: ScoredFile, system: ScoredFile, key: str, classes: Classes) -> Score:
    """By the text, if the gold has its tokens or spells it. NEMO's words alone can only pair by sentence."""
    if system.kind == "bmes":
        return entity_score(gold.labelled, system.labelled, classes=classes)
    if gold.sentences:
        return labelled_entity_score(gold.sentences, system.sentences, label=key, classes=classes)
    spelt = without_spaces("".join(form for sentence in gold.labelled for form, _ in sentence))
    if spelt == Side(system.sentences).characters:
        return token_entity_score(gold.labelled, system.sentences, label=key, classes=classes)
    if len(gold.labelled) != len(system.sentences):
        raise HfMrlError(
            f"the gold spells another text, in {len(gold.labelled)} sentences and not "
            f"{len(system.sentences)}; if it lists words, name NEMO's token-multi file with --tokens"
        )
    words = [[(word.form, label_of(word, key)) for word in each.words] for each in system.sentences]
    return entity_score(gold.labelled, words, classes=classes)


def describe_score(score: Score, *, baseline: Score | None, samples: int | None, seed: int) -> Report:
    """Percentages to two decimals. With `samples`, also the interval and the comparison with `baseline`."""
    entry: Report = {name: _percent(value) for name, value in score.to_dict().items()}
    entry |= {"correct": sum(score.correct), "predicted": sum(score.predicted), "gold": sum(score.gold)}
    if samples:
        entry["interval"] = list(map(_percent, bootstrap_interval(score, samples=samples, seed=seed)))
    if samples and baseline:
        comparison = paired_bootstrap(baseline, score, samples=samples, seed=seed)
        entry["difference"] = _percent(comparison.difference)
        entry["difference_interval"] = list(map(_percent, comparison.interval))
        entry["p_value"] = comparison.p_value
    return entry


def describe_errors(gold: ScoredFile, system: ScoredFile, *, examples: int) -> Report:
    return {
        name: {"count": len(errors), "examples": [error._asdict() for error in errors[:examples]]}
        for name, errors in segmentation_errors(gold.sentences, system.sentences).items()
    }


def format_report(systems: Sequence[Report]) -> str:
    """One system gets precision, recall and F1. Several get their F1 side by side."""
    names = [system["name"] for system in systems]
    base_names = [PurePath(name).name for name in names]
    headings = base_names if len(set(base_names)) == len(names) else names
    extra = []
    if len(systems) == 1:
        headings, extra = ["F1"], ["precision", "recall"]
    rows = [["Metric", *map(str.capitalize, extra), *headings]]
    for metric in dict.fromkeys(metric for system in systems for metric in system["scores"]):
        entries = [system["scores"].get(metric) for system in systems]
        rows.append([metric, *(f"{entries[0][key]:.2f}" for key in extra), *map(_cell, entries)])
    lines = list(_table(rows))
    if "errors" in systems[0]:
        counts = [[name, *(str(s["errors"][name]["count"]) for s in systems)] for name in ERROR_CLASSES]
        lines += ["", *_table([["Segmentation errors", *(["Tokens"] if extra else headings)], *counts])]
        lines += [line for system in systems for line in _example_lines(system)]
    return "".join(f"{line}\n" for line in lines)


def _percent(fraction: float) -> float:
    return round(100 * fraction, 2)


def _cell(entry: Report | None) -> str:
    if entry is None:
        return "-"
    cell = f"{entry['f1']:.2f}"
    if "interval" in entry:
        cell += " [{:6.2f}, {:6.2f}]".format(*entry["interval"])
    if "p_value" in entry:
        cell += f" {entry['difference']:+7.2f} p={entry['p_value']:.3f}"
    return cell


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for label, *cells in rows:
        yield "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def _example_lines(system: Report) -> Iterator[str]:
    for name, errors in system["errors"].items():
        if errors["examples"]:
            yield f"\n{system['name']}: {name}"
        for example in errors["examples"]:
            gold, predicted = (" ".join(example[side]) or "(none)" for side in ("gold", "predicted"))
            place = f"sentence {example['sentence']}: {example['token']}"
            yield f"  {place}  gold: {gold}  predicted: {predicted}"
