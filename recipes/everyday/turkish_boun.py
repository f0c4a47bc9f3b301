"""Bring BOUN's train file into line with its dev file, where other Turkish treebanks side with the dev file.

The train file was revised and the dev file was not. Besides what turkish_schemes.py lists, the train file
calls every object accusative, with or without the suffix, and the clitic "de" a particle.
"""

import re

from recipes.everyday.turkish_grammar import lower
from recipes.everyday.turkish_lexicon import WITHOUT_CIRCUMFLEX, Lexicon, Reading
from recipes.everyday.turkish_schemes import Word, annotate, parse, spell


def _recut(text: str, words: list[Word], readings: list[Reading]) -> list[Word] | None:
    """Return the words of a token with a copula, cut and tagged as the scheme does."""
    first = words[0]
    with_copula = [reading for reading in readings if reading[1].copula]
    is_cut = len(words) == 2 and words[1].upos == "AUX"
    is_plain = len(words) == 1 and with_copula == readings and first.xpos != "Since"
    if not with_copula or not (is_plain or is_cut):
        return None
    stem, wanted = next((each for each in with_copula if each[1].possessor in ("", "3s")), with_copula[0])
    host, *others = annotate("boun", stem._replace(upos=first.upos), wanted)
    kept = host._replace(lemma=first.lemma) if first.upos == "VERB" else first
    return [kept._replace(form=text[: len(host.form)]), *others]


def harmonised(text: str, words: list[Word], lexicon: Lexicon) -> list[Word]:
    """Return the words of the token `text` in the conventions that the generated sentences have."""
    first, form = words[0], lower(words[0].form)
    if first.upos == "PART" and form in ("de", "da"):
        return [first._replace(upos="CCONJ", xpos="Conj"), *words[1:]]
    lemma = lower(first.lemma).translate(WITHOUT_CIRCUMFLEX)
    readings = [
        (stem, wanted)
        for stem, wanted in lexicon.readings(lower(text))
        if stem.lemma.translate(WITHOUT_CIRCUMFLEX) == lemma
        and (stem.upos == "VERB") == (first.upos == "VERB")
    ]
    if (
        first.upos in ("NOUN", "ADJ", "VERB")
        and text[1:].islower()
        and (recut := _recut(text, words, readings))
    ):
        return recut
    features = parse(first.feats)
    may_be_accusative = form[-1] in "ıiuü" and form != lower(first.lemma)
    if readings and len(words) == 1:
        may_be_accusative = any(wanted.case == "acc" for _, wanted in readings)
    if features.get("Case") == "Acc" and not may_be_accusative:
        features["Case"] = "Nom"
    if first.upos == "VERB" and features.get("Aspect") == "Imp" and re.search("[ıiuü]yor", form):
        features["Aspect"] = "Prog"
    if (
        features.get("VerbForm") == "Vnoun"
        and readings
        and all(wanted.form == "inf" for _, wanted in readings)
    ):
        features = {key: value for key, value in features.items() if key not in ("Number", "Person")}
    return [first._replace(feats=spell(features)), *words[1:]]
