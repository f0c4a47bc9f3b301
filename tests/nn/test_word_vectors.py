import pytest
from gensim.models.fasttext import FastText, save_facebook_model
from support.lattice_samples import save

from hf_mrl.errors import FileError
from hf_mrl.nn import word_vectors
from hf_mrl.nn.word_vectors import read_word_vectors


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_the_first_words_are_kept_and_later_ones_if_needed(tmp_path, monkeypatch, header):
    monkeypatch.setattr(word_vectors, "MOST_VECTORS", 1)
    path = save(tmp_path, "he.vec", f"{header}של 1 2 \r\nעל 3 4\nספר 0.5 -1e-1\n")
    words, vectors = read_word_vectors(path, {"ספר"})
    assert words == ["של", "ספר"]
    assert vectors.ravel().tolist() == pytest.approx([1, 2, 0.5, -0.1])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("he.vec", "של 1 2\nעל 3\n", "he.vec:2: expected a word and 2 numbers"),
        ("he.vec", "של 1 nan\n", "he.vec:1"),
        ("he.vec", "", "no vector"),
        ("he.bin", "", "not a whole fastText model"),
        ("he.bin", "של 1 2\n" * 50, "not a whole fastText model"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, text, message):
    with pytest.raises(FileError, match=message):
        read_word_vectors(save(tmp_path, name, text), ())


def test_the_binary_format_is_read(tmp_path):
    model = FastText([["של", "על", "של"]], vector_size=4, min_count=1, bucket=10, workers=1)
    save_facebook_model(model, str(tmp_path / "he.bin"))
    words, vectors = read_word_vectors(tmp_path / "he.bin", ())
    assert words == ["של", "על"]
    assert vectors == pytest.approx(model.wv[words])
