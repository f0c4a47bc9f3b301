"""Write new sentences in a treebank's own style, by letting a masked language model change their words.

Raw text is seldom of the treebank's genre, and a student learns most from text that is. The output has one
sentence a line, for `hf-mrl distill --text`. Give it the training file only.
"""

import argparse
import sys

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

import hf_mrl

ROUNDS = 3
MASKED_SHARE = 0.22
CANDIDATES = 12
MOST_PIECES = 192
BATCH_SENTENCES = 128
WORD_START = "▁"


def piece_kinds(tokenizer):
    """1 for letters that start a word, 2 for letters that go on with one, and 0 for what never changes."""
    pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    return torch.tensor(
        [each.lstrip(WORD_START).isalpha() * (2 - (each[0] == WORD_START)) for each in pieces]
    )


def reword(model, ids, attention_mask, kinds, mask_id):
    for _ in range(ROUNDS):
        masked = (kinds[ids] > 0) & (torch.rand(ids.shape, device=ids.device) < MASKED_SHARE)
        masked[:, 1:] &= ~masked[:, :-1].clone()  # Neighbours drawn apart would seldom fit together.
        states = model.base_model(ids.masked_fill(masked, mask_id), attention_mask=attention_mask)[0]
        scores = model.lm_head(states[masked]).float()
        best = scores.masked_fill(kinds != kinds[ids[masked], None], -torch.inf).topk(CANDIDATES)
        ids[masked] = best.indices.gather(1, best.values.softmax(dim=1).multinomial(1))[:, 0]
    return ids


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="a CoNLL-U file")
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-large", help="an XLM-R model")
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()
    torch.manual_seed(1)
    device, dtype = ("cuda", torch.float16) if torch.cuda.is_available() else ("cpu", torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(args.encoder)
    model = AutoModelForMaskedLM.from_pretrained(args.encoder, dtype=dtype).to(device)
    kinds = piece_kinds(tokenizer).to(device)
    documents = hf_mrl.read_conllu(args.treebank)
    texts = sorted((each.text[s.start : s.end] for each in documents for s in each.sentences), key=len)
    for _ in range(args.copies):
        for start in range(0, len(texts), BATCH_SENTENCES):
            some = texts[start : start + BATCH_SENTENCES]
            batch = tokenizer(
                some, padding=True, truncation=True, max_length=MOST_PIECES, return_tensors="pt"
            )
            ids, mask = batch["input_ids"].to(device), batch["attention_mask"].to(device)
            ids = reword(model, ids, mask, kinds, tokenizer.mask_token_id)
            lines = tokenizer.batch_decode(ids.tolist(), skip_special_tokens=True)
            sys.stdout.writelines(f"{line}\n" for line in lines)


if __name__ == "__main__":
    main()
