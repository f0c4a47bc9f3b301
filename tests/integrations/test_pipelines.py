from itertools import cycle, islice

import pytest
from datasets import Dataset
from support.toy_cats import toy_cats
from support.toy_hebrew import toy_model
from transformers import AutoModel, pipeline
from transformers.pipelines.pt_utils import KeyDataset

import hf_mrl

TASK = "morphological-analysis"
TEXTS = ["הכלב ראה תיק ספרו.", "", "הסוס קנה דגל. החתול זרק פרח."]


@pytest.fixture(scope="module", params=["cats", "ptrnet"])
def folder(request, tmp_path_factory):
    return toy_cats(tmp_path_factory) if request.param == "cats" else toy_model(tmp_path_factory, "open")


@pytest.fixture(scope="module")
def pipe(folder):
    return pipeline(TASK, model=folder, device="cpu")


def words(results):
    return [
        (each["text"], [token["words"] for sentence in each["sentences"] for token in sentence["tokens"]])
        for each in results
    ]


def test_strings_lists_and_datasets_give_the_analysers_dicts(pipe, folder):
    expected = [each.to_dict() for each in hf_mrl.load(folder)(TEXTS)]
    assert (pipe(TEXTS, batch_size=2), pipe([])) == (expected, [])
    table = Dataset.from_dict({"text": TEXTS, "body": TEXTS})
    for inputs in (table, table["body"], KeyDataset(table, "body"), table.to_iterable_dataset(), iter(TEXTS)):
        assert words(pipe(inputs)) == words(expected)
    assert words([pipe(TEXTS[0]), pipe(table[1])]) == words(expected[:2])


def test_an_endless_generator_is_read_lazily(pipe):
    assert [each["text"] for each in islice(pipe(cycle(TEXTS)), 3)] == TEXTS


def test_many_texts_share_one_pass(pipe, monkeypatch):
    predictor, sizes = pipe._analyzer({}).predictor, []
    predict = predictor.predict
    monkeypatch.setattr(predictor, "predict", lambda s, **more: sizes.append(len(s)) or predict(s, **more))
    pipe(TEXTS[:1] * 200)
    assert sizes == [200]


def test_a_model_object_runs_on_torch_and_so_does_one_that_was_trained_since(folder):
    exact = [each.to_dict() for each in hf_mrl.load(folder, backend="torch")(TEXTS)]
    given, named = (pipeline(TASK, model=each) for each in (AutoModel.from_pretrained(folder), folder))
    assert given(TEXTS) == exact
    for weights in named.model.train().parameters():
        weights.data.zero_()
    assert named(TEXTS)[0]["sentences"] != exact[0]["sentences"]
    assert named(TEXTS) == [each.to_dict() for each in named.model.analyze(TEXTS)]


def test_a_model_object_and_options_work_and_it_saves_whole(folder, tmp_path):
    pipe = pipeline(TASK, model=AutoModel.from_pretrained(folder), n_best=2)
    assert "alternatives" in pipe(TEXTS[0])["sentences"][0]["tokens"][0]
    pipe.save_pretrained(tmp_path)
    assert words(pipeline(TASK, model=tmp_path, local_files_only=True)(TEXTS)) == words(pipe(TEXTS))


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (["a", None], {}, "position 1"),
        ([{"body": "a"}], {}, "KeyDataset"),
        (7, {}, "not int"),
        ("a", {"nbest": 2}, "takes n_best, skip, .* but not nbest"),
    ],
)
def test_bad_input_is_named(pipe, inputs, options, message):
    with pytest.raises(hf_mrl.HfMrlError, match=message):
        pipe(inputs, **options)
