"""An analyser with a rule in place of a network, for testing everything around the model."""

from dataclasses import replace
from types import SimpleNamespace

from hf_mrl.checkpoints import ModelInfo
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.models.predictions import PredictedWord, Predictions
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.token_kinds import Scripts, script_of

EVERY_SCRIPT = Scripts(filter(None, map(script_of, map(chr, range(0x20001)))))
INFO = ModelInfo("fake", "1", "0123456789abcdef", "he", "UD", ("form", "lemma", "upos", "feats"), "CC0-1.0")


class PrefixPredictor:
    """Splits off a leading ב or b with a hidden article. A score says where the token is in its sentence."""

    processor = SimpleNamespace(scripts=EVERY_SCRIPT)

    def predict(self, sentences, *, n_best=None, words=None):
        assert sentences and all(sentences)
        if words:
            return self._retag(words)
        tokens = [token for sentence in sentences for token in sentence]
        analyses = [
            _split(token) if len(token) > 1 and token[0] in "בb" else _whole(token) for token in tokens
        ]
        scores = [1 / place for sentence in sentences for place in range(1, len(sentence) + 1)]
        ranked = n_best and [
            [(analysis, score), (_whole(token, "X"), score / 2)][:n_best]
            for token, analysis, score in zip(tokens, analyses, scores, strict=True)
        ]
        return Predictions(analyses, scores, ranked)

    def _retag(self, words):
        analyses = [
            tuple(PredictedWord(form, form, form.lower(), "X", "Foreign=Yes", 0, 0) for form in forms)
            for forms in words
        ]
        return Predictions(analyses, [1.0] * len(analyses))


def _whole(token, upos="NOUN"):
    return (PredictedWord(token, token, token.lower(), upos, "Number=Sing", 0, len(token)),)


def _split(token):
    return (
        PredictedWord(token[0], token[0], token[0], "ADP", "", 0, 1),
        PredictedWord("", "ה_", "ה", "DET", "PronType=Art", 1, 1),
        PredictedWord(token[1:], token[1:], token[1:], "NOUN", "Number=Sing", 1, len(token)),
    )


def fake_analyzer(*, threads=None, **info):
    """`info` replaces what the model says about itself."""
    return Analyzer(PrefixPredictor(), Splitter(Normalizer("he")), replace(INFO, **info), threads=threads)
