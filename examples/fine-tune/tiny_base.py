"""Writes a base model of two narrow, random layers, for trying the recipe in seconds: tiny_base.py FOLDER."""

import sys

from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

# llama.cpp's converter takes only the tokenizers that it knows.
LIKE = "HuggingFaceTB/SmolLM2-135M-Instruct"

if __name__ == "__main__":
    sizes = {"num_hidden_layers": 2, "hidden_size": 64, "intermediate_size": 64, "head_dim": 32}
    config = AutoConfig.from_pretrained(LIKE, num_attention_heads=2, num_key_value_heads=1, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(sys.argv[1])
    AutoTokenizer.from_pretrained(LIKE).save_pretrained(sys.argv[1])
