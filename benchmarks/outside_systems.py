"""Other projects' systems in the CATS paper's tables. The splitters take one text a sentence."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_mrl import Document, Sentence, Token, Word


def word_pieces(sentences: Iterable[Sentence], encoder: str) -> Document:
    """Each token split into the encoder's pieces."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(encoder)

    def split(token: Token) -> Token:
        pieces = [piece.removeprefix("##") for piece in tokenizer.tokenize(token.text)] or [token.text]
        return Token(token.text, token.start, token.end, [Word("", piece) for piece in pieces])

    return Document(None, "", [Sentence(None, 0, 0, list(map(split, each.tokens))) for each in sentences])


def udpipe_split(model: Path, texts: Sequence[str]) -> str:
    from ufal.udpipe import Model, Pipeline

    loaded = Model.load(str(model.resolve(strict=True)))
    pipeline = Pipeline(loaded, "tokenizer=presegmented", Pipeline.NONE, Pipeline.NONE, "conllu")
    return pipeline.process("\n".join(texts))


def stanza_split(stem: Path, texts: Sequence[str]) -> str:
    """`stem` is the models' path, without .tokenize.pt and .mwt.pt."""
    import stanza

    with TemporaryDirectory() as empty:
        Path(empty, "resources.json").write_text(json.dumps({}))
        analyze = stanza.Pipeline(
            stem.name.partition("_")[0],
            processors="tokenize,mwt",
            dir=empty,
            download_method=None,
            allow_unknown_language=True,
            tokenize_no_ssplit=True,
            **{f"{step}_model_path": f"{stem}.{step}.pt" for step in ("tokenize", "mwt")},
        )
    document = analyze("\n\n".join(texts))
    return f"{document:C}\n\n"
