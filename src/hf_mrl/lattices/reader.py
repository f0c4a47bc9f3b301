"""Reading CoNLL-UL and SPMRL lattices a sentence at a time, and CoNLL-UL lexicons an entry at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from hf_mrl.errors import FileError
from hf_mrl.formats.conllu_syntax import NumberedLine, sentence_blocks
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.lattices.lattice import Edge, Lattice, LatticeFormat, LatticeToken, Morpheme
from hf_mrl.lattices.rows import (
    CONLLUL_COLUMNS,
    SPMRL_COLUMNS,
    check_graph,
    is_span,
    parse_edge,
    parse_number,
    parse_span,
    split_columns,
)

# Hebrew writes no article after these prepositions.
_SWALLOWS_ARTICLE = ("ב", "כ", "ל")


def read_lattices(
    path: PathLike, *, tokens: PathLike | None = None, encoding: str = "utf-8"
) -> Iterator[Lattice]:
    """Stream a CoNLL-UL or SPMRL file, told apart by its first row.

    Args:
        path: the file of lattices.
        tokens: the file of surface tokens that goes with SPMRL lattices: one a line, and a blank line
            after each sentence. Without it they are guessed from the analyses.
        encoding: that of both files.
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
        form = form or _format_of(*rows[0], file)
        if form == "conllul" and texts is not None:
            raise FileError(file, None, "CoNLL-UL holds its own tokens; --tokens (tokens=) is for SPMRL")
        if form == "conllul":
            yield Lattice(_conllul_tokens(rows, file), comments, form, file=file)
            continue
        given = None if texts is None else next(texts, None)
        if texts is not None and given is None:
            raise FileError(file, rows[0][0], f"the tokens file {tokens} ends before this sentence")
        yield Lattice(_spmrl_tokens(rows, file, given), comments, form, given is None, file)
    if texts is not None and next(texts, None):
        raise FileError(file, None, f"the tokens file {tokens} has more sentences than these lattices")


def _split_block(block: list[NumberedLine], file: str) -> tuple[list[str], list[NumberedLine]]:
    comments: list[str] = []
    rows: list[NumberedLine] = []
    for number, line in block:
        if line[0] != "#":
            rows.append((number, line.strip()))
        elif rows:
            raise FileError(file, number, "a comment inside a sentence; is a blank line missing before it?")
        else:
            comments.append(line.rstrip())
    if not rows:
        raise FileError(file, block[-1][0], "a sentence without tokens")
    return comments, rows


def _format_of(line: int, row: str, file: str) -> LatticeFormat:
    columns = split_columns(row)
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
    for is_sentence, run in groupby(read_lines(path, encoding=encoding), lambda line: bool(line[1].strip())):
        tokens = {number: line.strip() for number, line in run}
        if faulty := [number for number, token in tokens.items() if "\t" in token]:
            raise FileError(display_name(path), faulty[0], "expected one token a line, found several columns")
        if is_sentence:
            yield list(tokens.values())


def _conllul_tokens(rows: list[NumberedLine], file: str) -> list[LatticeToken]:
    """Dialects give a span line to every token, or only to split ones."""
    tokens: list[LatticeToken] = []
    spanned = False
    for line, row in rows:
        if "-" in row and is_span(columns := split_columns(row)):
            _append(tokens, parse_span(columns, file, line), file)
            spanned = True
            continue
        source, target, morpheme, _, _ = edge = parse_edge(row, file, line)
        if not tokens or source >= tokens[-1].target < target:
            _append(tokens, LatticeToken(morpheme.form, source, target, [], line=line), file)
            spanned = False
        token = tokens[-1]
        if not spanned and source < target and (source, target) != (token.source, token.target):
            cause = "these edges split a token, so it needs a span line (FROM-TO, a tab, the token)"
            raise FileError(file, line, cause)
        token.edges.append(edge)
    for token in tokens:
        check_graph(token, file)
        if not token.text.strip():
            raise FileError(file, token.line, "a token with an empty form needs a span line")
    return tokens


def _append(tokens: list[LatticeToken], token: LatticeToken, file: str) -> None:
    if tokens and token.source != tokens[-1].target:
        cause = f"this token starts at node {token.source}, but the one before ends at {tokens[-1].target}"
        raise FileError(file, token.line, f"{cause}; is a row or a blank line missing?")
    tokens.append(token)


def _spmrl_tokens(rows: list[NumberedLine], file: str, texts: Sequence[str] | None) -> list[LatticeToken]:
    """Without `texts` each token is spelt from its analyses. With them, a token may have no rows."""
    numbered = _group_rows(rows, file)
    count = max(numbered)
    if texts is not None and count != len(texts):
        cause = f"this sentence has {count} tokens, but the tokens file gives it {len(texts)}"
        raise FileError(file, rows[0][0], cause)
    tokens: list[LatticeToken] = []
    for number in range(1, count + 1):
        token = numbered.get(number)
        if token is None and texts is None:
            cause = f"token {number} of this sentence has no rows; name the tokens with --tokens (tokens=)"
            raise FileError(file, rows[0][0], cause)
        token = token or LatticeToken("", 0, 1, [], line=rows[0][0])
        _set_nodes(token, numbered.get(number - 1))
        check_graph(token, file)
        token.text = _guess_text(token) if texts is None else texts[number - 1]
        tokens.append(token)
    return tokens


def _group_rows(rows: list[NumberedLine], file: str) -> dict[int, LatticeToken]:
    numbered: dict[int, LatticeToken] = {}
    latest = 1
    for line, row in rows:
        if len(columns := split_columns(row)) != SPMRL_COLUMNS:
            raise FileError(file, line, f"expected 8 tab-separated columns, found {len(columns)}")
        number = parse_number(columns[7], "the eighth column (the token)", file, line)
        if number < latest:
            cause = f"token numbers ascend from 1, but this one is {number}; is a blank line missing?"
            raise FileError(file, line, cause)
        if number not in numbered:
            numbered[number] = LatticeToken("", 0, 1, [], line=line)
        numbered[number].edges.append(parse_edge(row.removesuffix(columns[7]) + "_\t_", file, line))
        latest = number
    return numbered


def _set_nodes(token: LatticeToken, previous: LatticeToken | None) -> None:
    if token.edges:
        token.source = previous.target if previous else min(edge.source for edge in token.edges)
        token.target = max(token.source + 1, *(edge.target for edge in token.edges))


def _guess_text(token: LatticeToken) -> str:
    """The forms of the path with the fewest words, which is the token itself if any edge covers it all."""
    best: dict[int, tuple[int, str, str]] = {token.source: (0, "", "")}
    for source, target, morpheme, *_ in token.sorted_edges():
        if source in best:
            length, text, last_form = best[source]
            if target not in best or length + 1 < best[target][0]:
                best[target] = (length + 1, text + _letters(morpheme, last_form), morpheme.form)
    text = best[token.target][1] if token.target in best else token.edges[-1].morpheme.form
    return text.strip() or "_"


def _letters(morpheme: Morpheme, after: str) -> str:
    return "" if morpheme.upos == "DEF" and after in _SWALLOWS_ARTICLE else morpheme.form


def read_lexicon(path: PathLike, *, encoding: str = "utf-8") -> Iterator[LatticeToken]:
    """Stream the entries of a lexicon such as a UDLexicon. Each is a token's lattice, numbered from node 0.

    A token recurs for each of its entries, and is `_` where the file gives none.

    Args:
        path: the lexicon's file.
        encoding: that of the file.
    """
    file = display_name(path)
    entry: LatticeToken | None = None
    for number, line in read_lines(path, encoding=encoding):
        if line.startswith("#") or not line.strip():
            continue
        columns = split_columns(line)
        edge = None if is_span(columns) else parse_edge(_nine_columns(columns, file, number), file, number)
        if entry and edge and not _starts_entry(edge, entry):
            entry.edges.append(edge)
            continue
        if entry:
            yield _checked(entry, file)
        if edge:
            entry = LatticeToken(edge.morpheme.form, 0, 1, [edge], line=number)
        else:
            entry = parse_span(columns, file, number)
    if entry:
        yield _checked(entry, file)


def _nine_columns(columns: list[str], file: str, line: int) -> str:
    """Lexicons may leave out ANCHORS, and the UDLexicons also XPOS in the words of a split token."""
    if len(columns) == CONLLUL_COLUMNS:
        return "\t".join(columns)
    if len(columns) == 8:
        return "\t".join([*columns, "_"])
    # A row that has lost its MISC has seven columns too, but its features come last.
    if len(columns) == 7 and (columns[5] == "_" or "=" in columns[5]) and "=" not in columns[6]:
        return "\t".join([*columns[:5], "_", *columns[5:], "_"])
    cause = f"expected FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS and MISC, found {len(columns)} columns"
    raise FileError(file, line, cause)


def _starts_entry(edge: Edge, entry: LatticeToken) -> bool:
    """An edge from 0 to 1 is an entry of its own, unless the span before it still needs it."""
    if edge.source != 0 or edge.target != 1 or not entry.edges:
        return False
    last = entry.edges[-1]
    return last.target == entry.target and (entry.target == 1 or last.source != entry.source)


def _checked(entry: LatticeToken, file: str) -> LatticeToken:
    check_graph(entry, file)
    if not entry.count_paths():
        raise FileError(file, entry.line, f"the entry of {entry.text!r} stops before node {entry.target}")
    return entry
