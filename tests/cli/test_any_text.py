"""Arbitrary Unicode, through every input format and every output format."""

import csv
import io
import json
import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support.fake_analyzer import fake_analyzer
from support.markup import Page
from support.validation import assert_offsets_hold, conllu_errors

import hf_mrl
from hf_mrl.formats.writers import WRITERS
from hf_mrl.inference.inputs import INPUT_FORMATS

AWKWARD = [
    *"\t\n\r  #|_\\+=<&\"'.?-b\u05d1\u05d4\u0628\u0130\u0301\u05bc\u0654",
    *"\u200f\u2028\x85\x1c\x00\ufffd\ufeff\u00a8\ufdfa\u00a0",
    *["בבית", "ספריהם", "وكتابهم", "evdeydi", "10 000", "# text = "],
]
ANY_TEXT = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=30).map("".join)
# A mark that stands alone joins the token before it, which then holds a space.
SPACED_TOKENS = "בבית \u05bc וספריהם \u0301\u200f وكتابهم \u0654 evdeydi\u00a0\u0301 b \u0301"


@pytest.fixture(scope="module", params=["fake", "cats-hebrew", "cats-arabic", "cats-turkish"])
def analyzer(request):
    return fake_analyzer() if request.param == "fake" else hf_mrl.load(request.param, threads=1)


def check_conllu(out, documents):
    assert conllu_errors(out) == ""
    rows = [line.split("\t") for line in out.split("\n") if line[:1].isdigit()]
    assert not any(re.search(r"\s", row[1]) for row in rows if "-" in row[0])
    assert sum(row[0].isdigit() for row in rows) == sum(len(document.words) for document in documents)


def check_jsonl(out, documents):
    assert len(out.splitlines()) == len(documents)
    for document in documents:
        assert_offsets_hold(document)
        in_tokens = "".join(token.text for token in document.tokens)
        assert "".join(in_tokens.split()) == "".join(document.text.split())


def check_tsv(out, documents):
    rows = csv.DictReader(io.StringIO(out, newline=""), delimiter="\t")
    assert [row["upos"] for row in rows] == [word.upos for document in documents for word in document.words]


def check_terms(out, documents):
    found = [(record["id"], record["terms"]) for record in map(json.loads, out.splitlines())]
    assert found == [(document.id, document.terms()) for document in documents]


def check_html(out, documents):
    page = Page(out)
    boxes = [each for each in page.attributes if each.get("class") in ("token", "token low")]
    assert page.is_inert and len(boxes) == sum(len(document.tokens) for document in documents)


CHECKS = {
    "conllu": check_conllu,
    "jsonl": check_jsonl,
    "tsv": check_tsv,
    "terms": check_terms,
    "html": check_html,
}


def check_segments(out, documents, input_format, given):
    texts = [document.text for document in documents]
    if input_format in ("jsonl", "csv"):
        assert [hf_mrl.desegment(json.loads(line)["text"]) for line in out.splitlines()] == texts
    elif input_format == "text":
        assert hf_mrl.desegment(out) == given.removeprefix("\ufeff")
    else:
        assert hf_mrl.desegment(out).split() == "\n".join(texts).split()


@pytest.mark.parametrize("input_format", INPUT_FORMATS)
@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(text=ANY_TEXT.filter(lambda text: text.count("\0") < 2))  # A file that is full of NULs is refused.
@example(text=SPACED_TOKENS)
@example(text="בבית\0")
def test_any_text_in_any_format_gives_sound_output(analyze, documents, analyzer, input_format, text):
    if input_format == "jsonl":
        text = json.dumps({"id": text, "text": text + "\udc00", "note": text})
    elif input_format == "csv":
        text = 'id,text,note\n"{0}","{0}",x\n'.format(text.replace('"', '""').replace("\0", ""))
    elif input_format == "conllu":
        text = analyzer(text).to_conllu()
    found = documents("--input", input_format, stdin=text, analyzer=analyzer)
    for output in WRITERS:
        status, out, err = analyze("--input", input_format, "--output", output, stdin=text, analyzer=analyzer)
        assert status == 0 and re.fullmatch(r"(hf-mrl: the input is mostly in .* script, .*\n)?", err)
        if output == "segments":
            check_segments(out, found, input_format, text)
        else:
            CHECKS[output](out, found)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(text=ANY_TEXT)
@example(text=SPACED_TOKENS)
def test_any_text_comes_back_from_its_segments_and_its_dict(analyzer, text):
    document = analyzer(text, n_best=2)
    assert_offsets_hold(document)
    assert hf_mrl.desegment(document.to_segments()) == text
    assert hf_mrl.Document.from_dict(document.to_dict()) == document


@pytest.mark.parametrize("token", ["בבית \u05bc", "בבית ספר", "בבית\t\nספר"])
def test_a_split_token_that_holds_a_space_gives_a_valid_range_line(token):
    conllu = fake_analyzer().tokens([[token, "."]]).to_conllu()
    (form,) = re.findall("^1-3\t([^\t]*)", conllu, re.MULTILINE)
    assert form == "".join(token.split()) and conllu_errors(conllu) == ""
