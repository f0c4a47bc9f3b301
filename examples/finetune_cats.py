r"""Fine-tune a CATS model on a CoNLL-U treebank, with the standard training arguments.

python examples/finetune_cats.py --model_name_or_path cats-hebrew --train_file train.conllu \
    --validation_file dev.conllu --output_dir my-model [--push_to_hub --hub_model_id ORG/NAME]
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
    labels: list[str] = field(default_factory=list, metadata={"help": "MISC keys to learn too, such as NER."})


def main() -> None:
    parser = HfArgumentParser((TaskArguments, TrainingArguments))
    # The usual learning rate is a pretrained transformer's, and far too low here.
    parser.set_defaults(learning_rate=1e-3, num_train_epochs=20, warmup_steps=0.04, save_total_limit=2)
    parser.set_defaults(eval_strategy="epoch", save_strategy="epoch", load_best_model_at_end=True)
    task, args = parser.parse_args_into_dataclasses()

    train, dev = (hf_mrl.read_conllu(f, labels=task.labels) for f in (task.train_file, task.validation_file))
    base = AutoModel.from_pretrained(hf_mrl.model_path(task.model_name_or_path))
    # The new model has the treebank's characters, labels and splits, and those of the base that fit them.
    model, examples, sources = hf_mrl.prepare_cats(train, hf_mrl.CatsDesign(base=base), seed=args.seed)
    trainer = hf_mrl.CatsTrainer(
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
