#!/usr/bin/env bash
# Train word vectors on a language's raw text, less the treebanks' sentences, and print the file's name.
#
#     recipes/vectors.sh DATA LANGUAGE fasttext|syntactic [OPTION...]
#
# They are made once, and kept in VECTORS, runs/vectors by default.
set -euo pipefail
data=$1 language=$2 kind=$3
recipes=$(dirname "$0")
vectors=${VECTORS:-runs/vectors}/$language.$kind.vec
if [[ ! -f $vectors ]]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    python "$recipes/text_without.py" "$data/text/$language"/* --language "$language" \
        --treebanks "$data"/ud-2.5/*/"$language"_*.conllu >"$work/text"
    python "$recipes/${kind}_vectors.py" "$work/new.vec" "$work/text" "${@:4}" >&2
    install -D -m 644 "$work/new.vec" "$vectors"
fi
echo "$vectors"
