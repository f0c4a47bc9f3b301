"""Write each shipped model's card from descriptions.toml and benchmarks/results/models.json.

python hub_cards/build.py [--check]
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from hf_mrl.checkpoints.cards import PLACEHOLDER, render_card, shipped_description
from hf_mrl.checkpoints.locating import model_info, model_path, shipped_models

CARDS = Path(__file__).parent
RESULTS = CARDS.parent / "benchmarks/results/models.json"


def card_of(name: str, records: dict[str, Any]) -> str:
    record = records.get(name, {})
    if record.get("content_hash") != model_info(name).content_hash:
        sys.exit(f"{RESULTS} has no results for today's {name}; run benchmarks/score_models.py")
    description = replace(shipped_description(name), results=record["results"])
    return render_card(Path(model_path(name)), f"{PLACEHOLDER}/{name}", description)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a card is stale")
    args = parser.parse_args()
    records = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {}
    for name in shipped_models():
        path, card = CARDS / f"{name}.md", card_of(name, records)
        if not args.check:
            path.write_text(card, encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != card:
            sys.exit(f"{path} is stale; run hub_cards/build.py")


if __name__ == "__main__":
    main()
