import shutil

import pytest
from support.toy_hebrew import gold_sentences, toy_corpus
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoModel, BertConfig, BertModel, PreTrainedTokenizerFast, set_seed

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.models.papers.cats_processor import SYSTEMS

GOLD = gold_sentences(20)
TOKENS = [[text for text, _ in sentence] for sentence in GOLD]
PATHS = [path for sentence in GOLD for _, path in sentence]
SMALL = ["decoder_size=24", "context_size=32", "dropout=0.0"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The toy treebank with animals as entities, word vectors, and a BERT that knows every token and word."""
    folder = tmp_path_factory.mktemp("paper-cats")
    for name in ("train.conllu", "dev.conllu"):
        [document] = hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / name)
        for word in document.words:
            word.labels = {"NER": "S-PET" if word.lemma in ("כלב", "חתול") else "O"}
        hf_mrl.write_conllu([document], folder / name)
    (folder / "he.vec").write_text("ספר 1 2 3\n", encoding="utf-8")
    tokens = [token for sentence in gold_sentences(120) for token in sentence]
    texts = sorted({text for text, _ in tokens} | {word.form for _, path in tokens for word in path})
    pieces = Tokenizer(models.WordLevel({t: i for i, t in enumerate(["[UNK]", "[CLS]", *texts])}, "[UNK]"))
    pieces.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    pieces.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 1)])
    PreTrainedTokenizerFast(tokenizer_object=pieces).save_pretrained(folder / "bert")
    sizes = {"hidden_size": 48, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    set_seed(0)
    BertModel(BertConfig(vocab_size=len(texts) + 2, **sizes)).save_pretrained(folder / "bert")
    return folder


def train(corpus, out, system, *options):
    files = ["--train", corpus / "train.conllu", "--dev", corpus / "dev.conllu", "--out", out]
    files += ["--vectors", corpus / "he.vec"] if SYSTEMS[system].has_vectors else []
    files += ["--encoder", corpus / "bert"] if SYSTEMS[system].has_encoder else []
    schedule = ["--epochs", 20, "--batch-size", 10, "--learning-rate", 0.02, "--encoder-learning-rate", 0.003]
    options = ["--system", system, "--evaluations", 1, "--device", "cpu", "--config", *SMALL, *options]
    return main(["train", "paper-cats", *map(str, files + schedule + options)])


def analyze(analyzer, system, corpus):
    if SYSTEMS[system].decoder:
        return analyzer.tokens(TOKENS)
    [given] = hf_mrl.read_conllu(corpus / "train.conllu")
    del given.sentences[len(GOLD) :]
    return analyzer.reanalyze([given], keep_words=True)[0]


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_learns_a_tiny_corpus_and_reloads_with_the_same_output(system, corpus, tmp_path):
    assert train(corpus, tmp_path / "model", system) == 0
    document = analyze(hf_mrl.load(tmp_path / "model"), system, corpus)
    is_tagged = SYSTEMS[system].labels_words
    right = [
        [(w.form, w.upos) for w in token.words] == [(w.form, w.upos if is_tagged else None) for w in path]
        for token, path in zip(document.tokens, PATHS, strict=True)
    ]
    assert sum(right) >= 0.93 * len(right)
    AutoModel.from_pretrained(tmp_path / "model").save_pretrained(tmp_path / "copy")
    assert analyze(hf_mrl.load(tmp_path / "copy"), system, corpus).tokens == document.tokens


@pytest.mark.parametrize("system", ["js-cats", "classifier"])
def test_it_learns_entities(system, corpus, tmp_path):
    assert train(corpus, tmp_path, system, "--label", "NER") == 0
    found = [entity.text for entity in analyze(hf_mrl.load(tmp_path), system, corpus).entities()]
    assert found == [word.lemma for path in PATHS for word in path if word.lemma in ("כלב", "חתול")]


def test_a_second_run_reads_every_vector_from_the_cache(corpus, tmp_path, monkeypatch):
    options = ["--cache", tmp_path / "vectors.sqlite", "--epochs", 1]
    assert train(corpus, tmp_path / "first", "bert", *options) == 0
    fresh = AutoModel.from_pretrained(tmp_path / "first").predictor().contexts(TOKENS)["averages"]
    monkeypatch.setattr(BertModel, "forward", None)
    assert train(corpus, tmp_path / "second", "j-cats", *options) == 0
    model = AutoModel.from_pretrained(tmp_path / "second")
    model.cache_vectors(tmp_path / "vectors.sqlite")
    assert model.predictor().contexts(TOKENS)["averages"] == pytest.approx(fresh, abs=0.02)


def test_only_the_first_layers_of_an_encoder_can_be_kept(corpus, tmp_path):
    shutil.copytree(corpus / "bert", tmp_path / "deep")
    deep = BertModel(BertConfig.from_pretrained(corpus / "bert", num_hidden_layers=3))
    deep.save_pretrained(tmp_path / "deep")
    options = ["--encoder", tmp_path / "deep", "--epochs", 1, "--config", "encoder_layers=2"]
    assert train(corpus, tmp_path / "model", "bert", *options) == 0
    layers = AutoModel.from_pretrained(tmp_path / "model").pretrained.transformer.encoder.layer
    assert len(layers) == 2
    assert layers[1].output.dense.weight.half().equal(deep.encoder.layer[1].output.dense.weight.half())


def test_an_untrained_decoder_loses_no_text(corpus, tmp_path):
    assert train(corpus, tmp_path, "zeros", "--epochs", 0.1) == 0
    text = "Hello " + "ס" * 200 + " הכלב" * 150
    document = hf_mrl.load(tmp_path)(text)
    assert "".join(word.text for word in document.words) == text.replace(" ", "")
    assert [word.form for word in document.words[:2]] == text.split()[:2]


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        ("zeros", ["--label", "NER"], "takes no --label"),
        ("j-cats", ["--label", "Entity"], "no word has a label for Entity"),
        ("rnn", ["--config", "context_size=7"], "must be even"),
    ],
)
def test_options_that_do_not_fit_are_refused(system, options, message, corpus, tmp_path, capsys):
    assert train(corpus, tmp_path, system, *options) != 0
    assert message in capsys.readouterr().err
