"""Raw text into sentences and tokens, by rules that a treebank adjusts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from hf_mrl.documents import PARAGRAPH_BREAK, Sentence
from hf_mrl.languages.hebrew import LETTERS, PREFIX_LETTERS
from hf_mrl.text.normalizer import APOSTROPHES, INVISIBLE, POINTS, Normalizer
from hf_mrl.text.splitting.atoms import Habits, Question, atom_spans
from hf_mrl.text.splitting.joins import Compounds, broken_words
from hf_mrl.text.splitting.stops import Ask, Paragraph, StopFinder
from hf_mrl.text.splitting.tokenizer import Tokenizer, Tokens, join_tokens

_may_close_quotation = re.compile(
    f"[{LETTERS}\ufb1d-\ufb4f{POINTS}{INVISIBLE}][{APOSTROPHES}](?![{LETTERS}])"
).search
_opens_after_prefix = re.compile(f"[{PREFIX_LETTERS}]{{1,3}}'[{LETTERS}]{{2}}").match
_ends_in_apostrophe = re.compile(f".*[{LETTERS}]'").fullmatch
_LINE_BREAK = re.compile(r"\r\n|[\n\v\f\r\x85\u2028]")


class SplitSentence(NamedTuple):
    """Each token is the text's own characters from its start."""

    tokens: list[str]
    starts: list[int]
    opens_paragraph: bool


class Splitter:
    """Splits text into sentences and tokens. Threads may share one.

    Args:
        normalizer: The normaliser of the text's language, whose rules the splitter follows.
        habits: What `fit` learned from a treebank. Without them, the rules decide everything.
    """

    # These three are set by `with_options`, and are no part of a checkpoint.
    split_lines = False
    compounds: Compounds | None = None
    knows: Callable[[str], bool] | None = None

    def __init__(self, normalizer: Normalizer, habits: Habits | None = None) -> None:
        self.normalizer = normalizer
        self.habits = habits or Habits()
        self.tokenizer = Tokenizer(normalizer, self.habits)
        self._stops = StopFinder(self.habits)

    @classmethod
    def fit(
        cls, sentences: Iterable[Sentence], normalizer: Normalizer, *, learn_sentence_ends: bool = True
    ) -> Self:
        """Learn how a treebank splits its text.

        Args:
            sentences: The treebank's sentences, in order. A gap between two tokens' offsets is a space.
            normalizer: The normaliser of the treebank's language.
            learn_sentence_ends: False leaves the ends of sentences to the rules. Pass it for a treebank whose
                sentences are often whole paragraphs, as PADT's are.
        """
        from hf_mrl.text.splitting.fitting import learn_habits

        return cls(normalizer, learn_habits(list(sentences), normalizer, learn_sentence_ends))

    def to_dict(self) -> dict[str, Any]:
        return {"language": self.normalizer.language, "habits": asdict(self.habits)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        return cls(Normalizer(saved["language"]), Habits(**saved["habits"]))

    def with_options(self, **options: Any) -> Self:
        """A copy with other values of these.

        Args:
            split_lines: Whether a line break ends a sentence.
            compounds: The words never to cut.
            knows: Tells whether a model knows a word, and so whether a hyphen at a line end has broken one.
        """
        twin = copy(self)
        vars(twin).update(options)
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        options = {name: getattr(self, name) for name in ("split_lines", "compounds", "knows")}
        return type(self), (self.normalizer, self.habits), options

    def split(self, text: str) -> list[SplitSentence]:
        """A blank line ends a paragraph. Any other line break is a space, unless it is to `split_lines`."""
        sentences: list[SplitSentence] = []
        start = 0
        for end in (*(found.end() for found in PARAGRAPH_BREAK.finditer(text)), len(text)):
            lines = _LINE_BREAK.finditer(text, start, end) if self.split_lines else ()
            earlier = len(sentences)
            for stop in (*(found.end() for found in lines), end):
                opens = len(sentences) == earlier
                sentences += self._split_paragraph(text[start:stop], start, self._ends_sentence, opens)
                start = stop
        return sentences

    def tokenize(self, text: str) -> SplitSentence:
        """The whole text as one sentence."""
        return next(self._split_paragraph(text, 0, lambda _: False), SplitSentence([], [], True))

    def _split_paragraph(
        self, text: str, offset: int, ends_sentence: Ask, opens: bool = True
    ) -> Iterator[SplitSentence]:
        tokens, starts = self.tokenizer.tokenize(text)
        if pieces := list(broken_words(text, tokens, starts, self.normalizer, self.knows)):
            tokens, starts = join_tokens(text, tokens, starts, pieces)
        if self.compounds and (pieces := list(self.compounds(text, tokens, starts))):
            tokens, starts = join_tokens(text, tokens, starts, pieces)
        paragraph = Paragraph(tokens, starts, self.normalizer)
        stops = self._stops.find(paragraph, stands_alone=self._stands_alone, ends_sentence=ends_sentence)
        has_apostrophes = _may_close_quotation(text)
        first, joins = 0, []
        for index, ends in (*stops, (len(tokens) - 1, True)):
            if not ends:
                joins.append(index - first)
            elif index >= first:
                own = tokens[first : index + 1], starts[first : index + 1]
                if joins:
                    own = join_tokens(text, *own, joins)
                if has_apostrophes and _may_close_quotation(text, starts[first], paragraph.end(index)):
                    own = _cut_closing_quotes(*own, self.normalizer)
                yield SplitSentence(
                    own[0], [start + offset for start in own[1]] if offset else own[1], opens and not first
                )
                first, joins = index + 1, []

    def _stands_alone(self, question: Question) -> bool:
        return question.answer(self.habits.full_stops)

    def _ends_sentence(self, question: Question) -> bool:
        return question.answer(self.habits.sentence_ends)


def _cut_closing_quotes(tokens: list[str], starts: list[int], normalizer: Normalizer) -> Tokens:
    """In one sentence, a Hebrew word's last apostrophe is a geresh (וכו') unless it closes a quotation."""
    parts: list[str] = []
    places: list[int] = []
    is_open = False
    for index, plain in enumerate(normalizer.normalize_all(tokens)):
        token, start = tokens[index], starts[index]
        if plain == "'":
            is_open = not is_open and starts[index + 1 : index + 2] == [start + len(token)]
        elif _opens_after_prefix(plain):
            is_open = True
        if is_open and _ends_in_apostrophe(plain):
            *_, (cut, _) = atom_spans(token)
            if cut:
                parts.append(token[:cut])
                places.append(start)
            token, start, is_open = token[cut:], start + cut, False
        parts.append(token)
        places.append(start)
    return parts, places
