#!/usr/bin/env bash
# Rebuild cats-arabic or cats-turkish.
#
#     recipes/cats.sh DATA arabic|turkish OUT
#
# First a quick teacher labels much raw text, and a student trains on that: one to two hours on one core.
# For Arabic, a teacher with a transformer then labels the sentences that this student finds hardest,
# and the student goes on with those: an hour and a half more. The same command goes on with a stopped run.
set -euo pipefail
data=$1 name=$2 out=$3
recipes=$(dirname "$0")

# XQuAD is left out of the text, because the retrieval benchmark is made from it.
case $name in
arabic)
    language=ar treebank=Arabic-PADT licence=3.0 quick_epochs=12 slow_epochs=10 novelty=1 batch=60
    analysers=("$data/lexicons/UDLex_Arabic-Apertium-E.conllul.bz2")
    texts=("$data/text/ar/wikipedia_2017.txt.xz")
    xz -dc "${texts[0]}" | sed -n 1,23000p >"$out-text.txt"
    first=(--text "$out-text.txt" --novelty 1 --epochs 7 --batch-size 45 --minutes 31)
    ;;
turkish)
    language=tr treebank=Turkish-IMST licence=4.0 quick_epochs=24
    analysers=("$data/lexicons/UDLex_Turkish-ApertiumMA.conllul.bz2")
    texts=("$data"/text/tr/{setimes,d2l,wikiner,exams}*)
    first=(--text "${texts[@]}" --novelty 1 --epochs 6 --batch-size 80 --minutes 31)
    ;;
*)
    echo "unknown language $name; choose arabic or turkish" >&2
    exit 2
    ;;
esac
folder=$data/ud-2.5/UD_$treebank
gold=(--train "$folder"/*-train.conllu --dev "$folder"/*-dev.conllu --language "$language" --resume)
about=(--name "cats-$name" --scheme "UD 2.5 $treebank" --licence "CC-BY-NC-SA-$licence")
teacher=(train cats --freeze-encoder --analyser "${analysers[@]}")

# Train into the folder $1, unless a finished model is there.
build() { [[ -f $1/config.json ]] || python -m hf_mrl "${@:2}" "${gold[@]}" --out "$1"; }

student=$out-first
[[ $name == turkish ]] && student=$out
[[ -f $out-quick/config.json ]] || python "$recipes/piece_vectors.py" "$out-pieces"
build "$out-quick" "${teacher[@]}" --encoder "$out-pieces" --epochs "$quick_epochs" --evaluations 4
build "$student" distill --teacher "$out-quick" "${first[@]}" --config dropout=0.1 --learning-rate 3e-3 "${about[@]}"
[[ $name == turkish ]] && exit

build "$out-slow" "${teacher[@]}" --encoder FacebookAI/xlm-roberta-base --cache "$out-vectors.sqlite" \
    --config encoder_layers=8 context_size=256 --no-augment --epochs "$slow_epochs" --evaluations 2
python "$recipes/hard_sentences.py" "$out-hard" --student "$student" --teacher "$out-slow" --text "${texts[@]}" \
    --without "$folder"/*-{dev,test}.conllu --novelty "$novelty" --tokens 800000
again=(train cats --labelled "$out-hard"/*.gz --most-strings 0 --batch-size "$batch" "${about[@]}")
second=$out-second
build "$second" "${again[@]}" --from "$student" --epochs 8 --learning-rate 2e-3 --evaluations 8 --config dropout=0.15
# The best checkpoint comes early, while the learning rate is still high.
build "$out" "${again[@]}" --from "$second" --epochs 1 --learning-rate 7e-4 --evaluations 1 --config dropout=0.25
