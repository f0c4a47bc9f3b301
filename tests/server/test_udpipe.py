"""UDPipe's REST protocol, as its reference describes it and its clients speak it."""

import io
import json
import re
import sys
import urllib.request
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.policy import HTTP

import pytest
from support.conllu_samples import RICH
from support.fake_analyzer import fake_analyzer
from support.parsed_hebrew import parsed_sentences, toy_analyzer, toy_parser
from support.served import served

import hf_mrl
from hf_mrl.cli import main

TEXT = "הילד ראה את הספר בבית.  המורה\nקרא ספר!\n\n\nשלום & a+b=100%\n"
WORDS = "1\tהילד\tL1\tGIVEN\tX1\tF=1\t2\tgiven\t_\tM=1\n2\tקרא\tL2\tGIVEN\tX2\t_\t0\tgiven\t_\t_\n\n"
ALL = {"tagger": "", "parser": ""}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return toy_parser(tmp_path_factory)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served({"toy": toy_analyzer(tmp_path_factory), "fake": fake_analyzer()}) as client:
        yield client


@pytest.fixture
def command(model, monkeypatch, capsys):
    def run(data, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.encode())))
        assert main(["analyze", "--model", model, *options]) == 0
        return capsys.readouterr().out

    return run


def process(client, data, **fields):
    """UDPipe's client sends a MIME message, whose line ends become CRLF, and always names both formats."""
    form = MIMEMultipart("form-data", policy=HTTP)
    for name, value in {"input": "conllu", "output": "conllu", "data": data, **fields}.items():
        part = MIMENonMultipart("text", "plain")
        part["Content-Disposition"], part["Content-Transfer-Encoding"] = f'form-data; name="{name}"', "8bit"
        part.set_payload(value, "utf-8")
        form.attach(part)
    body = form.as_bytes().partition(b"\r\n\r\n")[2]
    request = urllib.request.Request(
        f"{client.base_url}/process", body, {"Content-Type": form["Content-Type"]}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        answer = json.load(response)
    assert answer["model"] == fields.get("model", "toy") and answer["acknowledgements"]
    return answer["result"]


def rows(conllu):
    return [line.split("\t") for line in conllu.splitlines() if re.match(r"\d+\t", line)]


def test_models_lists_a_parser_only_where_there_is_one(client):
    listed = {"toy": ["tokenizer", "tagger", "parser"], "fake": ["tokenizer", "tagger"]}
    for method in ("GET", "POST"):
        assert client.request(method, "/models").json() == {"models": listed, "default_model": "toy"}


@pytest.mark.parametrize("data", [TEXT, "\ufeff" + TEXT * 400, ""], ids=["short", "long", "empty"])
@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({"tokenizer": ""}, []),
        ({"input": "tokenizer"}, []),
        ({"tokenizer": "presegmented"}, ["--input", "sentences"]),
        ({"input": "horizontal"}, ["--input", "tokens"]),
    ],
)
def test_the_conllu_is_the_command_lines(client, command, data, fields, options):
    assert process(client, data, **fields, **ALL) == command(data, *options)


def test_so_is_that_of_given_words(client, command):
    sentences = parsed_sentences(3)
    for word in (word for sentence in sentences for word in sentence.words):
        word.head = word.deprel = None
    unparsed, options = (
        hf_mrl.Document(None, "", sentences).to_conllu(),
        ["--input", "conllu", "--keep-words"],
    )
    assert process(client, unparsed, **ALL) == command(unparsed, *options)
    assert process(client, RICH, tagger="") == command(RICH, *options, "--skip", "trees")


def test_every_way_to_send_fields_agrees(client):
    text = "הילד ראה את הספר"
    fields = {"tokenizer": "", "tagger": "", "data": text}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    responses = [
        client.post("/process", data=fields),
        client.get(f"/process?tokenizer&tagger&data={text}"),
        client.post("/process", content=f"tokenizer=&tagger=&data={text}", headers=form),
        client.post("/process?tokenizer", data={"tagger": ""}, files={"data": ("a.txt", text.encode())}),
    ]
    assert {each.json()["result"] for each in responses} == {process(client, **fields)}


@pytest.mark.parametrize("tags", [False, True])
@pytest.mark.parametrize("parses", [False, True])
def test_only_the_columns_asked_for_change(client, tags, parses):
    asked = dict.fromkeys(["tagger"] * tags + ["parser"] * parses, "")
    for data, fields, before in ((TEXT, {"tokenizer": ""}, None), (WORDS, {}, rows(WORDS))):
        whole, found = (rows(process(client, data, **fields, **each)) for each in (ALL, asked))
        for row, predicted, given in zip(found, whole, before or [["_"] * 10] * len(found), strict=True):
            assert (
                "_" not in (predicted[3], predicted[7])
                and predicted[3] != "GIVEN"
                and predicted[7] != "given"
            )
            assert row[2:6] == (predicted if tags else given)[2:6]
            assert row[6:8] == (predicted if parses else given)[6:8]
            assert row[:2] == predicted[:2]
            assert row[9] == predicted[9] if tags else "NER" not in row[9]


def test_horizontal_and_vertical(client):
    vertical, horizontal = "\nbed\tignored\nNew York\n\n\n\tx\n.\n", "bed New\xa0York\n.\n"
    conllu = process(client, horizontal, model="fake", input="horizontal")
    assert [row[1] for row in rows(conllu)] == ["b", "ה_", "ed", "New York", "."]
    assert process(client, vertical, model="fake", input="vertical") == conllu
    assert process(client, conllu, output="horizontal") == "b ה_ ed New\xa0York\n.\n"
    assert process(client, conllu, output="vertical") == "b\nה_\ned\nNew York\n\n.\n\n"


@pytest.mark.parametrize("options", ["ranges", "presegmented;ranges"])
def test_ranges_count_in_the_data_as_sent(client, options):
    data = "😀 bed, x\r\n\r\n" * 2000
    conllu = client.post("/process", data={"data": data, "tokenizer": options, "model": "fake"}).json()[
        "result"
    ]
    found = re.findall(r"^\S+\t(\S+)\t.*TokenRange=(\d+):(\d+)", conllu, re.MULTILINE)
    assert len(found) == 8000 and all(data[int(start) : int(end)] == form for form, start, end in found)


def test_normalized_spaces(client):
    exact, plain = (process(client, f" {TEXT}", tokenizer=each) for each in ("", "normalized_spaces"))
    assert "SpacesBefore" in exact and "SpacesAfter" in exact and "SpaceAfter=No" in plain
    assert plain == re.sub(r"Spaces(After|Before)=\S+", "_", exact)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("tokenizer", "data: this field is required"),
        ("data=a&tokenizer=ranges;joint_with_parsing", "tokenizer: the option 'joint_with_parsing' is not"),
        ("data=a&tokenizer&tagger=templates=tagger", "tagger: the option 'templates=tagger' is not"),
        ("data=a&tokenizer&parser=beam_search=5", "parser: the option 'beam_search=5' is not"),
        ("data=a&tokenizer&parser&model=fake", "parser: fake has none"),
        ("data=a&input=generic_tokenizer", "input: there is no format 'generic_tokenizer'"),
        ("data=a&tokenizer&output=conllu=v1", "output: the option 'v1' is not"),
        ("data=a&tokenizer&output=matxin", "output: there is no format 'matxin'"),
        ("data=a&tokeniser", "'tokeniser': no such field"),
        ("data=%0Aplain text", "data:2: expected 10 tab-separated columns"),
        ("data=%E0%E1&tokenizer", "data and the other fields must be in UTF-8"),
        ("data=" + "a&" * 40, "there are more than 32 fields"),
    ],
)
def test_what_cannot_be_honoured_is_an_error(client, query, message):
    response = client.get(f"/process?{query}")
    assert response.status_code == 400 and response.text.startswith(message)


@pytest.mark.parametrize(
    ("content_type", "body", "message"),
    [
        ("application/json", b"{}", "JSON goes to /analyze"),
        ("multipart/form-data", b"a", "lacks the boundary"),
        (
            "multipart/form-data; boundary=b",
            b"--b\r\nContent-Disposition: form-data; name=data\r\n\r\na",
            "incomplete",
        ),
        ("multipart/form-data; boundary=b", b"--b\r\n\r\na\r\n--b--", "needs a name"),
        (
            "multipart/form-data; boundary=b",
            b"--b\r\nContent-Disposition: x; name=data\r\n\r\n\xe0\r\n--b--",
            "UTF-8",
        ),
    ],
)
def test_a_broken_form_is_an_error(client, content_type, body, message):
    response = client.post("/process", content=body, headers={"Content-Type": content_type})
    assert response.status_code == 400 and message in response.text
