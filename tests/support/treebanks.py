"""Tiny treebanks, written in one line a sentence."""

import re

from hf_mrl.documents import Sentence, Token, Word


def treebank(lines):
    """A space or "|" parts tokens, "+" parts words, "/" brings a tag, and "~" is a space inside a token."""
    sentences, offset = [], 0
    for line in lines:
        tokens = []
        for written, gap in re.findall(r"([^ |]+)([ |]?)", line):
            parts = [part.partition("/") for part in written.replace("~", " ").split("+")]
            words = [Word(form, form, form, tag or "X", "") for form, _, tag in parts]
            text = "".join(word.form for word in words)
            tokens.append(Token(text, offset, offset + len(text), words))
            offset += len(text) + (gap != "|")
        sentences.append(Sentence(None, tokens[0].start, tokens[-1].end, tokens))
    return sentences
