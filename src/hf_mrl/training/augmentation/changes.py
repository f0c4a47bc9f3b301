"""The changes to a sentence: first those that swap a stem, then those to what stands around the words.

Each edits a list of tokens in place, and says whether it found anything to change. None cuts a mention, or
puts into one a word that could not belong there, so an unchanged word's labels stay right.
"""

from dataclasses import replace
from random import Random

from hf_mrl.documents import Token, Word
from hf_mrl.languages import hebrew
from hf_mrl.training.augmentation import inventions
from hf_mrl.training.augmentation.style import (
    NAME_TAGS,
    PREFIX_TAGS,
    Host,
    TreebankStyle,
    cuts_mention,
    divide,
    in_mention,
    pick_host,
    respell,
    token_of,
)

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


def swap_name(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    """A foreign name for a name, or now and then a Latin word for a noun of another script."""
    is_noun = not style.has_case and rng.random() < 0.2
    found = pick_host(tokens, rng, {"NOUN"} if is_noun else NAME_TAGS)
    if not found or _has_glued_suffix(found[1]):
        return False
    index, host = found
    name = inventions.latin_word(rng) if is_noun else inventions.foreign_name(rng)
    is_european = name[0] < "\u0590"
    new = style.with_stem(host, name, glued=is_european and rng.random() < 0.5)
    if not is_noun and not host.suffix and is_european and rng.random() < 0.2:
        new[-1].words[-1], second = divide(new[-1].words[-1], inventions.latin_word(rng).capitalize())
        new.append(token_of([second]))
    tokens[index : index + 1] = new
    return True


def swap_number(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    found = pick_host(tokens, rng, {"NUM"})
    if not found or in_mention(found[1].word) or not _stands_for_digits(tokens, *found, style):
        return False
    index, host = found
    is_bare = not host.suffix
    dotted = style.language.dotted_ordinals
    if "NumType=Ord" in (host.word.feats or "") or (dotted and is_bare and rng.random() < 0.15):
        number = str(rng.randint(1, 40)) + "." * dotted
    else:
        number = inventions.number(rng)
        if is_bare and host.stem.isalpha() and (like := style.numeral):
            feats = None if host.word.feats is None else like.feats
            host = host._replace(word=replace(host.word, feats=feats, xpos=like.xpos))
    new = style.with_stem(host, number, glued=style.glues_numbers and rng.random() < 0.3)
    if number.isdecimal() and len(number) < 3 and rng.random() < 0.3:
        new.insert(0 if style.language.percent_first else len(new), token_of([respell(style.percent, "%")]))
    tokens[index : index + 1] = new
    return True


def _stands_for_digits(tokens: list[Token], index: int, host: Host, style: TreebankStyle) -> bool:
    """Not "million" after a number, nor a short word that may be an article, nor an inflected numeral."""
    if _has_glued_suffix(host) or (index > 0 and tokens[index - 1].words[-1].upos == "NUM"):
        return False
    lemma = style.normalizer.lower(host.word.lemma or host.stem)
    is_inflected = host.stem.islower() and lemma != host.stem and "NumType=Ord" not in (host.word.feats or "")
    return not host.stem.isalpha() or bool(host.suffix) or (len(host.stem) >= 4 and not is_inflected)


def _has_glued_suffix(host: Host) -> bool:
    return host.suffix[:1] not in ("", "'")


def detach_prefix(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    """Today's ב-1998 for the treebank's ב1998, and the same for names."""
    found = pick_host(tokens, rng, {"NUM", "PROPN"}, prefixed=True)
    if not found or (found[1].word.upos == "NUM" and found[1].stem.isalpha()):
        return False
    index, host = found
    tokens[index : index + 1] = style.with_stem(host, host.stem, glued=False)
    return True


def add_geresh(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    """Names such as ג'ורג', abbreviations such as פרופ', and letters as numerals."""
    found = pick_host(tokens, rng, {"PROPN"} if rng.random() < 0.6 else {"NOUN"})
    if not found or not found[1].stem.isalpha() or found[1].suffix or len(found[1].stem) < 3:
        return False
    index, host = found
    stem, draw = host.stem, rng.random()
    if draw < 0.1 and host.word.upos == "PROPN" and not host.prefix:
        stem = rng.choice(hebrew.GERESH_NUMERALS) + "'"
    elif draw < 0.3 and host.word.upos == "NOUN":
        stem = stem[: rng.randint(2, len(stem) - 1)] + "'"
    else:
        place = rng.choice((0, 0, rng.randrange(len(stem)), len(stem) - 1))
        letter = rng.choice(hebrew.GERESH_LAST if place == len(stem) - 1 else hebrew.GERESH_INSIDE)
        stem = f"{stem[:place]}{letter}'{stem[place + 1 :]}"
    tokens[index : index + 1] = style.with_stem(host, stem, glued=True)
    return True


def abbreviate(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    """An initial for a first name, or a noun cut short with a full stop."""
    found = pick_host(tokens, rng, {"PROPN", "NOUN"})
    if not found or found[1].suffix or not found[1].stem.isalpha() or found[1].stem != found[1].word.lemma:
        return False
    index, host = found
    length = 1 if host.word.upos == "PROPN" else rng.randint(2, 4)
    tokens[index : index + 1] = style.with_stem(host, host.stem[:length] + ".", glued=True)
    return True


def suffix_acronym(tokens: list[Token], rng: Random, _: TreebankStyle) -> bool:
    """Turkish GB'lık and 1990'da: the suffixes of a noun or a numeral move behind an apostrophe."""
    if not (found := pick_host(tokens, rng, {"NOUN", "NUM"})) or in_mention(found[1].word):
        return False
    index, host = found
    lemma, text = host.word.lemma, tokens[index].text
    if "'" in text or not lemma or host.prefix or not host.word.form.startswith(lemma) or text == lemma:
        return False
    stem = inventions.acronym(rng) if host.word.upos == "NOUN" else str(rng.randint(1, 2040))
    if ending := host.word.form[len(lemma) :]:
        words = [respell(host.word, f"{stem}'{ending}", stem), *host.after]
    else:
        first, *others = host.after
        words = [respell(host.word, stem), respell(first, f"'{first.form}", first.lemma), *others]
    tokens[index] = token_of(words)
    return True


def quote(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    """Quote a few tokens. The first one's prefixes stay outside the quotation."""
    if not (found := pick_host(tokens, rng, _CONTENT_TAGS)):
        return False
    index, host = found
    token, mark = tokens[index], style.new_word('"' if rng.random() < 0.8 else "'", "PUNCT")
    outside = host.before[: rng.randint(1, len(host.before))] if host.before else []
    inside = token.words[len(outside) :]
    prefix = "".join([word.form for word in outside])
    if not token.text.startswith(prefix + inside[0].form):
        return False
    end, rest = index + 1, token.text[len(prefix) :]
    while end < len(tokens) and tokens[end].words[0].upos in _CONTENT_TAGS and rng.random() < 0.5:
        end += 1
    tokens.insert(end, token_of([replace(mark)]))
    if outside and style.glues_quotes:
        tokens[index] = token_of([*outside, mark, *inside], prefix + mark.form + rest)
    else:
        opening = [token_of(outside)] if outside else []
        tokens[index : index + 1] = [*opening, token_of([mark]), token_of(inside, rest)]
    return True


def add_symbol(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    return _insert(_new_outsider(inventions.symbol(rng), tokens, style), tokens, rng)


def add_link(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    """A URL, an address, a hashtag or a mention, in a noun's place or anywhere."""
    draw, topic = rng.random(), rng.choice(tokens).text
    if draw < 0.55:
        word = _new_outsider(inventions.link(rng), tokens, style)
    elif draw < 0.8:
        word = style.new_word("#" + (topic if topic.isalpha() else inventions.latin_word(rng)), "X")
    else:
        word = style.new_word("@" + inventions.latin_word(rng), "PROPN")
    found = pick_host(tokens, rng, _NOMINAL_TAGS) if rng.random() < 0.6 else None
    if not found or found[1].suffix or in_mention(found[1].word):
        return _insert(word, tokens, rng)
    index, host = found
    tokens[index : index + 1] = style.with_stem(
        host._replace(word=word, stem=word.form), word.form, glued=False
    )
    return True


def _new_outsider(form: str, tokens: list[Token], style: TreebankStyle) -> Word:
    """A symbol or a link is in no mention, which it says as the sentence's own words do."""
    labels = [pair for token in tokens for word in token.words for pair in (word.labels or {}).items()]
    outside = {key: label for key, label in labels if label in ("", "O")}
    return replace(style.new_word(form, "SYM"), labels=outside or None)


def _insert(word: Word, tokens: list[Token], rng: Random) -> bool:
    end = len(tokens)
    place = rng.choice((0, end - 1, end, end, rng.randint(0, end)))
    tokens.insert(end if cuts_mention(tokens, place) else place, token_of([word]))
    return True


def swap_sign(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    places = [index for index, token in enumerate(tokens) if token.text in _OTHER_SIGNS]
    if places:
        index = rng.choice(places)
        sign = style.new_word(rng.choice(_OTHER_SIGNS[tokens[index].text]), "PUNCT")
        tokens[index] = token_of([replace(sign, labels=tokens[index].words[0].labels)])
    return bool(places)


def change_case(tokens: list[Token], rng: Random, style: TreebankStyle) -> bool:
    recase = rng.choice((style.normalizer.upper, style.normalizer.lower))
    changed = False
    for index, token in enumerate(tokens):
        if (text := recase(token.text)) != token.text:
            words = [respell(word, recase(word.form), word.lemma) for word in token.words]
            tokens[index], changed = token_of(words, text), True
    return changed


def drop_final_punctuation(tokens: list[Token], _: Random, __: TreebankStyle) -> bool:
    has_any = len(tokens) > 1 and tokens[-1].words[-1].upos == "PUNCT" and not cuts_mention(tokens, -1)
    if has_any:
        tokens.pop()
    return has_any


def cut_fragment(tokens: list[Token], rng: Random, _: TreebankStyle) -> bool:
    """A search query or a heading: a few tokens that neither open on punctuation nor break off."""
    ends = [index + 1 for index, token in enumerate(tokens) if token.words[-1].upos not in _OPEN_ENDS]
    if len(tokens) < 2 or not ends:
        return False
    end = rng.choice(ends)
    start = max(0, end - rng.choice((1, 1, 2, 2, 3, 4, 6)))
    while tokens[start].words[0].upos == "PUNCT" and start < end - 1:
        start += 1
    while start and cuts_mention(tokens, start):
        start -= 1
    while cuts_mention(tokens, end):
        end += 1
    tokens[:] = tokens[start:end]
    return True
