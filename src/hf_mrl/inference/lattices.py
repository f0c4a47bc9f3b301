"""Lattices as drafts, which a PtrNetMD model fills in, and the result as a lattice with one path."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, count, tee

from hf_mrl.documents import Document, Sentence, Token, Word
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.conllu import document_parts, token_starts
from hf_mrl.formats.spacing import spacing_after
from hf_mrl.inference.drafts import Block, Draft, draft_again
from hf_mrl.lattices import Lattice, LatticeToken, Path
from hf_mrl.models.predictions import Predictions
from hf_mrl.models.ptrnet.gold import token_path
from hf_mrl.models.ptrnet.predictor import OUTSIDE_LATTICE, PtrNetPredictor
from hf_mrl.models.ptrnet.schemes import check_scheme

# A lattice's token takes the memory of this many more tokens of text, and of another for every few paths.
_TOKEN_WEIGHT = 7
_PATHS_A_TOKEN = 4

# A lattice, and the gold paths to infuse into it, if any.
Infusion = tuple[Lattice, Sequence[Path] | None]


def draft_lattices(predictor: PtrNetPredictor, infusions: Iterable[Infusion]) -> Iterator[Draft]:
    """Each lattice is a sentence, and `# newdoc` begins a document."""
    ahead, behind = tee(infusions)
    documents = map(_unanalysed, (lattice for lattice, _ in ahead), count(1))
    for draft in map(draft_again, filter(None, document_parts(documents))):
        if draft.sentences:
            draft.question = question = predictor.ask(*next(behind))
            draft.weight = sum(_TOKEN_WEIGHT + len(each.paths) // _PATHS_A_TOKEN for each in question.queries)
        yield draft


def answer_blocks(
    predictor: PtrNetPredictor, blocks: Iterable[Block], *, closed: bool, n_best: int | None
) -> Iterator[tuple[Block, Predictions]]:
    """Each block with its predictions. The first shows whether the lattices suit the model."""
    for index, block in enumerate(blocks):
        questions = [draft.question for draft, start, stop in block.slices if start < stop]
        if not index:
            check_scheme([question.lattice for question in questions], predictor.processor)
        found = predictor.answer(questions, closed=closed, n_best=n_best) if questions else None
        yield block, found or Predictions([], [])


def is_outside(token: Token) -> bool:
    return OUTSIDE_LATTICE in (token.words[0].misc or "")


def chosen_lattice(lattice: Lattice, sentence: Sentence) -> Lattice:
    tokens = [
        LatticeToken.from_path(
            each.text, token_path(each), misc=OUTSIDE_LATTICE if is_outside(each) else None
        )
        for each in sentence.tokens
    ]
    return Lattice(tokens, lattice.comments, lattice.format)


def _unanalysed(lattice: Lattice, number: int) -> Document:
    """A document of one sentence, which keeps the lattice's comments and gains those that CoNLL-U needs."""
    if not isinstance(lattice, Lattice) or not lattice.tokens:
        raise HfMrlError(f"expected lattices, as hf_mrl.read_lattices(path) gives, not {lattice!r:.40}")
    text, texts = lattice.text, [token.text for token in lattice.tokens]
    if (starts := token_starts(text, texts)) is None:
        text, starts = " ".join(texts), list(accumulate((len(each) + 1 for each in texts[:-1]), initial=0))
    tokens = []
    for written, start, following in zip(texts, starts, [*starts[1:], None], strict=True):
        end = start + len(written)
        gap = " " if following is None else text[end:following]
        word = Word(written, written, misc=None if gap == " " else spacing_after(gap))
        tokens.append(Token(written, start, end, [word]))
    comments = [line for line in lattice.comments if line[1:].partition("=")[0].strip() != "text"]
    at = next((index for index, line in enumerate(lattice.comments) if line not in comments), len(comments))
    comments[at:at] = [f"# sent_id = {number}"] * (lattice.id is None) + [f"# text = {text}"]
    sentence = Sentence(lattice.id or str(number), 0, len(text), tokens, comments)
    return Document(sentence.comment("newdoc id"), text, [sentence])
