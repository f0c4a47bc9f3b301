"""Search a folder with OpenSearch, which is given our terms and needs no plugin.

pip install opensearch-py
python examples/search_engines/with_opensearch.py index http://127.0.0.1:9200 articles/ --model he
python examples/search_engines/with_opensearch.py search http://127.0.0.1:9200 'ילדים "בית ספר"'
"""

import json
import sys

from common import GAP, Passage, Query, main, stored, with_gaps
from opensearchpy import OpenSearch, OpenSearchException, helpers

# The stop filter removes each filler and keeps its position, so gaps count in phrases but not in lengths.
SETTINGS = {
    "analysis": {
        "filter": {"gaps": {"type": "stop", "stopwords": [GAP]}},
        "analyzer": {"given": {"tokenizer": "whitespace", "filter": ["gaps"]}},
    }
}
# The other fields are only stored.
MAPPINGS = {"dynamic": False, "properties": {"terms": {"type": "text", "analyzer": "given"}}}


class Opensearch:
    """Queries are `match` and `match_phrase`, which have no syntax, and never `query_string`."""

    def __init__(self, address: str, name: str) -> None:
        self.client, self.index = OpenSearch(address, timeout=120), name

    def build(self, passages: list[Passage], about: dict[str, str]) -> None:
        self.drop()
        mappings = MAPPINGS | {"_meta": {"hf_mrl": {}}}
        self.client.indices.create(index=self.index, body={"settings": SETTINGS, "mappings": mappings})
        records = (
            {"_source": {"terms": with_gaps(spans), "name": name, "text": text, "spans": json.dumps(spans)}}
            for name, text, spans in passages
        )
        helpers.bulk(self.client, records, index=self.index)
        self.client.indices.refresh(index=self.index)
        # There are no transactions, so this comes last and shows that the index is whole.
        self.client.indices.put_mapping(index=self.index, body={"_meta": {"hf_mrl": about}})

    def about(self) -> dict[str, str]:
        return self._note() or sys.exit(f"{self.index} was never finished; index the folder again")

    def search(self, query: Query, top: int) -> list[tuple[float, Passage]]:
        wanted = {
            "must": {"match": {"terms": " ".join(query.terms)}},
            "filter": [{"match_phrase": {"terms": with_gaps(phrase)}} for phrase in query.phrases],
        }
        answer = self.client.search(index=self.index, body={"query": {"bool": wanted}, "size": top})
        hits = [(hit["_score"], hit["_source"]) for hit in answer["hits"]["hits"]]
        return [(score, stored(hit["name"], hit["text"], json.loads(hit["spans"]))) for score, hit in hits]

    def drop(self) -> None:
        if self.client.indices.exists(index=self.index):
            self._note()
            self.client.indices.delete(index=self.index)

    def _note(self) -> dict[str, str]:
        mappings = self.client.indices.get_mapping(index=self.index).get(self.index, {}).get("mappings", {})
        if "hf_mrl" not in mappings.get("_meta", {}):
            sys.exit(f"{self.index} is an index of something else; choose another --name")
        return mappings["_meta"]["hf_mrl"]


if __name__ == "__main__":
    main(Opensearch, OpenSearchException, __doc__)
