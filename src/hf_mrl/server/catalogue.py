"""The loaded models. A request chooses among these by name, and nothing that it says is ever loaded."""

from collections.abc import Mapping
from typing import NamedTuple

from hf_mrl.errors import HfMrlError
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.languages import LANGUAGES


class Variant(NamedTuple):
    """A model's name, and the options of `Analyzer.only` that a request may set."""

    name: str
    skip: frozenset[str] = frozenset()
    split_lines: bool | None = None


class Catalogue:
    """Analysers by their names. The first is the default, and the first of a language answers to "hebrew"."""

    def __init__(self, analyzers: Mapping[str, Analyzer]) -> None:
        self.analyzers, self.default = dict(analyzers), next(iter(analyzers))
        self._names = {name: name for name in analyzers}
        for name, analyzer in analyzers.items():
            if language := LANGUAGES.get(analyzer.info.language):
                self._names.setdefault(language.name.lower(), name)
        self._variants: dict[Variant, Analyzer] = {}

    def name(self, asked: str | None) -> str:
        """The name under which the model that a request asks for is listed."""
        if asked and asked not in self._names:
            raise HfMrlError(f"model: {asked!r:.60} is not loaded; choose from {', '.join(self.analyzers)}")
        return self._names[asked or self.default]

    def analyzer(self, variant: Variant) -> Analyzer:
        """Each is made once, so that requests share its caches."""
        if variant not in self._variants:
            name, skip, split_lines = variant
            self._variants[variant] = self.analyzers[name].only(skip=skip, split_lines=split_lines)
        return self._variants[variant]
