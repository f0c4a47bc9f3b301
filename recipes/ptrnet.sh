#!/usr/bin/env bash
# Rebuild a shipped PtrNetMD model. The Hebrew one needs Hspell.
#
#     recipes/ptrnet.sh DATA hebrew|turkish|hebrew-spmrl OUT [OPTION...]
#
# The options go to the training command: --resume goes on with a stopped run.
data=$1 corpus=$2 out=$3
shift 3
source "$(dirname "$0")/lattice-corpora.sh"
make_vectors syntactic --language "$language"
shape=(string_size=24 bag_size=48)
case $corpus in
hebrew) options=(--analyser hspell "$data/lexicons/UDLex_Hebrew-Apertium.conllul.bz2" --epochs 16) ;;
turkish) options=(--analyser "$data/lexicons/UDLex_Turkish-ApertiumMA.conllul.bz2" --epochs 16) ;;
*)
    # Longer vectors help this model more than the strings whose room they take.
    syntactic=$vectors
    make_vectors fasttext
    python "$recipes/joined_vectors.py" "$syntactic" "$vectors" --size 24 >"$work/joined.vec"
    vectors=$work/joined.vec shape=(string_size=12 bag_size=48) options=(--epochs 26)
    ;;
esac
train_ptrnet --vectors "$vectors" --name "ptrnet-$corpus" --licence CC-BY-NC-SA-4.0 --out "$out" \
    --config "${shape[@]}" "${options[@]}" "$@"
