"""Changes to what stands around a sentence's words: quotes, signs, links, case and length."""

from random import Random

from hf_mrl.documents import Token, Word
from hf_mrl.training.augmentation import inventions
from hf_mrl.training.augmentation.conventions import Conventions
from hf_mrl.training.augmentation.hosts import NAME_TAGS, PREFIX_TAGS, pick_host, respell, token_of

_NOMINAL_TAGS = NAME_TAGS | {"NOUN"}
_CONTENT_TAGS = _NOMINAL_TAGS | {"ADJ", "VERB"}
_OPEN_ENDS = PREFIX_TAGS | {"PUNCT"}
_OTHER_SIGNS = {
    ",": ";:-/|•",
    ".": ("!", "!", "?", "...", "!!", ":"),
    "(": "[{",
    ")": "]}",
    "-": "/*",
    ":": "|-",
}


def quote(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    """Quote a few tokens. The first one's prefixes stay outside the quotation."""
    if not (found := pick_host(tokens, rng, _CONTENT_TAGS)):
        return False
    index, host = found
    token, mark = tokens[index], treebank.new_word('"' if rng.random() < 0.8 else "'", "PUNCT")
    outside = host.before[: rng.randint(1, len(host.before))] if host.before else []
    inside = token.words[len(outside) :]
    prefix = "".join([word.form for word in outside])
    if not token.text.startswith(prefix + inside[0].form):
        return False
    end, rest = index + 1, token.text[len(prefix) :]
    while end < len(tokens) and tokens[end].words[0].upos in _CONTENT_TAGS and rng.random() < 0.5:
        end += 1
    tokens.insert(end, token_of([mark]))
    if outside and treebank.glues_quotes:
        tokens[index] = token_of([*outside, mark, *inside], prefix + mark.form + rest)
    else:
        opening = [token_of(outside)] if outside else []
        tokens[index : index + 1] = [*opening, token_of([mark]), token_of(inside, rest)]
    return True


def add_symbol(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    _insert(treebank.new_word(inventions.symbol(rng), "SYM"), tokens, rng)
    return True


def add_link(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    """A URL, an address, a hashtag or a mention, in a noun's place or anywhere."""
    draw, topic = rng.random(), rng.choice(tokens).text
    if draw < 0.55:
        word = treebank.new_word(inventions.link(rng), "SYM")
    elif draw < 0.8:
        word = treebank.new_word("#" + (topic if topic.isalpha() else inventions.latin_word(rng)), "X")
    else:
        word = treebank.new_word("@" + inventions.latin_word(rng), "PROPN")
    found = pick_host(tokens, rng, _NOMINAL_TAGS) if rng.random() < 0.6 else None
    if found and not found[1].suffix:
        index, host = found
        tokens[index : index + 1] = treebank.with_stem(
            host._replace(word=word, stem=word.form), word.form, glued=False
        )
    else:
        _insert(word, tokens, rng)
    return True


def _insert(word: Word, tokens: list[Token], rng: Random) -> None:
    end = len(tokens)
    tokens.insert(rng.choice((0, end - 1, end, end, rng.randint(0, end))), token_of([word]))


def swap_sign(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    places = [index for index, token in enumerate(tokens) if token.text in _OTHER_SIGNS]
    if places:
        index = rng.choice(places)
        tokens[index] = token_of([treebank.new_word(rng.choice(_OTHER_SIGNS[tokens[index].text]), "PUNCT")])
    return bool(places)


def change_case(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    recase = rng.choice((treebank.normalizer.upper, treebank.normalizer.lower))
    changed = False
    for index, token in enumerate(tokens):
        if (text := recase(token.text)) != token.text:
            words = [respell(word, recase(word.form), word.lemma) for word in token.words]
            tokens[index], changed = token_of(words, text), True
    return changed


def drop_final_punctuation(tokens: list[Token], _: Random, __: Conventions) -> bool:
    has_any = len(tokens) > 1 and tokens[-1].words[-1].upos == "PUNCT"
    if has_any:
        tokens.pop()
    return has_any


def cut_fragment(tokens: list[Token], rng: Random, _: Conventions) -> bool:
    """A search query or a heading: a few tokens that neither open on punctuation nor break off."""
    ends = [index + 1 for index, token in enumerate(tokens) if token.words[-1].upos not in _OPEN_ENDS]
    if len(tokens) < 2 or not ends:
        return False
    end = rng.choice(ends)
    start = max(0, end - rng.choice((1, 1, 2, 2, 3, 4, 6)))
    while tokens[start].words[0].upos == "PUNCT" and start < end - 1:
        start += 1
    tokens[:] = tokens[start:end]
    return True
