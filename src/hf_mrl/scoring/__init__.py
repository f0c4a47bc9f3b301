"""The field's metrics, in plain Python. Scores are fractions from 0 to 1."""

from hf_mrl.scoring.conll18 import conll18_scores
from hf_mrl.scoring.entities import entity_score, labelled_entity_score, token_entity_score
from hf_mrl.scoring.mset import aligned_mset, mset_score
from hf_mrl.scoring.score import Score, bootstrap_interval, paired_bootstrap
from hf_mrl.scoring.segmentation import segmentation_errors, segmentation_score

__all__ = [
    "Score",
    "aligned_mset",
    "bootstrap_interval",
    "conll18_scores",
    "entity_score",
    "labelled_entity_score",
    "mset_score",
    "paired_bootstrap",
    "segmentation_errors",
    "segmentation_score",
    "token_entity_score",
]
