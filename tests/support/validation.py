"""The official CoNLL-U validator, and the promises that every document keeps."""

import io
from functools import cache
from itertools import pairwise

from udtools.state import State
from udtools.validator import Validator


@cache
def _validator(level):
    return Validator(lang="ud", level=level)


def conllu_errors(conllu, *, level=1):
    messages = _validator(level).incfg["output"] = io.StringIO()
    _validator(level).validate_file_handle(io.TextIOWrapper(io.BytesIO(conllu.encode()), "utf-8"), State())
    return messages.getvalue()


def assert_offsets_hold(document):
    for before, after in pairwise(document.tokens):
        assert before.end <= after.start
    for token in document.tokens:
        assert document.text[token.start : token.end] == token.text
        for words in [token.words, *(other.words for other in token.alternatives or ())]:
            assert [word.start for word in words] + [token.end] == [token.start] + [w.end for w in words]
            assert all(word.form and word.text == document.text[word.start : word.end] for word in words)
