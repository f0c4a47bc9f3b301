import json
import runpy
from pathlib import Path

import pytest

pytest.importorskip("bm25s")
main = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "bm25_search.py"))["main"]
ARTICLES = {
    "school.txt": "הילדים חזרו מהטיול עם המורה.",
    "more/rain.txt": "ירד גשם חזק בלילה.",
    "empty.txt": "",
}


@pytest.fixture
def index(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("articles/more").mkdir(parents=True)
    for name, text in ARTICLES.items():
        Path("articles", name).write_text(text, encoding="utf-8-sig")
    main(["index", "articles", "index", "--model", "cats-hebrew"])
    assert capsys.readouterr().out == "3 files indexed\n"
    return Path("index")


@pytest.mark.parametrize(
    ("query", "files"), [("ילד", ["school.txt"]), ("והגשם", ["more/rain.txt"]), ("מחשב", []), ("של", [])]
)
def test_a_query_finds_other_forms_of_its_words(index, capsys, query, files):
    main(["search", str(index), query])
    found = [line.split("\t")[1] for line in capsys.readouterr().out.splitlines()]
    assert found == [str(Path("articles", name)) for name in files]


def test_an_index_from_other_weights_is_refused(index):
    about = index / "hf_mrl.json"
    about.write_text(json.dumps(json.loads(about.read_text()) | {"stamp": "cats-hebrew@000000000000"}))
    with pytest.raises(SystemExit, match="stale"):
        main(["search", str(index), "ילד"])
