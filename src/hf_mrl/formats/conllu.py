"""Reading and writing CoNLL-U without loss."""

from hf_mrl.formats.conllu_reader import read_conllu, stream_conllu
from hf_mrl.formats.conllu_writer import write_conllu

__all__ = ["read_conllu", "stream_conllu", "write_conllu"]
