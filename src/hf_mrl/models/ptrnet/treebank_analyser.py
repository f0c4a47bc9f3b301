"""The analyser that is learned from a treebank: what it has seen, and guesses beyond that."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap
from typing import Any, Self

from hf_mrl.documents import parse_pairs
from hf_mrl.lattices import Morpheme, Path
from hf_mrl.models.ptrnet.guesser import Attestation, Guesser, Request
from hf_mrl.models.ptrnet.templates import Prefix, Rewrite, Template, find_host, make_template
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import count_scripts, is_private

AnalysedToken = tuple[str, Path]

_GUESSES = 20
_GUESSED_AT_ONCE = 256
_LEAST_CLITIC_COUNT = 3


@dataclass(eq=False, repr=False)
class TreebankAnalyser:
    """`clitics` counts the split tokens that each form occurs in."""

    _entries: Sequence[Attestation]
    _prefixes: Sequence[Prefix]
    _templates: Sequence[Template]
    clitics: Mapping[str, int]
    normalizer: Normalizer
    # Analyses are spelt out on first use, which keeps loading quick.
    _seen: dict[str, dict[Path, int]] = field(default_factory=dict, init=False)

    @classmethod
    def fit(cls, tokens: Iterable[AnalysedToken], normalizer: Normalizer) -> Self:
        """Learn from normalised tokens with their gold words."""
        counts = Counter(filter(None, starmap(_redacted, tokens)))
        in_split_tokens = Counter(word.form for _, path in counts if len(path) > 1 for word in path)
        clitics = {form: count for form, count in in_split_tokens.items() if count >= _LEAST_CLITIC_COUNT}
        prefixes: dict[Prefix, int] = {}
        templates: dict[Template, int] = {}
        entries = []
        for (token, path), count in counts.items():
            host, start = find_host(token, [word.form for word in path], clitics)
            template = make_template(token[start:], normalizer.lower(token[start:]), path[host:])
            prefix = prefixes.setdefault(Prefix(token[:start], path[:host]), len(prefixes))
            entries.append(Attestation(token, prefix, templates.setdefault(template, len(templates)), count))
        return cls(entries, list(prefixes), list(templates), clitics, normalizer)

    def analyse(self, tokens: Sequence[str]) -> list[list[Path]]:
        guesses = self.guess([Request(token, _GUESSES) for token in tokens])
        return [list(self.seen(token) | each) for token, each in zip(tokens, guesses, strict=True)]

    def seen(self, token: str) -> dict[Path, int]:
        """The token's analyses in the treebank, with their counts."""
        seen = self._seen.get(token)
        if seen is None and token in self._by_token:
            seen = self._seen[token] = {
                self._prefixes[prefix].words + rest: frequency
                for _, prefix, template, frequency in self._by_token[token]
                if (rest := self._spell(token[len(self._prefixes[prefix].letters) :], template))
            }
        return seen or {}

    def knows(self, word: str) -> bool:
        """Whether the treebank has it as a form or a lemma, in any case."""
        lowered = self.normalizer.lower(word)
        return lowered in self.host_counts or (lowered,) in self.host_counts

    def guess(self, requests: Sequence[Request]) -> list[dict[Path, float]]:
        """Empty only for a limit of 0: a token that no template suits is one word with the commonest tag."""
        wanted = [each for each in requests if each.limit]
        guesses = (
            guessed
            for start in range(0, len(wanted), _GUESSED_AT_ONCE)
            for guessed in self._guesser.guess(wanted[start : start + _GUESSED_AT_ONCE])
        )
        return [
            next(guesses) or {(Morpheme(token, token, self._commonest_tag),): 1.0} if limit else {}
            for token, limit, _ in requests
        ]

    def label(self, token: str, forms: Sequence[str]) -> list[Path]:
        """Analyses that have the given forms: the host is guessed, and other words get their commonest."""
        host, _ = find_host(token, forms, self.clitics)
        words = [self._commonest_words.get(form) or self._label_word(form)[0] for form in forms]
        return [(*words[:host], word, *words[host + 1 :]) for word in self._label_word(forms[host])]

    def _label_word(self, form: str) -> list[Morpheme]:
        letters = form.strip("_") or form
        [paths] = self.analyse([letters])
        words = [path[0]._replace(form=form) for path in paths if len(path) == 1]
        known = [self._commonest_words[form]] if form in self._commonest_words else []
        return known + words or [Morpheme(form, letters, self._commonest_tag)]

    @cached_property
    def host_counts(self) -> dict[Hashable, int]:
        """How often each host word was seen, in lower case.

        The keys are form, (form, tag), (form, tag, features), (lemma,) and (lemma, tag, None).
        """
        counts: dict[Hashable, int] = {}
        lower, so_far = self.normalizer.lower, counts.get
        for (letters, template), count in self._bodies.items():
            if path := self._templates[template].apply(letters, lowered := lower(letters)):
                form, lemma, upos, _, feats = path[0]
                form, lemma = lowered if form == letters else lower(form), lower(lemma or "")
                for key in (form, (form, upos), (form, upos, feats), (lemma,), (lemma, upos, None)):
                    counts[key] = so_far(key, 0) + count
        return counts

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The fields of a word that the treebank fills."""
        optional = ("lemma", "upos", "feats", "xpos")
        return ("form", *(name for name in optional if any(getattr(each, name) for each in self._templates)))

    @cached_property
    def tags(self) -> set[str | None]:
        clitics = [each.words for each in self._prefixes] + [each.suffixes for each in self._templates]
        return {word.upos for path in clitics for word in path} | {each.upos for each in self._templates}

    @cached_property
    def feature_names(self) -> list[str]:
        return sorted({name for each in self._templates for name in parse_pairs(each.feats)})

    @cached_property
    def script(self) -> str:
        """The commonest one."""
        counts = count_scripts(Counter("".join(entry.token for entry in self._entries)))
        return max(counts, key=counts.__getitem__, default="")

    def tokens(self) -> Iterator[AnalysedToken]:
        """What it was fitted on, in another order."""
        for token in self._by_token:
            for path, count in self.seen(token).items():
                yield from [(token, path)] * count

    def to_dict(self) -> dict[str, Any]:
        return {
            "language": self.normalizer.language,
            "clitics": dict(self.clitics),
            "prefixes": plain(self._prefixes),
            "templates": plain(self._templates),
            "entries": plain(self._entries),
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        prefixes = [Prefix(letters, _path(words)) for letters, words in fields["prefixes"]]
        templates = [
            Template(Rewrite(*form), lemma and Rewrite(*lemma), lowers, upos, xpos, feats, _path(suffixes))
            for form, lemma, lowers, upos, xpos, feats, suffixes in fields["templates"]
        ]
        entries = list(map(Attestation._make, fields["entries"]))
        return cls(entries, prefixes, templates, fields["clitics"], Normalizer(fields["language"]))

    @cached_property
    def _guesser(self) -> Guesser:
        parts = self._entries, self._bodies, self._prefixes, self._templates
        return Guesser(*parts, self.host_counts, self.normalizer)

    @cached_property
    def _bodies(self) -> dict[tuple[str, int], int]:
        """How often each token without its prefix was seen with each template."""
        bodies: dict[tuple[str, int], int] = {}
        sizes = [len(each.letters) for each in self._prefixes]
        for token, prefix, template, frequency in self._entries:
            body = token[sizes[prefix] :], template
            bodies[body] = bodies.get(body, 0) + frequency
        return bodies

    def _spell(self, body: str, template: int) -> Path:
        return self._templates[template].apply(body, self.normalizer.lower(body)) or ()

    @cached_property
    def _by_token(self) -> dict[str, list[Attestation]]:
        by_token: dict[str, list[Attestation]] = {}
        for entry in self._entries:
            by_token.setdefault(entry.token, []).append(entry)
        return by_token

    @cached_property
    def _commonest_words(self) -> dict[str, Morpheme]:
        counts = Counter(word for token in self._by_token for path in self.seen(token) for word in path)
        return {word.form: word for word, _ in reversed(counts.most_common())}

    @cached_property
    def _commonest_tag(self) -> str | None:
        return Counter(self._templates[entry.template].upos for entry in self._entries).most_common(1)[0][0]


def _redacted(token: str, path: Path) -> AnalysedToken | None:
    """Of an address, a link or a long number only the two ends are kept, which are what a guess goes by."""
    if not is_private(token) and not any(word.lemma and is_private(word.lemma) for word in path):
        return token, path
    ends = re.sub(r"\d", "0", f"{token[:1]}~{token[-3:]}").replace("@", "~")
    return None if path[1:] else (ends, (path[0]._replace(form=ends, lemma=path[0].lemma and ends),))


def plain(value: Any) -> Any:
    """Nested named tuples as the lists that JSON has."""
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def _path(words: Iterable[Sequence[Any]]) -> Path:
    return tuple(Morpheme(*word) for word in words)
