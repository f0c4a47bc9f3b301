"""Other projects' systems in the CATS paper's tables. The splitters take one text a sentence."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory

from hf_mrl import Document, Sentence, Token, Word

_PARSER = "embedding_lemma=0;embedding_xpostag=0;use_gold_tags=1"


def word_pieces(sentences: Iterable[Sentence], encoder: str) -> Document:
    """Each token split into the encoder's pieces."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(encoder)

    def split(token: Token) -> Token:
        pieces = [piece.removeprefix("##") for piece in tokenizer.tokenize(token.text)] or [token.text]
        return Token(token.text, token.start, token.end, [Word("", piece) for piece in pieces])

    return Document(None, "", [Sentence(None, 0, 0, list(map(split, each.tokens))) for each in sentences])


def udpipe_split(model: Path, texts: Sequence[str]) -> str:
    return _run_udpipe(model, "\n".join(texts), source="tokenizer=presegmented")


def udpipe_tag(model: Path, conllu: str) -> str:
    return _run_udpipe(model, conllu, step="tag")


def udpipe_parse(model: Path, conllu: str) -> str:
    return _run_udpipe(model, conllu, step="parse")


def _run_udpipe(path: Path, text: str, *, source: str = "conllu", step: str | None = None) -> str:
    from ufal.udpipe import Model, Pipeline

    model = Model.load(str(path.resolve(strict=True)))
    steps = [Pipeline.DEFAULT if step == each else Pipeline.NONE for each in ("tag", "parse")]
    return Pipeline(model, source, *steps, "conllu").process(text)


def train_udpipe_parser(train: Path, model: Path, *, iterations: int, features: bool) -> None:
    """The parser reads forms, UPOS and perhaps `features`."""
    from ufal.udpipe import Trainer

    read_sentences = run_path(str(Path(__file__).parents[1] / "recipes/udpipe.py"))["read_sentences"]
    parser = f"iterations={iterations};{_PARSER}" + ("" if features else ";embedding_feats=0")
    options = Trainer.NONE, Trainer.NONE, parser
    model.write_bytes(Trainer.train("morphodita_parsito", list(read_sentences(train)), [], *options))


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
