"""Changed copies of training sentences, which show a model what today's text has and its treebank lacks."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from random import Random

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.text import inventions
from hf_mrl.text.hosts import PREFIX_TAGS, Host, find_host, respell, token_of
from hf_mrl.text.languages import DOTTED_ORDINALS, is_hebrew
from hf_mrl.text.normalizer import Normalizer

# A change edits a list of tokens in place, and says whether it found anything to change.
Change = Callable[[list[Token], Random], bool]

_NAME_TAGS = frozenset({"PROPN", "X"})
_NOMINAL_TAGS = _NAME_TAGS | {"NOUN"}
_CONTENT_TAGS = _NOMINAL_TAGS | {"ADJ", "VERB"}
_OTHER_SIGNS = {
    ",": ";:-/|•",
    ".": ("!", "!", "?", "...", "!!", ":"),
    "(": "[{",
    ")": "]}",
    "-": "/*•",
    ":": "|-",
}
_COMMON_SHARE = 0.001


class Augmenter:
    """The copies are tokenized as a fitted `Splitter` would, share unchanged tokens, and have no offsets.

    Symbols and links are tagged SYM, hashtags X and mentions PROPN, even if the treebank lacks those tags.
    """

    def __init__(self, sentences: Sequence[Sentence], normalizer: Normalizer) -> None:
        self._normalizer = normalizer
        tokens = [token for sentence in sentences for token in sentence.tokens]
        words = [word for token in tokens for word in token.words]
        self._examples = _commonest_words(words)
        self._has_lemmas = any(word.lemma for word in words)
        self._numeral = _commonest_words([word for word in words if word.form.isdecimal()]).get("NUM")
        split = [token for token in tokens if len(token.words) > 1]
        self._glues_numbers = (
            sum(token.text[-1].isdecimal() and token.text[0].isalpha() for token in split) > 2
        )
        self._glues_quotes = sum(any(word.form == '"' for word in token.words[1:]) for token in split) > 2

        def is_common(test: Callable[[str], object], share: float = _COMMON_SHARE) -> bool:
            return sum(bool(test(token.text)) for token in tokens) > share * len(tokens)

        self._is_hebrew = is_common(is_hebrew, 0.4)
        self._has_apostrophe_suffixes = normalizer.language == "tr" or is_common(
            re.compile(r"[A-Z]\w+'\w{3}").match
        )
        self._changes, self._weights = zip(*self._weighted_changes(is_common(str.islower, 0.3)), strict=True)

    def _weighted_changes(self, has_case: bool) -> list[tuple[Change, float]]:
        return [
            (self._swap_name, 3),
            (self._swap_number, 3),
            (self._detach_prefix, 1.5 * self._is_hebrew),
            (self._add_geresh, 1.5 * self._is_hebrew),
            (self._suffix_acronym, 1.5 * self._has_apostrophe_suffixes),
            (self._quote, 2),
            (self._add_web_token, 1.5),
            (self._swap_sign, 1),
            (self._change_case, 2 * has_case),
            (_drop_final_punctuation, 2),
            (_cut_fragment, 3),
        ]

    def __call__(self, sentence: Sentence, rng: Random) -> Sentence | None:
        """A copy with one or two changes, or None if none of those drawn applies."""
        tokens = list(sentence.tokens)
        changes, wanted = 0, 1 + (rng.random() < 0.4)
        for change in rng.choices(self._changes, self._weights, k=4) if tokens else ():
            changes += change(tokens, rng)
            if changes == wanted:
                break
        return Sentence(sentence.id, 0, 0, tokens) if changes else None

    def _swap_name(self, tokens: list[Token], rng: Random) -> bool:
        """A foreign name for a name, or now and then a Latin word for a noun."""
        tags = _NAME_TAGS if rng.random() < 0.75 else {"NOUN"}
        if not (found := _pick_host(tokens, rng, tags)):
            return False
        index, host = found
        is_noun = host.word.upos == "NOUN"
        if (host.suffix and host.suffix[0] != "'") or (is_noun and host.stem.lower() != host.stem.upper()):
            return False
        name = inventions.latin_word(rng) if is_noun else inventions.foreign_name(rng)
        glued = rng.random() < 0.5 and name[0] < "\u0590"
        tokens[index : index + 1] = self._with_stem(host, name, glued=glued)
        return True

    def _swap_number(self, tokens: list[Token], rng: Random) -> bool:
        if not (found := _pick_host(tokens, rng, {"NUM"})):
            return False
        index, host = found
        follows_number = index > 0 and tokens[index - 1].words[-1].upos == "NUM"
        is_spelt = host.stem.isalpha()
        # Short number words are often articles, and an inflected one is no bare number.
        is_inflected = host.stem.islower() and self._normalizer.lower(host.word.lemma or "") != host.stem
        if follows_number or (host.suffix and host.suffix[0] != "'") or (is_spelt and len(host.stem) < 4):
            return False
        number = inventions.number(rng)
        if "NumType=Ord" in (host.word.feats or ""):
            number = str(rng.randint(1, 40)) + "." * (self._normalizer.language in DOTTED_ORDINALS)
        elif is_inflected and not host.suffix:
            return False
        elif self._normalizer.language in DOTTED_ORDINALS and not host.suffix and rng.random() < 0.15:
            number = f"{rng.randint(1, 40)}."
        elif is_spelt and not host.suffix and self._numeral:
            host = host._replace(word=_relabel(host.word, self._numeral))
        tokens[index : index + 1] = self._with_stem(
            host, number, glued=self._glues_numbers and rng.random() < 0.3
        )
        return True

    def _detach_prefix(self, tokens: list[Token], rng: Random) -> bool:
        """Today's ב-1998 for the treebank's ב1998, and the same for names."""
        found = _pick_host(tokens, rng, {"NUM", "PROPN"}, prefixed=True)
        if not found or (found[1].word.upos == "NUM" and found[1].stem.isalpha()):
            return False
        index, host = found
        tokens[index : index + 1] = self._with_stem(host, host.stem, glued=False)
        return True

    def _add_geresh(self, tokens: list[Token], rng: Random) -> bool:
        """Names such as ג'ורג', abbreviations such as פרופ', and letters as numerals."""
        found = _pick_host(tokens, rng, {"PROPN"} if rng.random() < 0.6 else {"NOUN"})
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
            stem = (
                stem[:place]
                + rng.choice("גגזץ" if place == len(stem) - 1 else "גגזצצ")
                + "'"
                + stem[place + 1 :]
            )
        tokens[index : index + 1] = self._with_stem(host, stem, glued=True)
        return True

    def _suffix_acronym(self, tokens: list[Token], rng: Random) -> bool:
        """Turkish GB'lık and ABD'nin: a noun's suffixes move behind an apostrophe."""
        if not (found := _pick_host(tokens, rng, {"NOUN", "NUM"})):
            return False
        index, host = found
        lemma, forms = host.word.lemma or "", [word.form for word in (host.word, *host.after)]
        if (
            "'" in tokens[index].text
            or not lemma
            or not forms[0].startswith(lemma)
            or "".join(forms) == lemma
        ):
            return False
        stem = inventions.acronym(rng) if host.word.upos == "NOUN" else str(rng.randint(1, 2040))
        if ending := forms[0][len(lemma) :]:
            words = [respell(host.word, f"{stem}'{ending}", stem), *host.after]
        else:
            first, *others = host.after
            words = [respell(host.word, stem), respell(first, f"'{first.form}", first.lemma), *others]
        tokens[index] = token_of(words)
        return True

    def _quote(self, tokens: list[Token], rng: Random) -> bool:
        """Quote a few tokens. The first one's prefixes stay outside the quotation."""
        if not (found := _pick_host(tokens, rng, _CONTENT_TAGS)):
            return False
        index, host = found
        token, mark = tokens[index], self._new_word('"' if rng.random() < 0.8 else "'", "PUNCT")
        outside = host.before[: rng.randint(1, len(host.before))] if host.before else []
        prefix = "".join([word.form for word in outside])
        inside = token.words[len(outside) :]
        if not token.text.startswith(prefix) or not token.text[len(prefix) :].startswith(inside[0].form):
            return False
        end = index + 1
        while end < len(tokens) and tokens[end].words[0].upos in _CONTENT_TAGS and rng.random() < 0.5:
            end += 1
        tokens.insert(end, token_of([mark]))
        if outside and self._glues_quotes:
            tokens[index] = token_of(
                [*outside, mark, *inside], prefix + mark.form + token.text[len(prefix) :]
            )
        else:
            opening = [token_of(outside)] if outside else []
            tokens[index : index + 1] = [
                *opening,
                token_of([mark]),
                token_of(inside, token.text[len(prefix) :]),
            ]
        return True

    def _add_web_token(self, tokens: list[Token], rng: Random) -> bool:
        draw = rng.random()
        if draw < 0.45:
            word = self._new_word(inventions.symbol(rng), "SYM")
        elif draw < 0.75:
            word = self._new_word(inventions.link(rng), "SYM")
        elif draw < 0.9:
            topic = rng.choice(tokens).text
            word = self._new_word("#" + (topic if topic.isalpha() else inventions.latin_word(rng)), "X")
        else:
            word = self._new_word("@" + inventions.latin_word(rng), "PROPN")
        found = _pick_host(tokens, rng, _NOMINAL_TAGS) if draw >= 0.45 and rng.random() < 0.6 else None
        if found and not found[1].suffix:
            index, host = found
            tokens[index : index + 1] = self._with_stem(
                host._replace(word=word, stem=word.form), word.form, glued=False
            )
        else:
            places = (0, len(tokens) - 1, len(tokens), len(tokens), rng.randint(0, len(tokens)))
            tokens.insert(rng.choice(places), token_of([word]))
        return True

    def _swap_sign(self, tokens: list[Token], rng: Random) -> bool:
        places = [index for index, token in enumerate(tokens) if token.text in _OTHER_SIGNS]
        if places:
            index = rng.choice(places)
            tokens[index] = token_of([self._new_word(rng.choice(_OTHER_SIGNS[tokens[index].text]), "PUNCT")])
        return bool(places)

    def _change_case(self, tokens: list[Token], rng: Random) -> bool:
        recase = rng.choice((self._normalizer.upper, self._normalizer.lower))
        for index, token in enumerate(tokens):
            if (text := recase(token.text)) != token.text:
                tokens[index] = token_of(
                    [respell(word, recase(word.form), word.lemma) for word in token.words], text
                )
        return True

    def _with_stem(self, host: Host, stem: str, *, glued: bool) -> list[Token]:
        """Unless `glued`, the prefixes become a token of their own, and Hebrew puts a hyphen after them."""
        words = [respell(host.word, stem + host.word.form[len(host.stem) :], stem), *host.after]
        if glued or not host.prefix:
            return [token_of([*host.before, *words], host.prefix + stem + host.suffix)]
        # A hidden article leaves no trace before a hyphen, and the treebank's own ב-5 has none.
        prefixes = [word for word in host.before if "_" not in word.form] or host.before
        hyphen = [token_of([self._new_word("-", "PUNCT")])] if self._is_hebrew else []
        return [token_of(prefixes, host.prefix), *hyphen, token_of(words)]

    def _new_word(self, form: str, upos: str) -> Word:
        like = self._examples.get(upos)
        lemma = form if self._has_lemmas else None
        return Word(form, form, lemma, upos, like.feats if like else "", xpos=like.xpos if like else None)


def _commonest_words(words: Sequence[Word]) -> dict[str | None, Word]:
    """For each tag, a word with its commonest features."""
    counts = Counter((word.upos, word.feats, word.xpos) for word in words)
    return {
        upos: Word("", "", None, upos, feats, xpos=xpos)
        for (upos, feats, xpos), _ in counts.most_common()[::-1]
    }


def _relabel(word: Word, like: Word) -> Word:
    return Word(word.text, word.form, word.lemma, like.upos, like.feats, xpos=like.xpos, labels=word.labels)


def _pick_host(
    tokens: list[Token], rng: Random, tags: Container[str], *, prefixed: bool = False
) -> tuple[int, Host] | None:
    """A random token with a stem so tagged. Those with affixes, which have most to teach, come first."""
    places = [index for index, token in enumerate(tokens) for word in token.words if word.upos in tags]
    affixed = [index for index in places if len(tokens[index].words) > 1 or "'" in tokens[index].text]
    if prefixed or (affixed and rng.random() < 0.7):
        places = affixed
    if not places:
        return None
    index = rng.choice(places)
    host = find_host(tokens[index])
    if host is None or host.word.upos not in tags or bool(host.prefix) != bool(host.before):
        return None
    return (index, host) if host.prefix or not prefixed else None


def _drop_final_punctuation(tokens: list[Token], _: Random) -> bool:
    has_any = len(tokens) > 1 and tokens[-1].words[-1].upos == "PUNCT"
    if has_any:
        tokens.pop()
    return has_any


def _cut_fragment(tokens: list[Token], rng: Random) -> bool:
    """A search query or a heading: a few tokens that neither open on punctuation nor break off."""
    ends = [
        index for index, token in enumerate(tokens) if token.words[-1].upos not in PREFIX_TAGS | {"PUNCT"}
    ]
    if len(tokens) < 2 or not ends:
        return False
    end = rng.choice(ends) + 1
    start = max(0, end - rng.choice((1, 1, 2, 2, 3, 4, 6)))
    while tokens[start].words[0].upos == "PUNCT" and start < end - 1:
        start += 1
    tokens[:] = tokens[start:end]
    return True
