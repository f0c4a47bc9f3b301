"""The toy Hebrew treebank with trees and names, and a small model of it."""

from functools import cache

from support.toy_cats import cats_command
from support.toy_hebrew import gold_sentences

from hf_mrl import Document, Sentence, Token, Word, load, write_conllu
from hf_mrl.cli import main

_OF_HOST = {"DET": "det", "ADP": "case", "CCONJ": "cc", "PRON": "nmod:poss"}
_OF_VERB = {"ADV": "advmod", "PUNCT": "punct"}
VERB, OBJECT = 3, 4


def parsed(tokens, number):
    """A subject, a verb and an object, then phrases that hang on one of the last two."""
    sentence, words = Sentence(str(number), 0, 0, [], [f"# sent_id = {number}"]), 0
    for place, (text, path) in enumerate(tokens):
        own = [Word(each.form, each.form, each.lemma, each.upos, each.feats) for each in path]
        at = next((at for at, each in enumerate(own) if each.upos == "NOUN"), 0)
        for word in own:
            word.head, word.deprel = words + at + 1, _OF_HOST.get(word.upos)
        host, first = own[at], own[0].upos
        host.head, host.deprel = (
            [(VERB, "nsubj"), (0, "root"), (VERB, "obj")][place]
            if place < 3
            else (OBJECT, "conj")
            if first == "CCONJ"
            else (VERB, _OF_VERB.get(first, "obl"))
        )
        sentence.tokens.append(Token(text, 0, 0, own))
        words += len(own)
    return sentence


def parsed_sentences(count, seed=0):
    return [parsed(tokens, number) for number, tokens in enumerate(gold_sentences(count, seed), 1)]


def with_names(sentences):
    """The subject is a person, and the noun behind ב a place."""
    for sentence in sentences:
        for word, label in zip(sentence.tokens[0].words, ["B-PER", "E-PER"], strict=True):
            word.labels = {"NER": label}
        for token in sentence.tokens:
            if token.words[0].form == "ב":
                token.words[-1].labels = {"NER": "S-LOC"}
    return sentences


def write_parsed_corpus(folder, change=lambda sentences: sentences):
    """train.conllu and dev.conllu."""
    folder.mkdir(exist_ok=True)
    for name, count, seed in (("train", 120, 0), ("dev", 20, 1)):
        write_conllu(Document(None, "", change(parsed_sentences(count, seed))), folder / f"{name}.conllu")
    return folder


def toy_parser(tmp_path_factory):
    """The folder of a model with trees and names, which is trained once for the whole test run."""
    corpus = tmp_path_factory.getbasetemp() / "toy-parsed"
    if not corpus.exists():
        command = cats_command(
            write_parsed_corpus(corpus, with_names), corpus / "model", "parser_size=24", "--epochs", 14
        )
        assert main(command) == 0
    return str(corpus / "model")


_load_once = cache(load)


def toy_analyzer(tmp_path_factory, backend="onnx"):
    """That model, loaded once."""
    return _load_once(toy_parser(tmp_path_factory), backend=backend)
