"""What our pointer sees of a token's candidates: their labels, their places, and who vouches for them.

Sets of named features are hashed to ids and kept as bags of bytes, which are small and quick to compare.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import NamedTuple
from zlib import crc32

import numpy as np

from hf_mrl.lattices import Path
from hf_mrl.models.ptrnet.candidates import Candidates, Query
from hf_mrl.models.ptrnet.matching import feature_set, forms_and_tags
from hf_mrl.models.ptrnet.templates import find_host
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.nn.characters import CharacterVocabulary, shorten
from hf_mrl.nn.ragged import Arrays, distinct, lengths_of, owners_of, starts_of

BUCKETS = 8192

# A candidate's row holds three places in the token, a group, two strings, a bucket and two pretrained
# vectors, then its evidence.
_IDS, EVIDENCE = 9, 22
# Shares are scaled to counts, so that one logarithm suits all the evidence.
_SHARE = 300.0
_FLAG = 10.0
# One factor for each piece of evidence, in the order of the model's weights.
_SCALES = np.array([*[_FLAG] * 8, *[1] * 4, _FLAG, *[1] * 5, _SHARE, _SHARE, 1, _FLAG], np.float32)
# Candidates that differ only in features are one reading, and share all of a row but this evidence.
_OWN_EVIDENCE = [0, 1, 5, 10, 12, 15, 18]
_pack_reading = Struct(f"{_IDS + EVIDENCE - len(_OWN_EVIDENCE)}f").pack
_pack_own = Struct(f"{len(_OWN_EVIDENCE)}f").pack
# Where each piece of evidence lies in a row, which has the reading's numbers first.
_COLUMNS = _IDS + np.argsort([*np.delete(range(EVIDENCE), _OWN_EVIDENCE), *_OWN_EVIDENCE])
# A string has a vector because the treebank has it, which must not give a held-out gold word away.
_LEAST_STRING_COUNT = 2

# A host's tag and features, and the tags of its whole path.
_Labels = tuple[str | None, str, tuple[str | None, ...]]


def bucket(name: str, buckets: int = BUCKETS) -> int:
    return crc32(name.encode(errors="surrogatepass")) % buckets


def make_bag(ids: Iterable[int]) -> bytes:
    return array("H", sorted(ids)).tobytes()


def pack_bags(bags: Sequence[bytes]) -> Arrays:
    """The arguments of `sum_bags`."""
    ids, sizes = np.frombuffer(b"".join(bags), np.uint16).astype(np.int64), lengths_of(bags) // 2
    return {"ids": ids, "owners": owners_of(sizes), "sizes": sizes}


class OpenEncoding(NamedTuple):
    """`frames` has a bag of labels for each candidate. `groups` has a bag of the analyser's own labels for
    each place where one of its hosts starts, after one for candidates whose host starts elsewhere."""

    token: str
    frames: list[bytes]
    groups: list[bytes]
    rows: bytes


class OpenEncoder:
    def __init__(self, vocabulary: CharacterVocabulary, vector_words: Sequence[str]) -> None:
        self._vocabulary = vocabulary
        self._string_ids = {string: index for index, string in enumerate(vocabulary.strings, 1)}
        self._vector_ids = {word: index for index, word in enumerate(vector_words, 1)}

    def encode(self, query: Query, candidates: Candidates, analyser: TreebankAnalyser) -> OpenEncoding:
        token, given, seen = query.token, candidates.given, analyser.seen(query.token)
        count, string_id, vector_id = analyser.host_counts.get, self._string_ids.get, self._vector_ids.get
        lower, hosts = analyser.normalizer.lower, _Hosts(token, analyser)
        groups, group_at, outside = _read_outside(query, hosts, analyser)
        translation, guess = candidates.translated.get, candidates.guessed.get
        total, seen_tags, guessed_tags = sum(seen.values()), _by_tags(seen), _by_tags(candidates.guessed)
        vouched: set[Hashable] = set()  # What the given candidates have. They come first.
        latest = -1
        readings: dict[tuple[int, str | None], bytes] = {}
        frames: list[bytes] = []
        rows: list[bytes] = []
        # This loop runs for every candidate of every new token, so it is kept flat.
        for path, twin, tags in zip(candidates.paths, candidates.twins, candidates.tags, strict=True):
            if twin != latest:
                place, start, form, form_count = hosts[split := tags[::2]]
                latest = twin
            (_, cited, upos, xpos, feats), is_given = path[place], len(frames) < given
            if not (reading := readings.get((twin, cited))):
                lemma = lower(cited or "")
                lemma_count = count((lemma,), 0)
                form_tag, lemma_tag = (form, upos), (lemma, upos, None)
                if is_given:
                    vouched.update((split, form_tag, lemma_tag, (lemma,)))
                reading = readings[twin, cited] = _pack_reading(
                    start,
                    start + (len(form) or 1) - 1,
                    start + (len(lemma) or 1) - 1,
                    group_at.get(start, 0),
                    form_count >= _LEAST_STRING_COUNT and string_id(form, 0),
                    lemma_count >= _LEAST_STRING_COUNT and string_id(lemma, 0),
                    _lemma_shape(upos, lemma[-1:], form.startswith(lemma), form == lemma),
                    vector_id(form.strip("_"), 0),
                    vector_id(lemma, 0),
                    twin < given,
                    split in vouched,
                    form_tag in vouched,
                    lemma_tag in vouched,
                    lemma in outside,
                    given,
                    total,
                    total and seen_tags.get(tags, 0),
                    form_count,
                    form_count and count(form_tag, 0),
                    lemma_count,
                    lemma_count and count(lemma_tag, 0),
                    guessed_tags.get(tags, 0),
                    len(lemma),
                    (cited or "")[:1].isupper(),
                )
            labelled, seen_count = (form, upos, feats), total and seen.get(path, 0)
            if is_given:
                vouched.add(labelled)
            own = _pack_own(
                is_given,
                translation(path, 0),
                is_given or labelled in vouched,
                seen_count,
                seen_count / (total + 1),
                form_count and count(labelled, 0),
                guess(path, 0),
            )
            rows += reading, own
            frames.append(_frame(path[:place], upos, xpos, feats, path[place + 1 :]))
        return OpenEncoding(shorten(token), frames, groups, b"".join(rows))

    def pack(self, encodings: Sequence[OpenEncoding]) -> dict[str, Arrays]:
        """The inputs of `OpenPointer` for these entries, whose candidates lie end to end."""
        tokens, types = distinct([each.token for each in encodings])
        owners = owners_of(lengths_of([each.frames for each in encodings]))
        frames, frame_of = distinct([frame for each in encodings for frame in each.frames])
        group_counts = lengths_of([each.groups for each in encodings])
        groups, group_of = distinct([group for each in encodings for group in each.groups])
        rows = np.frombuffer(b"".join([each.rows for each in encodings]), np.float32).reshape(len(owners), -1)
        ids = rows[:, :_IDS].astype(np.int64)
        sizes, token_of = lengths_of(tokens), types[owners, None]
        return {
            "tokens": self._vocabulary.encode(tokens),
            "frames": pack_bags(frames),
            "groups": pack_bags(groups),
            "entries": {"types": types, "groups": group_of, "group_owners": owners_of(group_counts)},
            "candidates": {
                "owners": owners,
                "frames": frame_of,
                "places": np.minimum(ids[:, :3], sizes[token_of] - 1) + starts_of(sizes)[token_of],
                "groups": group_of[ids[:, 3] + starts_of(group_counts)[owners]],
                "strings": ids[:, 4:6],
                "shapes": ids[:, 6],
                "vectors": ids[:, 7:9],
                "evidence": np.log1p(rows[:, _COLUMNS] * _SCALES) / 2,
            },
        }


class _Hosts(dict[tuple[str, ...], tuple[int, int, str, int]]):
    """For each split of one token: `find_host`, the host in lower case, and its count in the treebank."""

    def __init__(self, token: str, analyser: TreebankAnalyser) -> None:
        self.token, self.analyser = token, analyser

    def __missing__(self, split: tuple[str, ...]) -> tuple[int, int, str, int]:
        place, start = find_host(self.token, split, self.analyser.clitics)
        form = self.analyser.normalizer.lower(split[place])
        return self.setdefault(split, (place, start, form, self.analyser.host_counts.get(form, 0)))


def _read_outside(
    query: Query, hosts: _Hosts, analyser: TreebankAnalyser
) -> tuple[list[bytes], dict[int, int], set[str]]:
    """The groups, the group of each start, and the lemmas: all in the analyser's own labels."""
    labels: dict[int, set[_Labels]] = defaultdict(set)
    written = set()
    for path in query.paths:
        if len(path) == 1:
            [(_, lemma, upos, _, feats)] = path
            labels[0].add((upos, feats, (upos,)))
        else:
            tags = forms_and_tags(path)
            place, start, _, _ = hosts[tags[::2]]
            _, lemma, upos, _, feats = path[place]
            labels[start].add((upos, feats, tags[1::2]))
        written.add(lemma or "")
    starts = sorted(labels)
    groups = [make_bag([bucket(f"{query.source} {bool(starts)}")])]
    groups += [_group(query.source, frozenset(labels[start])) for start in starts]
    group_at = {start: index for index, start in enumerate(starts, 1)}
    return groups, group_at, set(map(analyser.normalizer.lower, written))


def _by_tags(weights: Mapping[Path, float]) -> dict[Hashable, float]:
    sums: dict[Hashable, float] = {}
    for path, weight in weights.items():
        tags = forms_and_tags(path)
        sums[tags] = sums.get(tags, 0) + weight
    return sums


@lru_cache(maxsize=20_000)
def _frame(prefixes: Path, upos: str | None, xpos: str | None, feats: str, suffixes: Path) -> bytes:
    names = [f"before {word.form} {word.upos}" for word in prefixes]
    names += [f"after {word.form} {word.upos} {word.feats}" for word in suffixes]
    if prefixes:
        names += (f"opens {prefixes[0].upos}", f"leans {prefixes[-1].form} {prefixes[-1].upos} {upos}")
    if suffixes:
        names.append(f"closes {upos} {suffixes[-1].upos} {len(suffixes)}")
    return _host_labels(upos, xpos, feats) + make_bag(map(bucket, names))


@lru_cache(maxsize=20_000)
def _host_labels(upos: str | None, xpos: str | None, feats: str) -> bytes:
    names = [f"tag {upos}", f"tags {upos} {xpos}", f"labels {upos} {feats}"]
    names += chain.from_iterable((each, f"{upos} {each}") for each in feature_set(feats))
    return make_bag(map(bucket, names))


@lru_cache(maxsize=20_000)
def _group(source: str, labels: frozenset[_Labels]) -> bytes:
    return make_bag(set().union(*[_outside_labels(source, *each) for each in labels]))


@lru_cache(maxsize=20_000)
def _outside_labels(source: str, upos: str | None, feats: str, tags: tuple[str | None, ...]) -> list[int]:
    names = ["", *feature_set(feats), f"with {feats}", f"among {tags}"]
    return [bucket(f"{source} {upos} {name}") for name in names]


@lru_cache(maxsize=20_000)
def _lemma_shape(upos: str | None, ending: str, opens_form: bool, is_form: bool) -> int:
    return bucket(f"lemma {upos} {'' if is_form else ending} {opens_form} {is_form}")
