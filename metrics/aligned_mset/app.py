"""The page of this metric's Space."""

import json

import gradio

from hf_mrl.scoring import aligned_mset


def score(predictions: str, references: str) -> dict[str, float]:
    try:
        return aligned_mset(predictions=json.loads(predictions), references=json.loads(references)).to_dict()
    except ValueError as error:
        raise gradio.Error(str(error)) from None


example = ['[[["b/IN", "bit/NOUN"]]]', '[[["b/IN", "h/DET", "bit/NOUN"]]]']
gradio.Interface(score, ["text", "text"], "json", title="Aligned mset", examples=[example]).launch()
