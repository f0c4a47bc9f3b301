"""What a model says about itself."""

from dataclasses import dataclass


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

    @property
    def short_hash(self) -> str:
        return self.content_hash[:12]

    @property
    def stamp(self) -> str:
        """What output records as its model. It changes whenever the checkpoint does."""
        return f"{self.name}@{self.short_hash}"
