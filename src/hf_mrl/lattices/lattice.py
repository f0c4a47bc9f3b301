"""The one lattice type, which CoNLL-UL files, SPMRL files and lexicons are all read into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from graphlib import TopologicalSorter
from operator import attrgetter
from typing import Literal, NamedTuple, Self

from hf_mrl.errors import FileError, HfMrlError

LatticeFormat = Literal["conllul", "spmrl"]

MAX_PATHS = 10_000
"""The most analyses of one token that are listed. Published analysers give a few hundred at most."""
MAX_SENTENCE_WORDS = 100_000
"""The most words in all the paths of a sentence together. Published lattices have a few thousand."""
# So few edges make 6,561 paths at most.
_FEW_EDGES = 24
_SOURCE = attrgetter("source")


class Morpheme(NamedTuple):
    """A word in the analyser's own labels. For SPMRL, `upos` is the coarse tag and `xpos` the fine one."""

    form: str
    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    feats: str = ""


class Edge(NamedTuple):
    """One row. MISC and ANCHORS stay out of the morpheme, since they can give the gold path away."""

    source: int
    target: int
    morpheme: Morpheme
    misc: str | None = None
    anchors: str | None = None


Path = tuple[Morpheme, ...]
# From a tuple of all the fields. They take half the time of the classes, in loops over every row.
make_morpheme, make_edge = partial(tuple.__new__, Morpheme), partial(tuple.__new__, Edge)


@dataclass(slots=True)
class LatticeToken:
    """A written token, whose analyses are the paths from node `source` to node `target`."""

    text: str
    source: int
    target: int
    edges: list[Edge]
    misc: str | None = None
    line: int | None = field(default=None, compare=False)

    @classmethod
    def from_path(cls, text: str, morphemes: Iterable[Morpheme], *, misc: str | None = None) -> Self:
        """A token with one analysis. The writers number its nodes."""
        edges = [Edge(node, node + 1, morpheme) for node, morpheme in enumerate(morphemes)]
        return cls(text, 0, max(len(edges), 1), edges, misc)

    def count_paths(self) -> int:
        """The number of analyses, in time linear in the edges."""
        if self._is_unsplit():
            return len(self.edges)
        return self._paths_onward(self.sorted_edges()).get(self.source, 0)

    def paths(self, *, limit: int = MAX_PATHS) -> list[Path]:
        """The analyses, in the file's order. More than `limit` are refused before any is listed."""
        if len(self.edges) <= _FEW_EDGES and (paths := self._paths_of_few()) and len(paths) <= limit:
            return paths
        is_unsplit = self._is_unsplit()
        onward = {self.source: len(self.edges)} if is_unsplit else self._paths_onward(self.sorted_edges())
        if (count := onward.get(self.source, 0)) > limit:
            amount = f"{count:,}" if count < 10**12 else "more than a trillion"
            raise HfMrlError(f"the token {self.text!r} has {amount} paths, and the limit is {limit:,}")
        if is_unsplit:
            return [(edge.morpheme,) for edge in self.edges]
        return self._walk([edge for edge in self.edges if onward.get(edge.target)])

    def live_edges(self) -> list[Edge]:
        """The edges that lie on a path."""
        ordered = self.sorted_edges()
        onward = self._paths_onward(ordered)
        reached = {self.source}
        for edge in ordered:
            if edge.source in reached:
                reached.add(edge.target)
        return [edge for edge in self.edges if edge.source in reached and onward.get(edge.target)]

    def count_dead_edges(self) -> int:
        """How many edges lie on no path. They are kept and written back, but never offered."""
        return len(self.edges) - len(self.live_edges())

    def sorted_edges(self) -> list[Edge]:
        """The edges in topological order. A cycle raises `graphlib.CycleError`."""
        if all(edge.source < edge.target for edge in self.edges):
            return sorted(self.edges, key=_SOURCE)
        sorter: TopologicalSorter[int] = TopologicalSorter()
        for edge in self.edges:
            sorter.add(edge.target, edge.source)
        rank = {node: position for position, node in enumerate(sorter.static_order())}
        return sorted(self.edges, key=lambda edge: rank[edge.source])

    def _paths_of_few(self) -> list[Path] | None:
        """In one pass from the end, with no count first. None if the nodes do not ascend."""
        onward: dict[int, list[Path]] = {self.target: [()]}
        for source, target, morpheme, _, _ in sorted(self.edges, key=_SOURCE)[::-1]:
            if source >= target:
                return None
            paths = onward.setdefault(source, [])
            for rest in onward.get(target, ()):
                paths.append((morpheme, *rest))
        return onward.get(self.source, [])[::-1]

    def _is_unsplit(self) -> bool:
        source, target = self.source, self.target
        return all(edge.source == source and edge.target == target for edge in self.edges)

    def _paths_onward(self, ordered: Sequence[Edge]) -> dict[int, int]:
        counts = {self.target: 1}
        for edge in reversed(ordered):
            counts[edge.source] = counts.get(edge.source, 0) + counts.get(edge.target, 0)
        return counts

    def _walk(self, edges: Sequence[Edge]) -> list[Path]:
        leaving: dict[int, list[Edge]] = {}
        for edge in reversed(edges):
            leaving.setdefault(edge.source, []).append(edge)
        paths: list[Path] = []
        trail: list[Morpheme] = []
        words = 0
        stack = [(0, edge) for edge in leaving.get(self.source, ())]
        while stack:
            depth, edge = stack.pop()
            trail[depth:] = [edge.morpheme]
            if edge.target == self.target:
                paths.append(tuple(trail))
                words += len(trail)
                if words > MAX_SENTENCE_WORDS:
                    raise HfMrlError(_too_many_words(self))
            else:
                stack.extend([(depth + 1, following) for following in leaving[edge.target]])
        return paths


def _too_many_words(token: LatticeToken) -> str:
    return (
        f"at the token {token.text!r}, the sentence's paths pass the limit of {MAX_SENTENCE_WORDS:,} words "
        "in all; split the sentence, or prune its lattice"
    )


@dataclass(slots=True)
class Lattice:
    """A sentence's tokens with all their analyses.

    `comments` are whole lines, `#` included. `guessed_tokens` is set for SPMRL read without its tokens
    file, where each token's text is rebuilt from its analyses and may be wrong.
    """

    tokens: list[LatticeToken]
    comments: list[str] = field(default_factory=list)
    format: LatticeFormat = "conllul"
    guessed_tokens: bool = False
    file: str | None = field(default=None, compare=False)

    @property
    def id(self) -> str | None:
        return self._comment_value("sent_id")

    @property
    def text(self) -> str:
        """The `# text` comment, or else the tokens joined by spaces."""
        return self._comment_value("text") or " ".join(token.text for token in self.tokens)

    def paths(self, *, limit: int = MAX_PATHS) -> list[list[Path]]:
        """Each token's analyses. The token at which there are too many is named, with its file and line."""
        listed, words = [], 0
        for token in self.tokens:
            try:
                listed.append(token.paths(limit=limit))
            except HfMrlError as error:
                raise self._error_at(token, str(error)) from None
            words += sum(map(len, listed[-1]))
            if words > MAX_SENTENCE_WORDS:
                raise self._error_at(token, _too_many_words(token))
        return listed

    def only_path(self) -> list[Path]:
        """Each token's one analysis, in a gold or disambiguated lattice."""
        for token in self.tokens:
            if (count := token.count_paths()) != 1:
                found = "several paths" if count else "no path"
                cause = f"the token {token.text!r} has {found}; a gold or disambiguated lattice has one"
                raise self._error_at(token, cause)
        return [token.paths()[0] for token in self.tokens]

    def with_path(self, analyses: Iterable[Iterable[Morpheme]]) -> "Lattice":
        """The same sentence with the one given analysis for each token, ready to be written."""
        tokens = [
            LatticeToken.from_path(token.text, morphemes, misc=token.misc)
            for token, morphemes in zip(self.tokens, analyses, strict=True)
        ]
        return Lattice(tokens, self.comments, self.format, self.guessed_tokens)

    def count_dead_edges(self) -> int:
        return sum(token.count_dead_edges() for token in self.tokens)

    def _error_at(self, token: LatticeToken, cause: str) -> HfMrlError:
        return FileError(self.file, token.line, cause) if self.file else HfMrlError(cause)

    def _comment_value(self, key: str) -> str | None:
        for comment in self.comments:
            name, _, value = comment[1:].partition("=")
            if name.strip() == key:
                return value.strip()
        return None
