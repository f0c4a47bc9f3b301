"""What each pointer sees of a token's candidates, as numpy arrays.

Ours sees a candidate's labels, its place in the token, and who vouches for it. The paper's sees the form,
lemma, tag and features of its morphemes. Sets of named features are hashed to ids and kept as bags of bytes,
which are small and quick to compare.
"""

import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from hf_mrl.lattices import Path
from hf_mrl.models.ptrnet.candidates import Candidates, Query
from hf_mrl.models.ptrnet.label_map import merge_repeated_features
from hf_mrl.models.ptrnet.matching import feature_set, forms, forms_and_tags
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
# One factor for each piece of evidence, in the order of a row.
_SCALES = np.array([*[_FLAG] * 8, *[1] * 4, _FLAG, *[1] * 5, _SHARE, _SHARE, 1, _FLAG], np.float32)
# A string has a vector because the treebank has it, which must not give a held-out gold word away.
_LEAST_STRING_COUNT = 2

NGRAM_BUCKETS = 2**14
_NGRAM_SIZES = (2, 3, 4)


def _bucket(name: str, buckets: int = BUCKETS) -> int:
    return crc32(name.encode(errors="surrogatepass")) % buckets


def _make_bag(ids: Iterable[int]) -> bytes:
    return array("H", sorted(ids)).tobytes()


def _pack_bags(bags: Sequence[bytes]) -> Arrays:
    """The `ids` and `offsets` that `torch.nn.functional.embedding_bag` takes."""
    ids = np.frombuffer(b"".join(bags), np.uint16).astype(np.int64)
    return {"ids": ids, "offsets": starts_of(lengths_of(bags) // 2)}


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
        host_place = cache(lambda split: find_host(token, split, analyser.clitics))  # Paths share splits.
        groups, group_at, outside = _read_outside(query, host_place, analyser)
        splits = list(map(forms, candidates.paths))
        places = list(map(host_place, splits))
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
            "frames": _pack_bags(frames),
            "groups": _pack_bags(groups),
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


def _read_outside(
    query: Query, host_place: Callable[[tuple[str, ...]], tuple[int, int]], analyser: TreebankAnalyser
) -> tuple[list[bytes], dict[int, int], set[Hashable]]:
    """The groups, the group of each start, and the lemmas: all in the analyser's own labels."""
    labels: dict[int, set[int]] = defaultdict(set)
    written = set()
    for path in query.paths:
        split, path_lemmas, tags, _, feats = zip(*path, strict=True)
        place, start = host_place(split)
        labels[start].update(_outside_labels(query.source, tags[place], feats[place], tags))
        written.add(path_lemmas[place])
    lemmas: set[Hashable] = {(analyser.normalizer.lower(lemma or ""),) for lemma in written}
    starts = sorted(labels)
    groups = [
        _make_bag([_bucket(f"{query.source} {bool(starts)}")]),
        *(_make_bag(labels[at]) for at in starts),
    ]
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
    return _make_bag(map(_bucket, names))


@lru_cache(maxsize=20_000)
def _outside_labels(source: str, upos: str | None, feats: str, tags: tuple[str | None, ...]) -> list[int]:
    names = ["", *feature_set(feats), f"with {feats}", f"among {tags}"]
    return [_bucket(f"{source} {upos} {name}") for name in names]


@lru_cache(maxsize=20_000)
def _lemma_shape(upos: str | None, ending: str, opens_form: bool, is_form: bool) -> int:
    return _bucket(f"lemma {upos} {'' if is_form else ending} {opens_form} {is_form}")


class PaperEncoder:
    """`feature_names` each get a vector of their own. `vector_words` have pretrained vectors."""

    def __init__(self, feature_names: Sequence[str], vector_words: Sequence[str]) -> None:
        self._feature_names = tuple(feature_names)
        self._vector_ids = {word: index for index, word in enumerate(vector_words, 1)}

    def encode(self, query: Query, candidates: Candidates, analyser: TreebankAnalyser) -> list[Path]:
        return candidates.paths

    def pack(self, encodings: Sequence[list[Path]]) -> dict[str, Arrays]:
        """The inputs of `PaperPointer` for these entries, whose analyses lie end to end."""
        paths = [path for each in encodings for path in each]
        morphemes = [word for path in paths for word in path]
        strings, string_of = distinct([text for word in morphemes for text in (word.form, word.lemma or "")])
        labels, labels_of = distinct([(word.upos, word.feats) for word in morphemes])
        vectors = np.array([self._vector_id(text) for text in strings])
        # Learned n-grams stand in for the words that have no pretrained vector.
        ngrams = [b"" if vector else _ngrams(text) for text, vector in zip(strings, vectors, strict=True)]
        return {
            "strings": {**_pack_bags(ngrams), "vectors": vectors},
            "morphemes": {
                "strings": string_of.reshape(-1, 2),
                "labels": np.array([_label_ids(*each, self._feature_names) for each in labels])[labels_of],
                "owners": owners_of(lengths_of(paths)),
                "counts": lengths_of(paths),
            },
        }

    def _vector_id(self, text: str) -> int:
        return self._vector_ids.get(text) or self._vector_ids.get(text.strip("_"), 0)


@lru_cache(maxsize=100_000)
def _ngrams(text: str) -> bytes:
    marked = f"<{shorten(text)}>"
    pieces = [
        marked[start : start + size] for size in _NGRAM_SIZES for start in range(len(marked) - size + 1)
    ]
    return _make_bag(_bucket(piece, NGRAM_BUCKETS) for piece in [marked, *pieces])


@lru_cache(maxsize=20_000)
def _label_ids(upos: str | None, feats: str, names: tuple[str, ...]) -> list[int]:
    present = {item.partition("=")[0]: item for item in merge_repeated_features(feats)}
    return [_bucket(f"tag {upos}"), *(_bucket(present.get(name, name)) for name in names)]
