#!/usr/bin/env bash
# Train one system of the PtrNetMD tables, score it on dev and test, and record the scores.
#
#     recipes/papers.sh DATA CORPUS SYSTEM [OPTION...]
#
# CORPUS is hebrew, turkish, hebrew-spmrl or arabic. The options go to the training command. SYSTEM is
#     ptrnet             the paper's model, with fastText vectors
#     ptrnet-ngrams      the same, with learned n-grams instead
#     multitag, seqtag   the paper's token taggers
#     udpipe             UDPipe 1, on gold words and on raw text
#     cats               a CATS model on the same treebank, on raw text
#     shipped            our open model, which is not trained here: MODEL, by default ptrnet-CORPUS
# RESULTS is the folder of the records, benchmarks/results/papers by default.
data=$1 corpus=$2 system=$3
shift 3
command="recipes/papers.sh DATA $corpus $system${*:+ $*}"
source "$(dirname "$0")/lattice-corpora.sh"
model=$work/model
record=${RESULTS:-$recipes/../benchmarks/results/papers}/$corpus.$system.json

# Each of these takes a split, and writes its predictions to standard output.
uninfused() {
    local spmrl=()
    [[ $corpus == hebrew-spmrl ]] && spmrl=(--tokens "$(tokens "$1")" --output lattice)
    hf-mrl disambiguate "$(lattices "$1")" --model "$model" --gold "$(gold "$1")" "${spmrl[@]}" "${@:2}"
}
infused() { uninfused "$1" --infuse; }
closed() { uninfused "$1" --closed; }
raw() { text "$1" | hf-mrl analyze --model "$model"; }
tokenized() { hf-mrl analyze "$(gold "$1")" --input conllu --model "$model"; }

text() { sed -n 's/^# text = //p' "$(gold "$1")" | tr '\n' ' '; }
udpipe() { python "$recipes/udpipe.py" "$1" "$model" "${@:2}"; }

score() {
    for split in ${SPLITS:-dev test}; do
        for input in "$@"; do
            "$input" "$split" >"$work/predicted"
            python "$recipes/../benchmarks/record_scores.py" "$record" "$split $input" \
                "$(gold "$split")" "$work/predicted" --command "$command"
        done
    done
}

case $system in
ptrnet)
    make_vectors fasttext
    train_ptrnet --pointer paper --vectors "$vectors" --out "$model" "$@"
    score uninfused infused
    ;;
ptrnet-ngrams)
    train_ptrnet --pointer paper --out "$model" "$@"
    score uninfused infused
    ;;
shipped)
    model=${MODEL:-ptrnet-$corpus}
    score uninfused closed infused
    [[ $corpus == hebrew-spmrl ]] || score raw
    ;;
multitag | seqtag)
    make_vectors fasttext
    hf-mrl train tagger --train "$(gold train)" --dev "$(gold dev)" --decoder "$system" \
        --vectors "$vectors" --out "$model" "$@"
    score tokenized
    ;;
udpipe)
    oracle() { udpipe tag <"$(gold "$1")"; }
    raw() { text "$1" | udpipe analyze; }
    udpipe train --train "$(gold train)" --dev "$(gold dev)" "$@"
    score oracle raw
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
