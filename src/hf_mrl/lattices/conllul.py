"""The tokens of a CoNLL-UL sentence. Dialects give a span line to every token, or only to split ones."""

from hf_mrl.errors import FileError
from hf_mrl.lattices.lattice import LatticeToken
from hf_mrl.lattices.rows import CONLLUL_COLUMNS, Row, check_graph, is_span, parse_edge, parse_span


def conllul_tokens(rows: list[Row], file: str) -> list[LatticeToken]:
    tokens: list[LatticeToken] = []
    spanned = False
    for line, columns in rows:
        if is_span(columns):
            _append(tokens, parse_span(columns, file, line), file)
            spanned = True
            continue
        if len(columns) != CONLLUL_COLUMNS:
            raise FileError(file, line, f"expected 9 tab-separated columns, found {len(columns)}")
        edge = parse_edge(columns, file, line)
        if not tokens or edge.source >= tokens[-1].target < edge.target:
            _append(tokens, LatticeToken(edge.morpheme.form, edge.source, edge.target, [], line=line), file)
            spanned = False
        token = tokens[-1]
        if not spanned and edge.source < edge.target and edge[:2] != (token.source, token.target):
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
