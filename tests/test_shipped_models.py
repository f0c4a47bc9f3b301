"""The shipped models keep their accuracy and their calibration on the dev sets. No test set is read."""

import pytest
from support.confidence import calibration_error
from support.lattice_samples import DATA, needs_data

import hf_mrl
from benchmarks.score_models import raw_text
from hf_mrl.checkpoints.locating import shipped_models
from hf_mrl.scoring import conll18_scores
from hf_mrl.scoring.files import read_scored_file

pytestmark = needs_data

# Each model's gold and input, as paths in DATA. With no input, it is the gold's own text.
DEV = {
    "cats-hebrew-open": ("ud-later/UD_Hebrew-IAHLTwiki/he_iahltwiki-ud-dev.conllu", None),
    "cats-turkish-open": ("ud-later/UD_Turkish-BOUN/tr_boun-ud-dev.conllu", None),
    "cats-hebrew": ("ud-2.5/UD_Hebrew-HTB/he_htb-ud-dev.conllu", "ud-2.5/UD_Hebrew-HTB/he_htb-ud-dev.txt"),
    "cats-arabic": (
        "ud-2.5/UD_Arabic-PADT/ar_padt-ud-dev.conllu",
        "ud-2.5/UD_Arabic-PADT/ar_padt-ud-dev.txt",
    ),
    "cats-turkish": (
        "ud-2.5/UD_Turkish-IMST/tr_imst-ud-dev.conllu",
        "ud-2.5/UD_Turkish-IMST/tr_imst-ud-dev.txt",
    ),
    "ptrnet-hebrew": (
        "ud-2.2/UD_Hebrew-HTB/he_htb-ud-dev.conllu",
        "conll-ul/UL_Hebrew-HTB/he_htb-ud-dev.heblex.conllul.bz2",
    ),
    "ptrnet-turkish": (
        "ud-2.2/UD_Turkish-IMST/tr_imst-ud-dev.conllu",
        "conll-ul/UL_Turkish-IMST/tr_imst-ud-dev.trmorph2.conllul.bz2",
    ),
    "ptrnet-hebrew-spmrl": ("spmrl/dev_hebtb-gold.lattices", "spmrl/dev_hebtb.lattices"),
}
# F1 in percent, about 0.2 below what was measured, as int8 arithmetic differs between processors.
FLOORS = {
    "cats-hebrew-open": {"Words": 98.3, "UPOS": 95.1, "UFeats": 91.2, "Lemmas": 96.35, "LAS": 87.4},
    "cats-turkish-open": {"Words": 97.6, "UPOS": 91.35, "UFeats": 85.6, "Lemmas": 93.25, "LAS": 67.8},
    "cats-hebrew": {
        "Tokens": 99.8,
        "Sentences": 99.1,
        "Words": 97.85,
        "UPOS": 95.8,
        "UFeats": 94.8,
        "Lemmas": 96.3,
        "LAS": 84.9,
    },
    "cats-arabic": {"Tokens": 99.8, "Sentences": 79.8, "Words": 99.0, "UPOS": 96.2},
    "cats-turkish": {
        "Tokens": 99.7,
        "Sentences": 97.1,
        "Words": 98.8,
        "UPOS": 95.2,
        "UFeats": 93.4,
        "Lemmas": 96.4,
        "LAS": 66.4,
    },
    "ptrnet-hebrew": {"Words": 97.85, "UPOS": 95.4, "UFeats": 94.6, "Lemmas": 96.6},
    "ptrnet-turkish": {"Words": 98.5, "UPOS": 95.2, "UFeats": 93.0, "Lemmas": 96.3},
    "ptrnet-hebrew-spmrl": {"Words": 97.75, "UPOS": 94.2, "XPOS": 94.05, "Lemmas": 96.05},
}
# Measured: 0.015 for the SPMRL model, and 0.004 to 0.006 for the others.
# The SPMRL model's commonest confident errors are pronouns that its dev gold misspells.
MAX_CALIBRATION_ERROR = dict.fromkeys(DEV, 0.01) | {"ptrnet-hebrew-spmrl": 0.02}


@pytest.fixture(scope="module", params=shipped_models())
def analysed(request):
    """A model's name, its dev set's sentences, and its own."""
    name = request.param
    gold, source = (DATA / (path or DEV[name][0]) for path in DEV[name])
    tokens = source.with_suffix(".tokens") if source.suffix == ".lattices" else None
    analyze = hf_mrl.load(name)
    if source == gold or source.suffix == ".txt":
        documents = [analyze(raw_text(gold))]
    else:
        documents = analyze.disambiguate(hf_mrl.read_lattices(source, tokens=tokens))
    predicted = [sentence for document in documents for sentence in document.sentences]
    return name, read_scored_file(gold, tokens=tokens).sentences, predicted


def test_accuracy(analysed):
    name, gold, predicted = analysed
    scores = conll18_scores(gold, predicted)
    below = {
        metric: scores[metric].f1 for metric, floor in FLOORS[name].items() if 100 * scores[metric].f1 < floor
    }
    assert below == {}


def test_confidences_are_calibrated(analysed):
    name, gold, predicted = analysed
    truth = {span: forms_and_tags(token) for span, token in spans(gold)}
    scores = [token.score for _, token in spans(predicted)]
    correct = [truth.get(span) == forms_and_tags(token) for span, token in spans(predicted)]
    assert calibration_error(scores, correct) < MAX_CALIBRATION_ERROR[name]


def spans(sentences):
    """Each token with its place among the text's characters, spaces aside."""
    end = 0
    for token in (token for sentence in sentences for token in sentence.tokens):
        start, end = end, end + len("".join(token.text.split()))
        yield (start, end), token


def forms_and_tags(token):
    return [(word.form, word.upos) for word in token.words]
