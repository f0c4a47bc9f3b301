"""What each row of the paper's tables is made of."""

from typing import Literal, NamedTuple

MBERT = "google-bert/bert-base-multilingual-cased"


class System(NamedTuple):
    """`context` is a token's vector: nothing, fastText's, a BiLSTM's over those, or an encoder's.

    `decoder` is what the words are written from. Without one, the system only labels words that it is given.
    """

    context: Literal["zeros", "vectors", "rnn", "frozen encoder", "tuned encoder"]
    decoder: Literal["characters", "vector"] | None = "characters"
    labels_words: bool = False
    reads_sentence: bool = False

    @property
    def has_vectors(self) -> bool:
        return self.context in ("vectors", "rnn")

    @property
    def has_encoder(self) -> bool:
        return self.context.endswith("encoder")


SYSTEMS = {
    "zeros": System("zeros"),
    "fasttext": System("vectors"),
    "rnn": System("rnn"),
    "bert": System("frozen encoder"),
    "bert-decode": System("frozen encoder", "vector"),
    "j-cats": System("frozen encoder", labels_words=True),
    "js-cats": System("frozen encoder", labels_words=True, reads_sentence=True),
    "classifier": System("tuned encoder", None, labels_words=True),
}
