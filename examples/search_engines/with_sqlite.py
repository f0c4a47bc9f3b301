"""Search a folder with SQLite's FTS5, which comes with Python and needs no server.

python examples/search_engines/with_sqlite.py index search.db articles/ --model he
python examples/search_engines/with_sqlite.py search search.db 'ילדים "בית ספר"'
"""

import json
import sqlite3

from common import Passage, Query, main, stored, with_gaps


class Sqlite:
    """FTS5 counts positions itself, so it is given a filler for each gap."""

    def __init__(self, path: str, name: str) -> None:
        self.database = sqlite3.connect(path, isolation_level=None)
        self.passages, self.notes = f'"{name}_passages"', f'"{name}_about"'

    def build(self, passages: list[Passage], about: dict[str, str]) -> None:
        with self.database:
            self.database.execute("BEGIN")
            self.drop()
            # The ascii tokenizer leaves every other character alone.
            self.database.execute(
                f"CREATE VIRTUAL TABLE {self.passages} USING fts5("
                "terms, name UNINDEXED, text UNINDEXED, spans UNINDEXED, tokenize = \"ascii tokenchars '_'\")"
            )
            rows = ((with_gaps(spans), name, text, json.dumps(spans)) for name, text, spans in passages)
            self.database.executemany(f"INSERT INTO {self.passages} VALUES (?, ?, ?, ?)", rows)
            self.database.execute(f"CREATE TABLE {self.notes} (key, value)")
            self.database.executemany(f"INSERT INTO {self.notes} VALUES (?, ?)", about.items())

    def about(self) -> dict[str, str]:
        return dict(self.database.execute(f"SELECT key, value FROM {self.notes}"))

    def search(self, query: Query, top: int) -> list[tuple[float, Passage]]:
        any_term = " OR ".join(f'"{term}"' for term in query.terms)
        match = " AND ".join([*(f'"{with_gaps(phrase)}"' for phrase in query.phrases), f"({any_term})"])
        rows = self.database.execute(
            f"SELECT -rank, name, text, spans FROM {self.passages} WHERE terms MATCH ? ORDER BY rank LIMIT ?",
            [match, top],
        )
        return [(score, stored(name, text, json.loads(spans))) for score, name, text, spans in rows]

    def drop(self) -> None:
        for table in (self.passages, self.notes):
            self.database.execute(f"DROP TABLE IF EXISTS {table}")


if __name__ == "__main__":
    main(Sqlite, sqlite3.Error, __doc__)
