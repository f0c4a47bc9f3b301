#!/usr/bin/env bash
# Train CATS with its defaults, and UDPipe, on the first sentences of a treebank. Score both on its last 400, as raw text.
#
#     recipes/small_treebank.sh TRAIN.conllu [SENTENCES]
#
# Each chooses its checkpoint on the next 100 sentences. Name the file as UD does, so that it tells the language.
set -euo pipefail
treebank=$1 size=${2:-400}
recipes=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

sentences() { awk -v RS= -v ORS='\n\n' "NR > $1 && NR <= $2" "$treebank"; }
count=$(awk -v RS= 'END { print NR }' "$treebank")
train=$work/$(basename "$treebank")
sentences 0 "$size" >"$train"
sentences "$size" $((size + 100)) >"$work/dev.conllu"
sentences $((count - 400)) "$count" >"$work/held-out.conllu"
sed -n 's/^# text = //p' "$work/held-out.conllu" | tr '\n' ' ' >"$work/held-out.txt"
files=(--train "$train" --dev "$work/dev.conllu")

python -m hf_mrl train cats "${files[@]}" --out "$work/cats"
python -m hf_mrl analyze "$work/held-out.txt" --model "$work/cats" --output-file "$work/cats.conllu"
python "$recipes/udpipe.py" train "$work/udpipe" "${files[@]}" --epochs 25 --parser
python "$recipes/udpipe.py" analyze "$work/udpipe" --parser <"$work/held-out.txt" >"$work/udpipe.conllu"
python -m hf_mrl evaluate "$work/held-out.conllu" "$work"/{udpipe,cats}.conllu
