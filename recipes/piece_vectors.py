"""Save a pretrained encoder without its layers, for `hf-mrl train cats --encoder`.

What is left is its table of word piece vectors, which knows many words and costs a CPU next to nothing.
"""

import argparse

from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", help="a folder")
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-large")
    args = parser.parse_args()
    logging.set_verbosity_error()  # It would list every weight that is left out.
    AutoModel.from_pretrained(args.encoder, num_hidden_layers=0).save_pretrained(args.out)
    AutoTokenizer.from_pretrained(args.encoder).save_pretrained(args.out)


if __name__ == "__main__":
    main()
