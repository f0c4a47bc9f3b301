from typing import Protocol

from hf_mrl.inputs.ragged import Array


class Backend(Protocol):
    """Runs the stages of a model, such as `encode` and `tag`, on numpy arrays."""

    @property
    def batch_tokens(self) -> int:
        """How many tokens a call should hold: few enough for a CPU's cache, or enough to fill a GPU."""

    def run(self, stage: str, **inputs: Array) -> list[Array]: ...
