"""The three search examples. Those with a server run when a variable gives its address."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

import hf_mrl

EXAMPLES = Path(__file__).parents[2] / "examples" / "search_engines"
NAME = f"hf_mrl_test_{os.getpid()}"
ARTICLES = {
    "school.txt": "הַיְלָדִים חזרו מבית הספר.\r\n\r\nהמורה של הכיתה נשארה.",
    "more/home.txt": "😀 הספר נמצא בבית <b>שלנו</b>.\0",
    "army.txt": 'דובר צה"ל מסר הודעה. המורה הגיעה אל הכיתה.',
    "syntax.txt": "it's NEAR o'clock: https://example.org/" + "a'\\" * 2000,
    "long.txt": "מים " * 17_100 + "רוח חזקה",
    "empty.txt": "",
}


@pytest.fixture(scope="module")
def common():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        load = hf_mrl.load
        once = cache(lambda name: load(name, skip=["trees", "entities"]))
        patch.setattr(hf_mrl, "load", lambda name, skip: once(name))
        yield import_module("common")


@pytest.fixture(scope="module", params=["Sqlite", "Postgres", "Opensearch"])
def engine(request, common, tmp_path_factory):
    folder, variable = tmp_path_factory.mktemp("articles"), f"HF_MRL_TEST_{request.param.upper()}"
    address = str(folder / "search.db") if request.param == "Sqlite" else os.environ.get(variable)
    if not address:
        pytest.skip(f"no {request.param} server: give its address in {variable}")
    for name, text in ARTICLES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode("utf-8-sig"))
    connect = getattr(import_module(f"with_{request.param.lower()}"), request.param)
    engine = connect(address, NAME)
    engine.run = lambda verb, *rest: common.main(
        connect, ImportError, "", [verb, address, "--name", NAME, *rest]
    )
    engine.connect = lambda name: connect(address, name)
    engine.run("index", str(folder), "--model", "cats-hebrew")
    yield engine
    engine.drop()


@pytest.fixture
def search(engine, capsys):
    def run(query, *options):
        capsys.readouterr()
        engine.run("search", *options, "--", query)
        lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
        return [(Path(name).name, text) for _, name, text in lines]

    return run


def test_other_forms_are_found_and_the_texts_own_characters_marked(search):
    assert search("לילד") == [("school.txt", "הַ[יְלָדִים] חזרו מבית הספר.")]
    assert search('צה"ל', "--html")[0][1].startswith("דובר <mark>צה&quot;ל</mark> מסר")
    assert search("נמצא", "--html") == [
        ("home.txt", "😀 הספר <mark>נמצא</mark> בבית &lt;b&gt;שלנו&lt;/b&gt;.")
    ]
    assert search("מחשב") == search("של") == search("") == []


def test_more_terms_rank_higher(search):
    assert [name for name, _ in search("הילדים בבית הספר")] == ["school.txt", "home.txt"]
    assert len(search("הילדים בבית הספר", "--top", "1")) == 1


def test_a_phrase_keeps_its_order_and_its_gaps(search):
    assert search('"בתי הספר" ילד') == [("school.txt", "הַ[יְלָדִים] חזרו מ[בית הספר].")]
    assert search("“המורה של הכיתה”") == [("school.txt", "ה[מורה של הכיתה] נשארה.")]
    assert search('"דובר צה"ל"')[0][1].startswith('[דובר צה"ל] מסר')
    assert search('"הכיתה של המורה"') == search('"הודעה המורה"') == []


def test_a_phrase_is_found_at_the_end_of_an_endless_sentence(search):
    ((name, text),) = search('"רוח חזקה"')
    assert name == "long.txt" and text.startswith("… מים") and text.endswith("מים [רוח חזקה]")


@pytest.mark.parametrize(
    "syntax",
    [
        "NOT",
        "AND (",
        "-x* ^y name:z",
        '" OR',
        "'; DROP TABLE x; --",
        "!a & b:* <-> \\",
        "%s {x}",
        "_",
        "\udc80",
    ],
)
def test_a_query_is_never_syntax(search, syntax):
    assert "army.txt" in dict(search(f"{syntax} הודעה"))


def test_syntax_can_itself_be_found(search):
    for query in ("NEAR", ARTICLES["syntax.txt"].split()[-1]):
        assert [name for name, _ in search(query)] == ["syntax.txt"]


def test_an_index_is_replaced_whole_and_a_stale_one_refused(engine, common):
    other, analyze = engine.connect(f"{NAME}_other"), hf_mrl.load("cats-hebrew", skip=[])
    try:
        for text in ("ירד גשם", "ירד שלג"):
            other.build(list(common.passages(analyze(text))), {"model": "cats-hebrew", "stamp": "old@0"})
        assert [hit.text for _, hit in other.search(common.parse_query("ירד", analyze), 10)] == ["ירד שלג"]
        with pytest.raises(SystemExit, match="stale"):
            common.search(other, "ירד", 10)
    finally:
        other.drop()


@pytest.mark.parametrize("engine", ["Opensearch"], indirect=True)
def test_somebody_elses_index_is_never_deleted(engine):
    other = engine.connect(f"{NAME}_foreign")
    other.client.indices.create(index=other.index)
    with pytest.raises(SystemExit, match="something else"):
        other.build([], {})
    assert other.client.indices.delete(index=other.index)["acknowledged"]
