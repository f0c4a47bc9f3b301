"""Search a folder with PostgreSQL's full-text index, which is given our terms and positions as a tsvector.

pip install "psycopg[binary]"
python examples/search_engines/with_postgres.py index postgresql:///mydb articles/ --model he
python examples/search_engines/with_postgres.py search postgresql:///mydb 'ילדים "בית ספר"'
"""

import json
from itertools import pairwise

import psycopg
from common import Passage, Query, main, stored
from psycopg import sql

from hf_mrl.documents import TermSpan

# PostgreSQL's own ranking does not know which terms are rare.
TS_RANK = "ts_rank(terms, %(any_term)s::tsquery, 1)"
BM25 = """(
    SELECT sum(weight * times / (times + 1.2 * (0.25 + 0.75 * relative_length)))
    FROM unnest(terms) JOIN asked USING (lexeme), cardinality(positions) times
)"""


class Postgres:
    """Casts take the lexemes as they are, where to_tsvector and to_tsquery would parse them again."""

    def __init__(self, address: str, name: str, ranking: str = BM25) -> None:
        self.database, self.ranking = psycopg.connect(address, autocommit=True), ranking
        self.tables = {each: sql.Identifier(f"{name}_{each}") for each in ("passages", "weights", "about")}

    def build(self, passages: list[Passage], about: dict[str, str]) -> None:
        mean_length = sum(len(passage.spans) for passage in passages) / len(passages)
        with self.database.transaction():
            self.drop()
            self._run(
                "CREATE TABLE {passages} "
                "(name text, text text, spans json, terms tsvector, relative_length real)"
            )
            with self.database.cursor().copy(self._statement("COPY {passages} FROM STDIN")) as copy:
                for name, text, spans in passages:
                    copy.write_row((name, text, json.dumps(spans), tsvector(spans), len(spans) / mean_length))
            self._run("CREATE INDEX ON {passages} USING gin (terms)")
            self._run("CREATE TABLE {weights} (lexeme text PRIMARY KEY, weight float8)")
            self._run(
                "INSERT INTO {weights} "
                "SELECT word, ln(1 + (%s - ndoc + 0.5) / (ndoc + 0.5)) FROM ts_stat(%s)",
                [len(passages), self._statement("SELECT terms FROM {passages}").as_string(self.database)],
            )
            self._run("CREATE TABLE {about} (about json)")
            self._run("INSERT INTO {about} VALUES (%s)", [json.dumps(about)])
            self._run("ANALYZE {passages}, {weights}")

    def about(self) -> dict[str, str]:
        return self._run("SELECT about FROM {about}").fetchone()[0]

    def search(self, query: Query, top: int) -> list[tuple[float, Passage]]:
        any_term = " | ".join(f"'{term}'" for term in query.terms)
        match = " & ".join(f"({each})" for each in [*map(tsquery, query.phrases), any_term])
        rows = self._run(
            "WITH asked AS MATERIALIZED "
            "(SELECT lexeme, weight FROM unnest(%(terms)s::text[]) lexeme JOIN {weights} USING (lexeme)) "
            f"SELECT {self.ranking} AS score, name, text, spans "
            "FROM {passages} WHERE terms @@ %(match)s::tsquery ORDER BY score DESC LIMIT %(top)s",
            {"terms": query.terms, "any_term": any_term, "match": match, "top": top},
        )
        return [(score, stored(*passage)) for score, *passage in rows]

    def drop(self) -> None:
        self._run("DROP TABLE IF EXISTS {passages}, {weights}, {about}")

    def _statement(self, template: str) -> sql.Composed:
        return sql.SQL(template).format(**self.tables)

    def _run(self, template: str, values: list | dict | None = None) -> psycopg.Cursor:
        return self.database.execute(self._statement(template), values)


def tsvector(spans: list[TermSpan]) -> str:
    """Its positions count from 1."""
    return " ".join(f"'{span.term}':{span.position + 1}" for span in spans)


def tsquery(phrase: list[TermSpan]) -> str:
    """`a <2> b` asks for b two positions after a."""
    steps = (f" <{span.position - before.position}> '{span.term}'" for before, span in pairwise(phrase))
    return f"'{phrase[0].term}'" + "".join(steps)


if __name__ == "__main__":
    main(Postgres, psycopg.Error, __doc__)
