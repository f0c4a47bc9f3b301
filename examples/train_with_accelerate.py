r"""Train a CATS model in a plain Accelerate loop, from scratch or from another model.

    python examples/train_with_accelerate.py --train_file train.conllu --validation_file dev.conllu \
        --output_dir my-model [--model_name_or_path cats-hebrew]

`accelerate launch` and `torchrun` start it too. Unlike the Trainer, it leaves the confidences uncalibrated.
"""

import sys
from dataclasses import dataclass, field

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader, default_convert
from transformers import HfArgumentParser, get_linear_schedule_with_warmup

import hf_mrl


@dataclass
class Arguments:
    train_file: str = field(metadata={"help": "CoNLL-U."})
    validation_file: str = field(metadata={"help": "CoNLL-U."})
    output_dir: str = field(metadata={"help": "The folder of the new model."})
    model_name_or_path: str | None = field(default=None, metadata={"help": "A model to fine-tune."})
    language: str | None = field(default=None, metadata={"help": "An ISO 639 code, such as he."})
    num_train_epochs: int = 20
    per_device_train_batch_size: int = 16
    learning_rate: float = 2e-3
    seed: int = 1
    use_cpu: bool = False


def main() -> None:
    (args,) = HfArgumentParser(Arguments).parse_args_into_dataclasses()
    accelerator = Accelerator(cpu=args.use_cpu)
    train = hf_mrl.Treebank.read(args.train_file, language=args.language)
    dev = hf_mrl.read_conllu(args.validation_file)
    design = hf_mrl.CatsDesign(base=args.model_name_or_path)
    model, examples, _ = hf_mrl.prepare_cats(train, design, augment=False, seed=args.seed)

    collate = hf_mrl.CatsCollator(model.processor, examples, decoder=model.config.decoder)
    loader = DataLoader(
        examples,
        batch_size=args.per_device_train_batch_size,
        shuffle=True,
        collate_fn=lambda batch: default_convert(collate(batch)),
    )
    optimizer = torch.optim.AdamW(model.parameters(), lr=args.learning_rate)
    steps = args.num_train_epochs * len(loader)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 25, steps)
    prepared, optimizer, loader, schedule = accelerator.prepare(model, optimizer, loader, schedule)

    for epoch in range(1, args.num_train_epochs + 1):
        prepared.train()
        for batch in loader:
            accelerator.backward(prepared(**batch).loss)
            accelerator.clip_grad_norm_(prepared.parameters(), 5.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        scores = hf_mrl.conll18_scores(dev, model.eval().analyzer.reanalyze(dev))
        accelerator.print(f"epoch {epoch}: Words {scores['Words'].f1:.2%}, UPOS {scores['UPOS'].f1:.2%}")

    model.save_pretrained(args.output_dir, is_main_process=accelerator.is_main_process)
    accelerator.end_training()


if __name__ == "__main__":
    try:
        main()
    except hf_mrl.HfMrlError as error:
        sys.exit(str(error))
