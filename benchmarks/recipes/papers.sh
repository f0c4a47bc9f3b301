#!/usr/bin/env bash
# Train one system of the PtrNetMD tables, score it on dev and test, and record the scores.
#
#     benchmarks/recipes/papers.sh DATA CORPUS SYSTEM [OPTION...]
#
# CORPUS is hebrew, turkish or hebrew-spmrl. The options go to the training command. SYSTEM is one of
#     ptrnet             the paper's model, with learned n-grams; ptrnet-fasttext if you add --vectors FILE
#     shipped            our open model. It is not trained again: MODEL, by default ptrnet-CORPUS, is scored
#     cats               a CATS model on the same treebank, from raw text
# RESULTS is the folder of the records, benchmarks/results/papers by default.
data=$1 corpus=$2 system=$3
shift 3
source "$(dirname "$0")/lattice-corpora.sh"
model=$work/model
record=${RESULTS:-$recipes/../results/papers}/$corpus.$system.json

# Each of these takes a split, and writes its predictions to standard output.
uninfused() {
    local spmrl=()
    [[ $corpus == hebrew-spmrl ]] && spmrl=(--tokens "$(tokens "$1")" --output lattice)
    hf-mrl disambiguate "$(lattices "$1")" --model "$model" --gold "$(gold "$1")" "${spmrl[@]}" "${@:2}"
}
infused() { uninfused "$1" --infuse; }
closed() { uninfused "$1" --closed; }
raw() { sed -n 's/^# text = //p' "$(gold "$1")" | tr '\n' ' ' | hf-mrl analyze --model "$model"; }

score() {
    for split in ${SPLITS:-dev test}; do
        for input in "$@"; do
            "$input" "$split" >"$work/predicted"
            python "$recipes/../record_scores.py" "$record" "$split $input" "$(gold "$split")" "$work/predicted"
        done
    done
}

case $system in
ptrnet | ptrnet-fasttext)
    train_ptrnet --pointer paper --out "$model" "$@"
    score uninfused infused
    ;;
shipped)
    model=${MODEL:-ptrnet-$corpus}
    score uninfused closed infused
    [[ $corpus == hebrew-spmrl ]] || score raw
    ;;
cats)
    hf-mrl train cats --train "$(gold train)" --dev "$(gold dev)" --out "$model" "$@"
    score raw
    ;;
*)
    echo "unknown system $system; the top of $0 lists them" >&2
    exit 2
    ;;
esac
