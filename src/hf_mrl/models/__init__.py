"""The torch models. Each maps tensors to scores and a loss."""
