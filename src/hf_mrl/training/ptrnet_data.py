"""The files that PtrNetMD trains on: gold sentences, their lattices and their tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.lattices import read_lattices
from hf_mrl.models.ptrnet.gold import pair_with_gold, read_gold
from hf_mrl.training.ptrnet_trainer import Pair
from hf_mrl.training.runs import hold_out


@dataclass(kw_only=True)
class PtrNetData:
    """`lattices` and `tokens` go with the `train` files in order. Only SPMRL files have `tokens`."""

    train: Sequence[Path]
    lattices: Sequence[Path] = ()
    tokens: Sequence[Path] = ()
    dev: Path | None = None
    dev_lattices: Path | None = None
    dev_tokens: Path | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        for option, files in (("--lattices", self.lattices), ("--tokens", self.tokens)):
            if len(files) not in (0, len(self.train)):
                raise HfMrlError(
                    f"{option} needs one file for each of the {len(self.train)} of --train, in order"
                )
        if not self.dev and (self.dev_lattices or self.dev_tokens):
            raise HfMrlError("--dev-lattices and --dev-tokens need the gold that goes with them, as --dev")
        if self.dev and bool(self.lattices) != bool(self.dev_lattices):
            raise HfMrlError("with --dev, give both --lattices and --dev-lattices, or neither")

    def read(self) -> tuple[list[Pair], list[Pair]]:
        """Train and dev."""
        absent = [None] * len(self.train)
        files = zip(self.train, self.lattices or absent, self.tokens or absent, strict=True)
        train = [pair for each in files for pair in self._pairs(*each)]
        return (
            (train, self._pairs(self.dev, self.dev_lattices, self.dev_tokens))
            if self.dev
            else hold_out(train)
        )

    def _pairs(self, path: Path, lattices: Path | None, tokens: Path | None) -> list[Pair]:
        gold = read_gold(path, tokens=tokens, encoding=self.encoding)
        if lattices is not None:
            return list(pair_with_gold(read_lattices(lattices, tokens=tokens, encoding=self.encoding), gold))
        if gold.guessed_tokens:
            raise FileError(
                path, None, "SPMRL files hold no tokens; name them with --tokens and --dev-tokens"
            )
        return [(None, sentence) for sentence in gold.sentences]
