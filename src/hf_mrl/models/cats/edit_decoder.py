"""Our way to turn a token's characters and context into words: an edit for each character."""

from torch import Tensor, nn

from hf_mrl.models.layers import BoundedLinear, Dropout


class EditDecoder(nn.Module):
    """Scores every character's edit at once."""

    def __init__(
        self, *, character_size: int, context_size: int, size: int, edits: int, dropout: float
    ) -> None:
        super().__init__()
        self.read_character = BoundedLinear(character_size, size)
        self.read_context = BoundedLinear(context_size, size)
        self.score = BoundedLinear(size, edits, rectified=True)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, context: Tensor, letters: Tensor, owners: Tensor) -> Tensor:
        """Log-probabilities, (letters, edits). Each letter indexes `states`, and its owner `context`."""
        hidden = self.read_character(self.dropout(states.index_select(0, letters)))
        hidden = hidden + self.read_context(self.dropout(context)).index_select(0, owners)
        return self.score(hidden).log_softmax(dim=-1)
