"""An old path, which nothing new should import."""

from hf_mrl.formats.conllu import document_parts, parse_conllu

__all__ = ["document_parts", "parse_conllu"]
