"""An analysed token as a path of a lattice."""

from hf_mrl.documents import Token
from hf_mrl.lattices import Morpheme, Path


def token_path(token: Token) -> Path:
    return tuple(
        [Morpheme(word.form, word.lemma, word.upos, word.xpos, word.feats or "") for word in token.words]
    )
