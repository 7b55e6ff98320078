"""Fine-tunes a chat model on a Tabwright dataset, and writes it as a GGUF file for `local()`."""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.trainer_utils import get_last_checkpoint
from trl import SFTConfig, SFTTrainer

from convert import to_gguf

EXAMPLES_PER_STEP = 4
# The backward pass stops at the lowest adapted layer, and the first layers matter least here.
FROZEN_SHARE = 0.2
PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
IGNORED = -100


class ReplyTrainer(SFTTrainer):
    """Computes logits for the reply alone. On a CPU, TRL computes them for the far longer prompt too."""

    def compute_loss(
        self,
        model: torch.nn.Module,
        inputs: dict[str, Any],
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> Any:
        wanted = inputs["labels"][:, 1:]
        positions = (wanted != IGNORED).any(dim=0).nonzero().flatten()
        outputs = model(inputs["input_ids"], inputs["attention_mask"], logits_to_keep=positions, use_cache=False)
        total = cross_entropy(outputs.logits.flatten(0, 1).float(), wanted[:, positions].flatten(), reduction="sum")
        loss = total / num_items_in_batch
        return (loss, outputs) if return_outputs else loss


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with train.jsonl files, at any depth")
    parser.add_argument("out", type=Path, help="a folder for model.gguf, the adapter and checkpoints")
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a hub id or a folder")
    parser.add_argument("--adapter", type=Path, help="an earlier adapter to train further")
    parser.add_argument("--epochs", type=float, default=1, help="passes over the data")
    parser.add_argument("--steps", type=int, default=-1, help="stop after this many steps instead")
    parser.add_argument("--learning-rate", type=float, default=1e-3, help="at its peak")
    return parser.parse_args()


def read_examples(folder: Path) -> Dataset:
    """Splits each conversation before its reply, so that only the reply is learned."""
    rows = []
    for file in sorted(folder.rglob("train.jsonl")):
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if not line.strip():
                    continue
                try:
                    *prompt, reply = json.loads(line)["messages"]
                except (ValueError, KeyError, TypeError):
                    raise SystemExit(f'{file}:{number} is not an example like {{"messages": [...]}}.') from None
                rows.append({"prompt": prompt, "completion": [reply]})
    if not rows:
        raise SystemExit(f'There are no examples in {folder}. Write some with "tabwright dataset".')
    return Dataset.from_list(rows)


def load_model(base: str, adapter: Path | None) -> PeftModel:
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    if adapter:
        return PeftModel.from_pretrained(model, adapter, is_trainable=True)
    count = model.config.num_hidden_layers
    layers = list(range(int(count * FROZEN_SHARE), count))
    lora = LoraConfig(
        task_type="CAUSAL_LM", r=16, lora_alpha=32, target_modules=PROJECTIONS, layers_to_transform=layers
    )
    adapted = get_peft_model(model, lora)
    assert isinstance(adapted, PeftModel)
    return adapted


def settings(arguments: argparse.Namespace) -> SFTConfig:
    gpu = torch.cuda.is_available()
    # On a CPU a padding token costs as much as a real one, so examples go through one at a time.
    batch = EXAMPLES_PER_STEP if gpu else 1
    return SFTConfig(
        output_dir=str(arguments.out / "checkpoints"),
        num_train_epochs=arguments.epochs,
        max_steps=arguments.steps,
        per_device_train_batch_size=batch,
        gradient_accumulation_steps=EXAMPLES_PER_STEP // batch,
        learning_rate=arguments.learning_rate,
        warmup_ratio=0.03,
        adam_beta2=0.98,
        max_length=None,
        bf16=gpu and torch.cuda.is_bf16_supported(),
        gradient_checkpointing=False,
        dataloader_pin_memory=gpu,
        logging_steps=20,
        save_steps=50,
        save_total_limit=1,
        report_to="none",
    )


def save_adapter(model: PeftModel, folder: Path) -> None:
    """Half precision halves the file, and loses less than the GGUF file's 8 bits do."""
    model.save_pretrained(str(folder))
    file = folder / "adapter_model.safetensors"
    save_file({name: weights.half() for name, weights in load_file(file).items()}, file)


def main() -> None:
    arguments = parse_arguments()
    out: Path = arguments.out
    if (out / "model.gguf").exists():
        raise SystemExit(f"{out} already holds a finished model. Name another folder.")
    examples = read_examples(arguments.data)
    tokenizer = AutoTokenizer.from_pretrained(arguments.base)
    model = load_model(arguments.base, arguments.adapter)

    trainer = ReplyTrainer(model, settings(arguments), train_dataset=examples, processing_class=tokenizer)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(out / "checkpoints"))

    save_adapter(model, out / "adapter")
    to_gguf(model.merge_and_unload(), tokenizer, out / "model.gguf")
    print(f"Run it with local({json.dumps(str(out / 'model.gguf'))}).")


if __name__ == "__main__":
    main()
