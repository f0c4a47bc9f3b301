"""A head that is written wholly outside the package trains, saves, exports and predicts."""

import numpy as np
import pytest
from support.toy_cats import cats_command
from support.toy_hebrew import gold_sentences, toy_corpus
from torch import nn

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.heads import HEADS
from hf_mrl.heads.head import SentenceHead
from hf_mrl.nn.layers import BoundedLinear, cross_entropy
from hf_mrl.nn.ragged import regroup


class VerbScorer(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.score = BoundedLinear(size, 2)

    def forward(self, hidden):
        return self.score(hidden)

    def loss(self, seen, is_verb):
        return cross_entropy(self(seen["hidden"]), is_verb)

    def stages(self, seen, is_verb):
        return {"forward": {"hidden": seen["hidden"]}}


class VerbCounter(SentenceHead):
    """Tells every word how many verbs its whole sentence has."""

    name, fields = "verb_counter", ("Verbs",)

    @classmethod
    def fit(cls, text):
        return cls()

    @classmethod
    def from_dict(cls, vocabulary, characters):
        return cls() if cls.name in vocabulary else None

    def to_dict(self):
        return {self.name: True}

    def sizes(self):
        return {}

    @classmethod
    def network(cls, config):
        return VerbScorer(config.word_size) if cls.name in config.heads else None

    def targets(self, batch):
        words = [word for example in batch.examples for target in example for word in target.token.words]
        return {"is_verb": np.array([int(word.upos == "VERB") for word in words])}

    def decode(self, backend, hidden, lengths):
        [scores] = backend.run(self.name, hidden=hidden)
        return {"Verbs": [str(each.sum()) for each in regroup(scores.argmax(axis=1), lengths) for _ in each]}


@pytest.fixture
def analyze(tmp_path_factory, tmp_path):
    HEADS.append(VerbCounter)
    try:
        assert main(cats_command(toy_corpus(tmp_path_factory), tmp_path / "model")) == 0
        yield hf_mrl.load(tmp_path / "model", backend="torch")
    finally:
        HEADS.remove(VerbCounter)


def test_it_sees_whole_sentences_however_long(analyze):
    gold = gold_sentences(150, seed=3)
    sentences = [gold[0], [token for sentence in gold for token in sentence], gold[1]]
    document = analyze.tokens([[text for text, _ in sentence] for sentence in sentences])
    assert "Verbs" in analyze.info.fields and len(document.sentences[1].tokens) > 400
    for sentence, found in zip(sentences, document.sentences, strict=True):
        verbs = sum(word.upos == "VERB" for _, words in sentence for word in words)
        assert verbs and {word.labels["Verbs"] for word in found.words} == {str(verbs)}
    assert "verb_counter" in analyze.predictor.backend.model.sample_stages()
