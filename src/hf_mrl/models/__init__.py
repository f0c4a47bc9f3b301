"""The torch models."""

# First, because importing it registers the models, none of which may be half imported by then.
import transformers  # noqa: F401
