"""Making transformers aware of our classes, without importing it before the user does."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each module of ours registers its classes as it is imported.
_FOLLOWER_OF = {"transformers": "hf_mrl.models.auto", "transformers.pipelines": "hf_mrl.pipelines"}


def register_with_transformers() -> None:
    """Now for the parts of transformers that are loaded, and for the others as soon as they are."""
    sys.meta_path.insert(0, _PostImportHook())
    for watched, follower in _FOLLOWER_OF.items():
        if watched in sys.modules:
            import_module(follower)


class _PostImportHook:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _FOLLOWER_OF:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_follow(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # An archive has one loader for all its modules.
                    import_module(_FOLLOWER_OF[name])

            spec.loader.exec_module = execute_and_follow  # type: ignore[method-assign]
        return spec
