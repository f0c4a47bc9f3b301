r"""Fine-tune a PtrNetMD model on a treebank and its lattices, with the standard training arguments.

python examples/finetune_ptrnet.py --model_name_or_path ptrnet-hebrew --output_dir my-model \
    --train_file train.conllu --train_lattices train.conllul \
    --validation_file dev.conllu --validation_lattices dev.conllul
"""

import sys
from dataclasses import dataclass, field

from transformers import AutoModel, HfArgumentParser, TrainingArguments

import hf_mrl


@dataclass
class TaskArguments:
    model_name_or_path: str = field(metadata={"help": "A shipped name, a folder or a Hub id."})
    train_file: str = field(metadata={"help": "CoNLL-U."})
    validation_file: str = field(metadata={"help": "CoNLL-U, which chooses the best epoch."})
    train_lattices: str | None = field(default=None, metadata={"help": "CoNLL-UL, of the same tokens."})
    validation_lattices: str | None = field(default=None, metadata={"help": "CoNLL-UL, of the same tokens."})


def main() -> None:
    parser = HfArgumentParser((TaskArguments, TrainingArguments))
    # The usual learning rate is a pretrained transformer's, and far too low here.
    parser.set_defaults(learning_rate=1e-3, num_train_epochs=20, warmup_steps=0.04, save_total_limit=2)
    parser.set_defaults(eval_strategy="epoch", save_strategy="epoch", load_best_model_at_end=True)
    task, args = parser.parse_args_into_dataclasses()

    # Each gold sentence comes after its lattice. Without one, the model proposes its own candidates.
    train = hf_mrl.read_pairs(task.train_file, task.train_lattices)
    dev = hf_mrl.read_pairs(task.validation_file, task.validation_lattices)
    base = AutoModel.from_pretrained(hf_mrl.model_path(task.model_name_or_path))
    model, examples, sources = hf_mrl.prepare_ptrnet(train, hf_mrl.PtrNetDesign(base=base), seed=args.seed)
    trainer = hf_mrl.PtrNetTrainer(
        model,
        args,
        train_dataset=examples,
        sources=sources,
        eval_dataset=dev,
        processing_class=model.processor,
    )

    trainer.log_metrics("before", trainer.evaluate_other(base))
    trainer.train(resume_from_checkpoint=args.resume_from_checkpoint)
    trainer.log_metrics("after", trainer.evaluate())
    trainer.save_model()


if __name__ == "__main__":
    try:
        main()
    except hf_mrl.HfMrlError as error:
        sys.exit(str(error))
