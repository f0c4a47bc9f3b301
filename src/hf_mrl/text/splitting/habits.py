"""What a splitter learns from a treebank."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Habits:
    """Plain JSON values. Left empty, the rules decide everything."""

    # The weights of each kind of question's features.
    junctions: dict[str, float] = field(default_factory=dict)
    letters: dict[str, float] = field(default_factory=dict)
    spaces: dict[str, float] = field(default_factory=dict)
    full_stops: dict[str, float] = field(default_factory=dict)
    sentence_ends: dict[str, float] = field(default_factory=dict)
    # The tokens that are cut from the letters before them, or None if any two letters may be parted.
    endings: list[str] | None = field(default_factory=list)
    lexicon: dict[str, int] = field(default_factory=dict)
    # The pairs of kinds between which a token may hold a space.
    spaced_kinds: list[str] = field(default_factory=list)
    # The signs besides the usual stops that end sentences, and whether a bare word often does.
    stops: list[str] = field(default_factory=list)
    words_end_sentences: bool = False
