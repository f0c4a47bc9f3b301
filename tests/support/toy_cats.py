"""A small CATS model of the toy Hebrew treebank."""

from support.toy_hebrew import toy_corpus
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, TrainingArguments

import hf_mrl
from hf_mrl.cli import main

SMALL = [
    "context_size=32",
    "character_size=24",
    "string_size=8",
    "decoder_size=32",
    "word_size=32",
    "dropout=0.1",
]


def cats_command(corpus, out, *options):
    """The arguments of `hf-mrl`."""
    files = ["--train", corpus / "train.conllu", "--dev", corpus / "dev.conllu", "--out", out]
    schedule = ["--epochs", 8, "--batch-size", 10, "--learning-rate", 0.01, "--evaluations", 1]
    return list(
        map(
            str,
            [
                "train",
                "cats",
                *files,
                *schedule,
                "--language",
                "he",
                "--device",
                "cpu",
                "--config",
                *SMALL,
                *options,
            ],
        )
    )


def toy_cats(tmp_path_factory, decoder="edit"):
    """The folder of a model that is trained once for the whole test run."""
    corpus = toy_corpus(tmp_path_factory)
    out = corpus / f"cats-{decoder}"
    if not out.exists():
        assert main(cats_command(corpus, out, "--decoder", decoder, "--licence", "CC-BY-NC-SA-4.0")) == 0
    return str(out)


def toy_trainer(tmp_path_factory, out, *, model=None, **options):
    """It fine-tunes the toy model for two steps, saving after each."""
    [document] = hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / "dev.conllu")
    train, dev = document.sentences[:10], document.sentences[10:]
    if model is None:
        model, train, _ = hf_mrl.prepare_cats(train, hf_mrl.CatsDesign(base=toy_cats(tmp_path_factory)))
    args = TrainingArguments(str(out), **{"max_steps": 2, "save_steps": 1, "use_cpu": True} | options)
    return hf_mrl.CatsTrainer(
        model, args, train_dataset=train, eval_dataset=dev, processing_class=model.processor
    )


def memorising_cats(folder, treebank, language="ar"):
    """The analyzer of a saved model that has learned this CoNLL-U by heart."""
    (folder / "train.conllu").write_text(treebank * 30, encoding="utf-8")
    schedule = "--epochs 12 --batch-size 5 --learning-rate 0.01 --evaluations 1 --no-augment"
    options = [*schedule.split(), "--language", language, "--config", *SMALL]
    train = ["train", "cats", "--train", str(folder / "train.conllu"), "--out", str(folder / "model")]
    assert main([*train, *options]) == 0
    return hf_mrl.load(folder / "model", backend="torch")


def toy_encoder(folder, layers=1):
    """A transformer with random weights, for a teacher."""
    pieces = Tokenizer(models.WordLevel({"[UNK]": 0, "ספר": 1, "[PAD]": 2}, unk_token="[UNK]"))
    pieces.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=pieces).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": layers, "num_attention_heads": 1, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=3, **sizes)).save_pretrained(folder)
    return folder
