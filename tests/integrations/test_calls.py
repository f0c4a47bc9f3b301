"""The calls that a user of transformers tries first."""

import pytest
import torch
from datasets import Dataset, DatasetDict
from support.toy_cats import toy_cats
from support.toy_hebrew import gold_sentences, toy_model
from transformers import AutoModel, AutoProcessor, AutoTokenizer, TrainingArguments, pipeline

import hf_mrl

LONG = " ".join(text for each in gold_sentences(40) for text, _ in each[:-1])
TEXTS = ["הכלב ראה תיק ספרו. הסוס קנה דגל.", "", LONG]


@pytest.mark.parametrize("architecture", ["cats", "ptrnet"])
def test_a_processor_s_inputs_give_the_analysis(architecture, tmp_path_factory):
    folder = toy_cats(tmp_path_factory) if architecture == "cats" else toy_model(tmp_path_factory, "open")
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    inputs = processor(TEXTS, return_tensors="pt", padding=True).to(model.device)
    assert model(**inputs).documents == model(inputs.input_ids).documents == model.analyze(TEXTS)
    assert [model(**processor(text)).documents[0].text for text in TEXTS[:2]] == TEXTS[:2]
    with pytest.raises(hf_mrl.HfMrlError, match="a list of strings"):
        processor([["a"]])
    with pytest.raises(hf_mrl.HfMrlError, match="AutoProcessor"):
        AutoTokenizer.from_pretrained(folder)


def test_cats_gives_each_word_s_logits_and_state(tmp_path_factory):
    model = AutoModel.from_pretrained(toy_cats(tmp_path_factory))
    outputs = model(**model.processor(TEXTS))
    assert max(len(each.tokens) for each in outputs.documents[2].sentences) > 128
    assert outputs.last_hidden_state.shape == (3, len(outputs.documents[2].words), model.config.word_size)
    for document, logits in zip(outputs.documents, outputs.logits, strict=True):
        tags = [model.config.labels["upos"][best] for best in logits.argmax(dim=1)[: len(document.words)]]
        assert tags == [word.upos for word in document.words]
    outputs.logits.sum().backward()
    assert torch.any(model.character_encoder.characters.weight.grad)


def test_the_pipeline_has_a_default_model():
    assert pipeline("morphological-analysis")("הילדים שיחקו.")["model"].startswith("cats-hebrew")


@pytest.mark.parametrize("has_base", [False, True])
def test_nemo_s_rows_train_a_model(has_base, tmp_path_factory, tmp_path):
    def word(each):
        return {"form": each.form, "label": "S-PET" if each.lemma in ("כלב", "חתול") else "O"}

    rows = Dataset.from_list(
        [
            {"tokens": [{"text": text, "words": list(map(word, path))} for text, path in each]}
            for each in gold_sentences(120)
        ]
    )
    small = {"context_size": 32, "character_size": 24, "word_size": 32, "entity_size": 32, "dropout": 0.1}
    design = hf_mrl.CatsDesign(**{"base": toy_cats(tmp_path_factory)} if has_base else {"config": small})
    model, examples, sources = hf_mrl.prepare_cats(DatasetDict(train=rows), design, language="he")
    args = TrainingArguments(
        str(tmp_path), max_steps=120, learning_rate=0.005, use_cpu=True, save_strategy="no"
    )
    trainer = hf_mrl.CatsTrainer(
        model,
        args,
        train_dataset=examples,
        sources=sources,
        eval_dataset=rows,
        processing_class=model.processor,
    )
    trainer.train()
    trainer.save_model()
    document = hf_mrl.load(tmp_path)("הכלב ראה תיק.")
    assert [(each.text, each.category) for each in document.entities()] == [("כלב", "PET")]
    assert (document.words[0].upos == "DET") == has_base


def test_rows_of_another_kind_are_refused():
    with pytest.raises(hf_mrl.HfMrlError, match="rows of load_ud or load_nemo"):
        hf_mrl.prepare_cats([{"text": "a"}])
