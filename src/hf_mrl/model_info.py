"""What a model says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """`scheme` names the annotation that the model follows, and `fields` what it predicts for a word."""

    name: str
    version: str
    content_hash: str
    language: str | None
    scheme: str
    fields: tuple[str, ...]
    licence: str | None

    @classmethod
    def of(cls, settings: Mapping[str, Any], default_name: str, content_hash: str) -> Self:
        """From a processor's settings."""
        about = settings.get("about", {})
        return cls(
            name=about.get("name", default_name),
            version=about.get("version", "1"),
            content_hash=content_hash,
            language=settings.get("language"),
            scheme=about.get("scheme", "unknown"),
            fields=tuple(settings.get("fields", ())),
            licence=about.get("licence"),
        )

    @property
    def short_hash(self) -> str:
        return self.content_hash[:12]

    @property
    def stamp(self) -> str:
        """What output records as its model. It changes whenever the checkpoint does."""
        return f"{self.name}@{self.short_hash}"
