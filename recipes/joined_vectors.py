"""Print word vectors, each lengthened by the principal components of the word's vector in a second file."""

import argparse

import numpy as np

from hf_mrl.nn.word_vectors import read_word_vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first")
    parser.add_argument("second")
    parser.add_argument("--size", type=int, required=True, help="how many components")
    args = parser.parse_args()
    words, vectors = read_word_vectors(args.first, ())
    others = dict(zip(*read_word_vectors(args.second, set(words)), strict=True))
    shared = [row for row, word in enumerate(words) if word in others]
    matrix = np.stack([others[words[row]] for row in shared])
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix -= matrix.mean(axis=0)
    components = matrix @ np.linalg.eigh(matrix.T @ matrix)[1][:, -args.size :]
    added = np.zeros((len(words), args.size))
    added[shared] = components * vectors.std() / components.std()
    for word, vector in zip(words, np.hstack([vectors, added]), strict=True):
        print(word, *(f"{value:.2f}" for value in vector))


if __name__ == "__main__":
    main()
