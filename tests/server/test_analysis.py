"""`POST /analyze` gives what the library gives."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.fake_analyzer import fake_analyzer
from support.parsed_hebrew import toy_analyzer
from support.served import served

import hf_mrl
from hf_mrl.formats.writers import WRITERS
from hf_mrl.server.analysis import OUTPUTS

TEXTS = ["בבית ספר. עוד משפט!\r\n\r\nפסקה", "", " ", '<b>"=1+1\u2028😀\0']
LONG = "הילדים שיחקו בחצר. אחר כך חזרו\r\nהביתה!\r\n\r\n" * 900


@pytest.fixture(scope="module")
def client():
    with served({"fake": fake_analyzer(), "other": fake_analyzer(name="other", language="tr")}) as client:
        yield client


def ask(client, **fields):
    response = client.post("/analyze", content=json.dumps(fields))
    assert response.status_code == 200, response.text
    return response.json()["documents"]


@pytest.mark.parametrize(
    ("output", "convert"),
    [
        (None, hf_mrl.Document.to_dict),
        ("jsonl", hf_mrl.Document.to_dict),
        ("conllu", hf_mrl.Document.to_conllu),
        ("rows", hf_mrl.Document.to_rows),
        ("terms", hf_mrl.Document.terms),
        ("segments", hf_mrl.Document.to_segments),
        ("html", hf_mrl.Document.to_html),
        ("tsv", lambda document: "".join(WRITERS["tsv"].format([hf_mrl.documents.Part(document)]))),
        ("term_spans", lambda document: [span._asdict() for span in document.term_spans()]),
    ],
)
@pytest.mark.parametrize("texts", [TEXTS, [*TEXTS, LONG, "סוף"]], ids=["short", "long"])
def test_each_output_is_the_librarys(client, output, convert, texts):
    assert ask(client, texts=texts, output=output) == list(map(convert, fake_analyzer()(texts)))


def test_every_output_of_the_command_line_is_served():
    assert WRITERS.keys() <= OUTPUTS.keys()


def test_ids_alternatives_and_markers(client):
    expected = fake_analyzer()(["בבית", "כן"], ids=["a", 7], n_best=2)
    assert ask(client, texts=["בבית", "כן"], ids=["a", 7], n_best=2) == [each.to_dict() for each in expected]
    assert ask(client, texts=["בבית"], output="segments", marker="@@") == ["ב@@בית"]
    assert ask(client, texts=[]) == []


def test_a_request_can_end_sentences_at_line_breaks(client):
    found = [ask(client, texts=["כן\nלא"], split_lines=each)[0] for each in (None, True, False)]
    assert [len(document["sentences"]) for document in found] == [1, 2, 1]


def test_skipping_is_the_librarys(tmp_path_factory):
    analyzer, text = toy_analyzer(tmp_path_factory), "הילד ראה את הספר."
    with served({"toy": analyzer}) as client:
        for skip in ([], ["trees"], ["entities", "trees"]):
            assert ask(client, texts=[text], skip=skip) == [analyzer.only(skip=skip)(text).to_dict()]


def test_half_an_emoji_stays_text(client):
    assert ask(client, texts=["א \ud83d"]) == [fake_analyzer()("א \ud83d").to_dict()]


@pytest.mark.parametrize(("asked", "used"), [(None, "fake"), ("other", "other"), ("turkish", "other")])
def test_a_request_chooses_its_model(client, asked, used):
    assert ask(client, texts=["a"], model=asked)[0]["model"].startswith(f"{used}@")


@pytest.mark.parametrize(
    "name", ["cats-hebrew", "he", "ORG/fake", "./fake", hf_mrl.model_path("cats-hebrew")]
)
def test_only_a_loaded_model_can_be_named(client, name):
    for response, status in (
        (client.post("/analyze", json={"texts": ["a"], "model": name}), 422),
        (client.post("/process", data={"data": "a", "tokenizer": "", "model": name}), 400),
    ):
        assert response.status_code == status and "is not loaded; choose from fake, other" in response.text


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("", 400, "the body is not JSON"),
        ('{"texts": ["a"', 400, "the body is not JSON (Expecting ',' delimiter: line 1 column 15"),
        ('{"texts": ["א"]}'.encode("cp1255"), 400, "the body is not JSON ('utf-8' codec"),
        pytest.param("[" * 100_000, 400, "the body is not JSON", id="nested"),
        ('["a"]', 422, "the body must be an object"),
        ("{}", 422, "texts: field required"),
        ('{"text": "a"}', 422, "'text': no such field; there are texts, model"),
        ('{"texts": "a"}', 422, "texts: input should be a valid list"),
        ('{"texts": ["a", null]}', 422, "texts[1]: input should be a valid string"),
        ('{"texts": [NaN]}', 422, "texts[0]: input should be a valid string"),
        ('{"texts": [], "model": 1}', 422, "model: input should be a valid string"),
        ('{"texts": [], "model": "\\ud800"}', 422, "model: '\\ud800' is not loaded"),
        ('{"texts": [], "skip": ["tags"]}', 422, "skip: there is no part 'tags'; choose from trees"),
        ('{"texts": [], "output": "xml"}', 422, "output: there is no 'xml'"),
        ('{"texts": [], "ids": [1]}', 422, "ids: there are 1, for 0 texts"),
        ('{"texts": ["a"], "ids": [{}]}', 422, "ids[0]: give a whole number"),
        ('{"texts": [], "n_best": 0}', 422, "n_best: input should be greater"),
        ('{"texts": [], "n_best": 2, "output": "terms"}', 422, "n_best: it needs the output jsonl or html"),
        ('{"texts": [], "marker": "", "output": "segments"}', 422, "a marker is one or more characters"),
    ],
)
def test_a_bad_body_is_refused_by_its_field(client, body, status, message):
    response = client.post("/analyze", content=body)
    assert response.status_code == status and response.json()["detail"].startswith(message)


def test_concurrent_requests_get_what_they_would_alone():
    analyzer = hf_mrl.load("cats-hebrew")
    words = "הילדים שיחקו בביתם וכשהמורה הגיעה לכיתה הם כבר ישבו במקומותיהם".split()  # noqa: SIM905
    texts = [" ".join(words[i:j]) for i in range(5) for j in range(5, 11)]
    with served({"he": analyzer}) as client, ThreadPoolExecutor(len(texts)) as pool:
        found = list(pool.map(lambda text: ask(client, texts=[text])[0], texts))
    assert found == [analyzer(text).to_dict() for text in texts]
