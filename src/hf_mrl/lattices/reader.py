"""Lattice files, a sentence at a time."""

from collections.abc import Iterable, Iterator

from hf_mrl.errors import FileError
from hf_mrl.formats.conllu_syntax import NumberedLine, sentence_blocks
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.lattices.conllul import conllul_tokens
from hf_mrl.lattices.lattice import Lattice, LatticeFormat
from hf_mrl.lattices.rows import CONLLUL_COLUMNS, SPMRL_COLUMNS, Row, is_span, split_columns
from hf_mrl.lattices.spmrl import spmrl_tokens


def read_lattices(
    path: PathLike, *, tokens: PathLike | None = None, encoding: str = "utf-8"
) -> Iterator[Lattice]:
    """Stream a CoNLL-UL or SPMRL file, told apart by its first row.

    `tokens` names the file of surface tokens that goes with SPMRL lattices: one a line, and a blank line
    after each sentence. Without it they are guessed from the analyses.
    """
    return parse_lattices(read_lines(path, encoding=encoding), path, tokens=tokens, encoding=encoding)


def parse_lattices(
    lines: Iterable[NumberedLine], path: PathLike, *, tokens: PathLike | None = None, encoding: str = "utf-8"
) -> Iterator[Lattice]:
    """`read_lattices` over numbered lines. `path` is for messages, and `encoding` for the tokens file."""
    file = display_name(path)
    texts = None if tokens is None else read_token_lists(tokens, encoding=encoding)
    form: LatticeFormat | None = None
    for block in filter(None, sentence_blocks(lines)):
        comments, rows = _split_block(block, file)
        form = form or _format_of(rows[0], file)
        if form == "conllul" and texts is not None:
            raise FileError(file, None, "CoNLL-UL holds its own tokens; --tokens (tokens=) is for SPMRL")
        if form == "conllul":
            yield Lattice(conllul_tokens(rows, file), comments, form, file=file)
            continue
        given = None if texts is None else next(texts, None)
        if texts is not None and given is None:
            raise FileError(file, rows[0][0], f"the tokens file {tokens} ends before this sentence")
        yield Lattice(spmrl_tokens(rows, file, given), comments, form, given is None, file)
    if texts is not None and next(texts, None):
        raise FileError(file, None, f"the tokens file {tokens} has more sentences than these lattices")


def _split_block(block: list[NumberedLine], file: str) -> tuple[list[str], list[Row]]:
    comments: list[str] = []
    rows: list[Row] = []
    for number, line in block:
        if line[0] != "#":
            rows.append((number, split_columns(line)))
        elif rows:
            raise FileError(file, number, "a comment inside a sentence; is a blank line missing before it?")
        else:
            comments.append(line.rstrip())
    if not rows:
        raise FileError(file, block[-1][0], "a sentence without tokens")
    return comments, rows


def _format_of(row: Row, file: str) -> LatticeFormat:
    line, columns = row
    if is_span(columns) or len(columns) == CONLLUL_COLUMNS:
        return "conllul"
    if len(columns) == SPMRL_COLUMNS and columns[-1] == "_":
        cause = "found 8 columns and no SPMRL token number; is this a lexicon, or CoNLL-UL without ANCHORS?"
        raise FileError(file, line, cause)
    if len(columns) == SPMRL_COLUMNS:
        return "spmrl"
    cause = f"expected 9 tab-separated columns (CoNLL-UL) or 8 (SPMRL), found {len(columns)}"
    raise FileError(file, line, cause + ("; is this CoNLL-U?" if len(columns) == 10 else ""))


def read_token_lists(path: PathLike, *, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The sentences of an SPMRL tokens file."""
    # Not `sentence_blocks`: here a line that starts with # is a token.
    sentence: list[str] = []
    for number, line in read_lines(path, encoding=encoding):
        if "\t" in (token := line.strip()):
            raise FileError(display_name(path), number, "expected one token a line, found several columns")
        if token:
            sentence.append(token)
        elif sentence:
            yield sentence
            sentence = []
    if sentence:
        yield sentence
