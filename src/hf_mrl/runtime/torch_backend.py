from operator import attrgetter

import torch

from hf_mrl.errors import HfMrlError
from hf_mrl.nn.ragged import Array


def find_device(name: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, RuntimeError) as error:
        raise HfMrlError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None


class TorchBackend:
    """Runs a model where it lies, and in the mode that it is in."""

    is_exact = False

    def __init__(self, model: torch.nn.Module) -> None:
        self.model = model

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    @property
    def batch_tokens(self) -> int:
        return 2048 if self.device.type == "cpu" else 8192

    def run(self, stage: str, **inputs: Array) -> list[Array]:
        dtype = next(self.model.parameters()).dtype
        tensors = {name: torch.as_tensor(array, device=self.device) for name, array in inputs.items()}
        tensors = {
            name: each.to(dtype) if each.is_floating_point() else each for name, each in tensors.items()
        }
        with torch.inference_mode():
            outputs = attrgetter(stage)(self.model)(**tensors)
        outputs = [outputs] if isinstance(outputs, torch.Tensor) else outputs
        return [(each.float() if each.is_floating_point() else each).cpu().numpy() for each in outputs]
