"""What the open model sees of each candidate: its labels, its place in the token, and who vouches for it."""

from array import array
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from hf_mrl.analysers.templates import find_host
from hf_mrl.analysers.treebank import TreebankAnalyser
from hf_mrl.inputs.characters import CharacterVocabulary, shorten
from hf_mrl.inputs.ragged import Arrays, distinct, lengths_of, owners_of, starts_of
from hf_mrl.lattices import Path
from hf_mrl.ptrnet.bags import bucket, make_bag, pack_bags
from hf_mrl.ptrnet.candidates import Candidates, Query
from hf_mrl.ptrnet.matching import feature_set, forms, forms_and_tags

# A candidate's row holds three places in the token, a group, two strings, a bucket and two pretrained
# vectors, then its evidence.
_IDS, EVIDENCE = 9, 22
# Shares are scaled to counts, so that one logarithm suits all the evidence.
_SHARE = 300.0
_FLAG = 10.0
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
        token = query.token
        counts, string_ids, vector_ids = analyser.host_counts, self._string_ids, self._vector_ids
        groups, group_at, outside = _read_outside(query, analyser)
        seen = analyser.seen(token)
        total = sum(seen.values())
        given = candidates.paths[: candidates.given]
        vouched = {*map(forms, given), *map(forms_and_tags, given)}
        for path in given:
            vouched.update(analyser.host_keys(path[find_host(token, path, analyser.clitics)[0]]))
        seen_tags, guessed_tags = _by_tags(seen), _by_tags(candidates.guessed)
        last = len(shorten(token)) - 1
        frames = []
        numbers: list[float] = []
        # This loop runs for every candidate of every new token, so it is kept flat.
        for index, path in enumerate(candidates.paths):
            place, start = find_host(token, path, analyser.clitics)
            host, tags = path[place], forms_and_tags(path)
            form, form_tag, labelled, lemma, lemma_tag = analyser.host_keys(host)
            form_count, lemma_count = counts.get(form, 0), counts.get(lemma, 0)
            form_size, lemma_size, seen_count = len(form), len(lemma[0]), seen.get(path, 0)
            frames.append(_frame(path[:place], host[2:], path[place + 1 :]))
            numbers += (
                min(start, last),
                min(start + max(form_size - 1, 0), last),
                min(start + max(lemma_size - 1, 0), last),
                group_at.get(start, 0),
                string_ids.get(form, 0) if form_count >= _LEAST_STRING_COUNT else 0,
                string_ids.get(lemma[0], 0) if lemma_count >= _LEAST_STRING_COUNT else 0,
                _lemma_shape(host.upos, lemma[0][-1:], form.startswith(lemma[0]), form == lemma[0]),
                vector_ids.get(form.strip("_"), 0),
                vector_ids.get(lemma[0], 0),
                _FLAG * (index < candidates.given),
                _FLAG * candidates.translated.get(path, 0.0),
                _FLAG * (tags in vouched),
                _FLAG * (forms(path) in vouched),
                _FLAG * (form_tag in vouched),
                _FLAG * (labelled in vouched),
                _FLAG * (lemma_tag in vouched),
                _FLAG * (lemma in outside),
                candidates.given,
                total,
                seen_count,
                seen_tags.get(tags, 0),
                _FLAG * seen_count / (total + 1),
                form_count,
                counts.get(form_tag, 0),
                counts.get(labelled, 0),
                lemma_count,
                counts.get(lemma_tag, 0),
                _SHARE * candidates.guessed.get(path, 0.0),
                _SHARE * guessed_tags.get(tags, 0.0),
                lemma_size,
                _FLAG * (host.lemma is not None and host.lemma[:1].isupper()),
            )
        return OpenEncoding(shorten(token), frames, groups, array("f", numbers).tobytes())

    def pack(self, encodings: Sequence[OpenEncoding]) -> dict[str, Arrays]:
        """The inputs of `OpenPointer` for these entries, whose candidates lie end to end."""
        tokens, types = distinct([each.token for each in encodings])
        owners = owners_of(lengths_of([each.frames for each in encodings]))
        frames, frame_of = distinct([frame for each in encodings for frame in each.frames])
        group_counts = lengths_of([each.groups for each in encodings])
        groups, group_of = distinct([group for each in encodings for group in each.groups])
        rows = np.frombuffer(b"".join([each.rows for each in encodings]), np.float32).reshape(len(owners), -1)
        ids = rows[:, :_IDS].astype(np.int64)
        return {
            "tokens": self._vocabulary.encode(tokens),
            "frames": pack_bags(frames),
            "groups": pack_bags(groups),
            "entries": {"types": types, "groups": group_of, "group_owners": owners_of(group_counts)},
            "candidates": {
                "owners": owners,
                "frames": frame_of,
                "places": ids[:, :3] + starts_of(lengths_of(tokens))[types][owners, None],
                "groups": group_of[ids[:, 3] + starts_of(group_counts)[owners]],
                "strings": ids[:, 4:6],
                "shapes": ids[:, 6],
                "vectors": ids[:, 7:9],
                "evidence": np.log1p(rows[:, _IDS:]) / 2,
            },
        }


def _read_outside(
    query: Query, analyser: TreebankAnalyser
) -> tuple[list[bytes], dict[int, int], set[Hashable]]:
    """The groups, the group of each start, and the lemmas: all in the analyser's own labels."""
    labels: dict[int, set[int]] = {}
    lemmas: set[Hashable] = set()
    for path in query.paths:
        place, start = find_host(query.token, path, analyser.clitics)
        host, others = path[place], tuple([word.upos for word in path])
        labels.setdefault(start, set()).update(_outside_labels(query.source, host.upos, host.feats, others))
        lemmas.add((analyser.normalizer.lower(host.lemma or ""),))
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
