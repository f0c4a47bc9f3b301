#!/usr/bin/env bash
# Rebuild a shipped PtrNetMD model. The Hebrew one needs Hspell.
#
#     benchmarks/recipes/ptrnet.sh DATA hebrew|turkish|hebrew-spmrl OUT [OPTION...]
#
# The options go to the training command: --resume goes on with a stopped run.
data=$1 corpus=$2 out=$3
shift 3
source "$(dirname "$0")/lattice-corpora.sh"
case $corpus in
hebrew) options=(--analyser hspell "$data/lexicons/UDLex_Hebrew-Apertium.conllul.bz2" --epochs 16) ;;
turkish) options=(--analyser "$data/lexicons/UDLex_Turkish-ApertiumMA.conllul.bz2" --epochs 16) ;;
*) options=(--epochs 12) ;;
esac
make_vectors syntactic --language "$language"
train_ptrnet --vectors "$vectors" --name "ptrnet-$corpus" --licence CC-BY-NC-SA-4.0 --out "$out" \
    --config string_size=24 bag_size=48 "${options[@]}" "$@"
