"""The tokens of an SPMRL sentence. Its rows end in a token number, and the tokens are in another file."""

from collections.abc import Sequence

from hf_mrl.errors import FileError
from hf_mrl.lattices.lattice import LatticeToken, Morpheme
from hf_mrl.lattices.rows import SPMRL_COLUMNS, Row, check_graph, parse_edge, parse_number

# Hebrew writes no article after these prepositions.
_SWALLOWS_ARTICLE = ("ב", "כ", "ל")


def spmrl_tokens(rows: list[Row], file: str, texts: Sequence[str] | None) -> list[LatticeToken]:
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


def _group_rows(rows: list[Row], file: str) -> dict[int, LatticeToken]:
    numbered: dict[int, LatticeToken] = {}
    latest = 1
    for line, columns in rows:
        if len(columns) != SPMRL_COLUMNS:
            raise FileError(file, line, f"expected 8 tab-separated columns, found {len(columns)}")
        number = parse_number(columns[7], "the eighth column (the token)", file, line)
        if number < latest:
            cause = f"token numbers ascend from 1, but this one is {number}; is a blank line missing?"
            raise FileError(file, line, cause)
        if number not in numbered:
            numbered[number] = LatticeToken("", 0, 1, [], line=line)
        numbered[number].edges.append(parse_edge(columns, file, line))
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
