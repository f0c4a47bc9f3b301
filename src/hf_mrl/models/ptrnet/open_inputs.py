"""What the open model sees of each candidate: its labels, its place in the token, and who vouches for it."""

import struct
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from hf_mrl.lattices import Path
from hf_mrl.models.ptrnet.bags import bucket, make_bag, pack_bags
from hf_mrl.models.ptrnet.candidates import Candidates, Query
from hf_mrl.models.ptrnet.matching import feature_set, forms, forms_and_tags
from hf_mrl.models.ptrnet.templates import find_host
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.nn.characters import CharacterVocabulary, shorten
from hf_mrl.nn.ragged import Arrays, distinct, lengths_of, owners_of, starts_of

# A candidate's row holds three places in the token, a group, two strings, a bucket and two pretrained
# vectors, then its evidence.
_IDS, EVIDENCE = 9, 22
# Shares are scaled to counts, so that one logarithm suits all the evidence.
_SHARE = 300.0
_FLAG = 10.0
# One factor for each piece of evidence, in the order of a row.
_SCALES = np.array([*[_FLAG] * 8, *[1] * 4, _FLAG, *[1] * 5, _SHARE, _SHARE, 1, _FLAG], np.float32)
# A string has a vector because the treebank has it, which must not give a held-out gold word away.
_LEAST_STRING_COUNT = 2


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
        host_place = _HostPlaces(token, analyser)
        groups, group_at, outside = _read_outside(query, host_place, analyser)
        splits = list(map(forms, candidates.paths))
        places = list(map(host_place.__getitem__, splits))
        keys = [
            analyser.host_keys(path[place]) for path, (place, _) in zip(candidates.paths, places, strict=True)
        ]
        vouched = {*splits[:given], *candidates.tags[:given], *chain.from_iterable(keys[:given])}
        total, seen_tags, guessed_tags = sum(seen.values()), _by_tags(seen), _by_tags(candidates.guessed)
        frames: list[bytes] = []
        numbers: list[float] = []
        described = zip(candidates.paths, candidates.tags, splits, places, keys, strict=True)
        # This loop runs for every candidate of every new token, so it is kept flat.
        for path, tags, split, (place, start), (form, form_tag, labelled, lemma, lemma_tag) in described:
            host, [lemma_text] = path[place], lemma
            form_count, lemma_count, seen_count = count(form, 0), count(lemma, 0), total and seen.get(path, 0)
            numbers += (
                start,
                start + (len(form) or 1) - 1,
                start + (len(lemma_text) or 1) - 1,
                group_at.get(start, 0),
                form_count >= _LEAST_STRING_COUNT and string_id(form, 0),
                lemma_count >= _LEAST_STRING_COUNT and string_id(lemma_text, 0),
                _lemma_shape(host.upos, lemma_text[-1:], form.startswith(lemma_text), form == lemma_text),
                vector_id(form.strip("_"), 0),
                vector_id(lemma_text, 0),
                len(frames) < given,
                candidates.translated.get(path, 0),
                tags in vouched,
                split in vouched,
                form_tag in vouched,
                labelled in vouched,
                lemma_tag in vouched,
                lemma in outside,
                given,
                total,
                seen_count,
                total and seen_tags.get(tags, 0),
                seen_count / (total + 1),
                form_count,
                form_count and count(form_tag, 0),
                form_count and count(labelled, 0),
                lemma_count,
                lemma_count and count(lemma_tag, 0),
                candidates.guessed.get(path, 0),
                guessed_tags.get(tags, 0),
                len(lemma_text),
                (host.lemma or "")[:1].isupper(),
            )
            frames.append(_frame(path[:place], host[2:], path[place + 1 :]))
        return OpenEncoding(shorten(token), frames, groups, struct.pack(f"{len(numbers)}f", *numbers))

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
                "evidence": np.log1p(rows[:, _IDS:] * _SCALES) / 2,
            },
        }


class _HostPlaces(dict[tuple[str, ...], tuple[int, int]]):
    """`find_host` for the forms of a token's paths, of which many paths share the same."""

    def __init__(self, token: str, analyser: TreebankAnalyser) -> None:
        self._token, self._clitics = token, analyser.clitics

    def __missing__(self, split: tuple[str, ...]) -> tuple[int, int]:
        found = self[split] = find_host(self._token, split, self._clitics)
        return found


def _read_outside(
    query: Query, host_place: _HostPlaces, analyser: TreebankAnalyser
) -> tuple[list[bytes], dict[int, int], set[Hashable]]:
    """The groups, the group of each start, and the lemmas: all in the analyser's own labels."""
    labels: dict[int, set[int]] = defaultdict(set)
    written = set()
    for path in query.paths:
        split, path_lemmas, tags, _, feats = zip(*path, strict=True)
        place, start = host_place[split]
        labels[start].update(_outside_labels(query.source, tags[place], feats[place], tags))
        written.add(path_lemmas[place])
    lemmas: set[Hashable] = {(analyser.normalizer.lower(lemma or ""),) for lemma in written}
    starts = sorted(labels)
    groups = [make_bag([bucket(f"{query.source} {bool(starts)}")]), *(make_bag(labels[at]) for at in starts)]
    return groups, {start: index for index, start in enumerate(starts, 1)}, lemmas


def _by_tags(weights: Mapping[Path, float]) -> dict[Hashable, float]:
    sums: dict[Hashable, float] = {}
    for path, weight in weights.items():
        tags = forms_and_tags(path)
        sums[tags] = sums.get(tags, 0) + weight
    return sums


@lru_cache(maxsize=20_000)
def _frame(prefixes: Path, labels: tuple[str | None, str | None, str], suffixes: Path) -> bytes:
    upos, xpos, feats = labels
    names = [f"tag {upos}", f"tags {upos} {xpos}", f"labels {upos} {feats}"]
    names += chain.from_iterable((each, f"{upos} {each}") for each in feature_set(feats))
    names += (f"before {word.form} {word.upos}" for word in prefixes)
    names += (f"after {word.form} {word.upos} {word.feats}" for word in suffixes)
    if prefixes:
        names += (f"opens {prefixes[0].upos}", f"leans {prefixes[-1].form} {prefixes[-1].upos} {upos}")
    if suffixes:
        names.append(f"closes {upos} {suffixes[-1].upos} {len(suffixes)}")
    return make_bag(map(bucket, names))


@lru_cache(maxsize=20_000)
def _outside_labels(source: str, upos: str | None, feats: str, tags: tuple[str | None, ...]) -> list[int]:
    names = ["", *feature_set(feats), f"with {feats}", f"among {tags}"]
    return [bucket(f"{source} {upos} {name}") for name in names]


@lru_cache(maxsize=20_000)
def _lemma_shape(upos: str | None, ending: str, opens_form: bool, is_form: bool) -> int:
    return bucket(f"lemma {upos} {'' if is_form else ending} {opens_form} {is_form}")
