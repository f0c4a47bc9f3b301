#!/usr/bin/env bash
# Train CATS with its defaults, and UDPipe, on the first sentences of a UD 2.5 treebank. Score both on dev's raw text.
#
#     recipes/small_treebank.sh DATA he_htb|ar_padt|tr_imst [SENTENCES]
#
# Each chooses its checkpoint on the next 100 training sentences, so dev is new to both.
set -euo pipefail
data=$1 treebank=$2 size=${3:-400}
recipes=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stem=$(dirname "$data"/ud-2.5/*/"$treebank"-ud-train.conllu)/$treebank-ud

sentences() { awk -v RS= -v ORS='\n\n' "NR > $1 && NR <= $2" "$stem-train.conllu"; }
sentences 0 "$size" >"$work/$treebank-train.conllu"
sentences "$size" $((size + 100)) >"$work/held-out.conllu"
files=(--train "$work/$treebank-train.conllu" --dev "$work/held-out.conllu")

python -m hf_mrl train cats "${files[@]}" --out "$work/cats"
python -m hf_mrl analyze "$stem-dev.txt" --model "$work/cats" --output-file "$work/cats.conllu"
python "$recipes/udpipe.py" train "$work/udpipe" "${files[@]}" --epochs 25
python "$recipes/udpipe.py" analyze "$work/udpipe" <"$stem-dev.txt" >"$work/udpipe.conllu"
python -m hf_mrl evaluate "$stem-dev.conllu" "$work"/{udpipe,cats}.conllu
