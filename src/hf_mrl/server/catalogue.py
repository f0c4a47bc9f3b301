"""The loaded models. A request chooses among these by name, and nothing that it says is ever loaded."""

from collections.abc import Iterable, Mapping

from hf_mrl.errors import HfMrlError
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.languages import LANGUAGES


class Catalogue:
    """Analysers by their names. The first is the default, and the first of a language answers to "hebrew"."""

    def __init__(self, analyzers: Mapping[str, Analyzer]) -> None:
        self.analyzers, self.default = dict(analyzers), next(iter(analyzers))
        self._names = {name: name for name in analyzers}
        for name, analyzer in analyzers.items():
            if language := LANGUAGES.get(analyzer.info.language):
                self._names.setdefault(language.name.lower(), name)
        self._variants: dict[tuple[str, frozenset[str], bool | None], Analyzer] = {}

    def name(self, asked: str | None) -> str:
        """The name under which the model that a request asks for is listed."""
        if asked and asked not in self._names:
            raise HfMrlError(f"model: {asked!r:.60} is not loaded; choose from {', '.join(self.analyzers)}")
        return self._names[asked or self.default]

    def analyzer(self, name: str, skip: Iterable[str], split_lines: bool | None = None) -> Analyzer:
        """Always the same object for the same arguments, so that requests share its cache and its batches."""
        key = name, frozenset(skip), split_lines or None
        if key not in self._variants:
            self._variants[key] = self.analyzers[name].only(skip=key[1], split_lines=key[2])
        return self._variants[key]
