"""Changes that put a new stem between a token's affixes."""

from dataclasses import replace
from random import Random

from hf_mrl.documents import Token
from hf_mrl.training.augmentation import inventions
from hf_mrl.training.augmentation.conventions import Conventions
from hf_mrl.training.augmentation.hosts import NAME_TAGS, Host, pick_host, respell, token_of


def swap_name(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    """A foreign name for a name, or now and then a Latin word for a noun of another script."""
    is_noun = not treebank.has_case and rng.random() < 0.2
    found = pick_host(tokens, rng, {"NOUN"} if is_noun else NAME_TAGS)
    if not found or _has_glued_suffix(found[1]):
        return False
    index, host = found
    name = inventions.latin_word(rng) if is_noun else inventions.foreign_name(rng)
    is_european = name[0] < "\u0590"
    new = treebank.with_stem(host, name, glued=is_european and rng.random() < 0.5)
    if not is_noun and not host.suffix and is_european and rng.random() < 0.2:
        new.append(token_of([respell(host.word, inventions.latin_word(rng).capitalize())]))
    tokens[index : index + 1] = new
    return True


def swap_number(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    found = pick_host(tokens, rng, {"NUM"})
    if not found or not _stands_for_digits(tokens, *found, treebank):
        return False
    index, host = found
    is_bare = not host.suffix
    if "NumType=Ord" in (host.word.feats or "") or (
        treebank.has_dotted_ordinals and is_bare and rng.random() < 0.15
    ):
        number = str(rng.randint(1, 40)) + "." * treebank.has_dotted_ordinals
    else:
        number = inventions.number(rng)
        if is_bare and host.stem.isalpha() and (like := treebank.numeral):
            host = host._replace(word=replace(host.word, feats=like.feats, xpos=like.xpos))
    new = treebank.with_stem(host, number, glued=treebank.glues_numbers and rng.random() < 0.3)
    if number.isdecimal() and len(number) < 3 and rng.random() < 0.3:
        new.insert(0 if treebank.normalizer.language == "tr" else len(new), token_of([treebank.percent]))
    tokens[index : index + 1] = new
    return True


def _stands_for_digits(tokens: list[Token], index: int, host: Host, treebank: Conventions) -> bool:
    """Not "million" after a number, nor a short word that may be an article, nor an inflected numeral."""
    if _has_glued_suffix(host) or (index > 0 and tokens[index - 1].words[-1].upos == "NUM"):
        return False
    lemma = treebank.normalizer.lower(host.word.lemma or host.stem)
    is_inflected = host.stem.islower() and lemma != host.stem and "NumType=Ord" not in (host.word.feats or "")
    return not host.stem.isalpha() or bool(host.suffix) or (len(host.stem) >= 4 and not is_inflected)


def _has_glued_suffix(host: Host) -> bool:
    return host.suffix[:1] not in ("", "'")


def detach_prefix(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    """Today's ב-1998 for the treebank's ב1998, and the same for names."""
    found = pick_host(tokens, rng, {"NUM", "PROPN"}, prefixed=True)
    if not found or (found[1].word.upos == "NUM" and found[1].stem.isalpha()):
        return False
    index, host = found
    tokens[index : index + 1] = treebank.with_stem(host, host.stem, glued=False)
    return True


def add_geresh(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    """Names such as ג'ורג', abbreviations such as פרופ', and letters as numerals."""
    found = pick_host(tokens, rng, {"PROPN"} if rng.random() < 0.6 else {"NOUN"})
    if not found or not found[1].stem.isalpha() or found[1].suffix or len(found[1].stem) < 3:
        return False
    index, host = found
    stem, draw = host.stem, rng.random()
    if draw < 0.1 and host.word.upos == "PROPN" and not host.prefix:
        stem = rng.choice("אאבבגדהוי") + "'"
    elif draw < 0.3 and host.word.upos == "NOUN":
        stem = stem[: rng.randint(2, len(stem) - 1)] + "'"
    else:
        place = rng.choice((0, 0, rng.randrange(len(stem)), len(stem) - 1))
        letter = rng.choice("גגזץ" if place == len(stem) - 1 else "גגזצצ")
        stem = f"{stem[:place]}{letter}'{stem[place + 1 :]}"
    tokens[index : index + 1] = treebank.with_stem(host, stem, glued=True)
    return True


def abbreviate(tokens: list[Token], rng: Random, treebank: Conventions) -> bool:
    """An initial for a first name, or a noun cut short with a full stop."""
    found = pick_host(tokens, rng, {"PROPN", "NOUN"})
    if not found or found[1].suffix or not found[1].stem.isalpha() or found[1].stem != found[1].word.lemma:
        return False
    index, host = found
    length = 1 if host.word.upos == "PROPN" else rng.randint(2, 4)
    tokens[index : index + 1] = treebank.with_stem(host, host.stem[:length] + ".", glued=True)
    return True


def suffix_acronym(tokens: list[Token], rng: Random, _: Conventions) -> bool:
    """Turkish GB'lık and 1990'da: the suffixes of a noun or a numeral move behind an apostrophe."""
    if not (found := pick_host(tokens, rng, {"NOUN", "NUM"})):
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
