# Where the PtrNetMD corpora are. Source this with $data and $corpus set.
# docs/papers.md has the layout of the data folder.
set -euo pipefail
recipes=$(dirname "${BASH_SOURCE[0]}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

hf-mrl() { python -m hf_mrl "$@"; }

# Each of gold, lattices and tokens takes a split: train, dev or test.
case $corpus in
hebrew)
    gold() { echo "$data/ud-2.2/UD_Hebrew-HTB/he_htb-ud-$1.conllu"; }
    lattices() { echo "$data/conll-ul/UL_Hebrew-HTB/he_htb-ud-$1.heblex.conllul.bz2"; }
    language=he scheme="UD 2.2 Hebrew-HTB"
    ;;
turkish)
    gold() { echo "$data/ud-2.2/UD_Turkish-IMST/tr_imst-ud-$1.conllu"; }
    lattices() { echo "$data/conll-ul/UL_Turkish-IMST/tr_imst-ud-$1.trmorph2.conllul.bz2"; }
    language=tr scheme="UD 2.2 Turkish-IMST"
    ;;
hebrew-spmrl)
    declare -A stems=([train]=$work/train [dev]=$data/spmrl/dev_hebtb [test]=$data/spmrl/yap/test706)
    gold() { echo "${stems[$1]}-gold.lattices"; }
    lattices() { echo "${stems[$1]}.lattices"; }
    tokens() { echo "${stems[$1]}.tokens"; }
    language=he scheme="SPMRL Hebrew"
    ;;
arabic)
    gold() { echo "$data/ud-2.5/UD_Arabic-PADT/ar_padt-ud-$1.conllu"; }
    language=ar scheme="UD 2.5 Arabic-PADT"
    ;;
*)
    echo "unknown corpus $corpus; choose hebrew, turkish, hebrew-spmrl or arabic" >&2
    exit 2
    ;;
esac

# Sets $vectors to the language's fasttext or syntactic vectors.
make_vectors() { vectors=$("$recipes/vectors.sh" "$data" "$language" "$@"); }

train_ptrnet() {
    local spmrl=()
    if [[ $corpus == hebrew-spmrl ]]; then
        python "$recipes/spmrl_training_lattices.py" \
            "$data/conll-ul/UL_Hebrew-HTB/he_htb-ud-train.heblex.conllul.bz2" \
            "$data"/spmrl/train_hebtb{-gold.lattices,.tokens} "$work" --held-out "$(tokens dev)" "$(tokens test)"
        spmrl=(--tokens "$(tokens train)" --dev-tokens "$(tokens dev)")
    fi
    hf-mrl train ptrnet --train "$(gold train)" --lattices "$(lattices train)" \
        --dev "$(gold dev)" --dev-lattices "$(lattices dev)" "${spmrl[@]}" \
        --language "$language" --scheme "$scheme" "$@"
}
