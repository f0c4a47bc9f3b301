#!/usr/bin/env bash
# Rebuild a shipped CATS model: train a teacher, have it label raw text, and train a student on that.
# Each takes one to two hours on one core. The Hebrew one needs Hspell.
#
#     benchmarks/recipes/cats.sh DATA hebrew|arabic|turkish OUT [OPTION...]
#
# The options go to the student's run. The same command goes on with a stopped run.
# TEACHER is the teacher's folder, OUT-teacher by default; a teacher that is already there is used.
set -euo pipefail
data=$1 name=$2 out=$3
shift 3
teacher=${TEACHER:-$out-teacher}
hf-mrl() { python -m hf_mrl "$@"; }

# HeQ and XQuAD are left out of the text, because the retrieval benchmark is made from them.
case $name in
hebrew)
    language=he treebank=Hebrew-HTB licence=4.0 teacher_epochs=20
    analysers=(hspell "$data/lexicons/UDLex_Hebrew-Apertium.conllul.bz2")
    texts=("$data"/text/he/{parashoot,architecture,svlm,knesset}*)
    student=(--novelty 2 --epochs 7 --batch-size 80 --minutes 50)
    ;;
arabic)
    language=ar treebank=Arabic-PADT licence=3.0 teacher_epochs=12
    analysers=("$data/lexicons/UDLex_Arabic-Apertium-E.conllul.bz2")
    texts=("$out-text.txt")
    xz -dc "$data/text/ar/wikipedia_2017.txt.xz" | sed -n 1,23000p >"$out-text.txt"
    student=(--novelty 1 --epochs 7 --batch-size 45 --minutes 31)
    ;;
turkish)
    language=tr treebank=Turkish-IMST licence=4.0 teacher_epochs=24
    analysers=("$data/lexicons/UDLex_Turkish-ApertiumMA.conllul.bz2")
    texts=("$data"/text/tr/{setimes,d2l,wikiner,exams}*)
    student=(--novelty 1 --epochs 6 --batch-size 80 --minutes 31)
    ;;
*)
    echo "unknown language $name; choose hebrew, arabic or turkish" >&2
    exit 2
    ;;
esac
folder=$data/ud-2.5/UD_$treebank
gold=(--train "$folder"/*-train.conllu --dev "$folder"/*-dev.conllu --language "$language" --resume)

if [[ ! -f $teacher/config.json ]]; then
    python "$(dirname "$0")/piece_vectors.py" "$out-pieces"
    hf-mrl train cats "${gold[@]}" --out "$teacher" --encoder "$out-pieces" --freeze-encoder \
        --analyser "${analysers[@]}" --epochs "$teacher_epochs" --evaluations 4
fi
hf-mrl distill "${gold[@]}" --out "$out" --teacher "$teacher" --text "${texts[@]}" "${student[@]}" \
    --config dropout=0.1 --learning-rate 3e-3 \
    --name "cats-$name" --scheme "UD 2.5 $treebank" --licence "CC-BY-NC-SA-$licence" "$@"
