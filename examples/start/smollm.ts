// Turns a SmolLM2 checkpoint and a LoRA adapter into one GGUF file. llama.cpp's own converter would need PyTorch.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { encodeGguf, type Metadata } from './gguf.ts';
import { readSafetensors, type Tensor } from './safetensors.ts';

export const CHECKPOINT_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];

interface Config {
  num_hidden_layers: number;
  max_position_embeddings: number;
  hidden_size: number;
  intermediate_size: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  rope_theta: number;
  rms_norm_eps: number;
  bos_token_id: number;
  eos_token_id: number;
}

interface Tokenizer {
  model: { vocab: Record<string, number>; merges: string[] };
  added_tokens: Array<{ id: number }>;
}

const TOKEN = { normal: 1, control: 3 };
const NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};

/** Both are folders, as Hugging Face and PEFT write them. */
export function toGguf(checkpoint: string, adapter?: string): Buffer[] {
  const config = readJson<Config>(checkpoint, 'config.json');
  const adapt = adapter ? adapterIn(adapter) : undefined;
  function* tensors(): Generator<[string, Tensor]> {
    for (const [name, read] of readSafetensors(readFileSync(path.join(checkpoint, 'model.safetensors')))) {
      const [, layer, part = ''] = /^model(?:\.layers\.(\d+))?.*\.(\w+)\.weight$/.exec(name) ?? [];
      const tensor = read();
      adapt?.(name, tensor);
      const rotated = /^[qk]_proj$/.test(part);
      const headSize = config.hidden_size / config.num_attention_heads;
      yield [`${layer ? `blk.${layer}.` : ''}${NAMES[part]}.weight`, rotated ? interleaved(tensor, headSize) : tensor];
    }
  }
  return encodeGguf(metadataOf(checkpoint, config), tensors());
}

function metadataOf(checkpoint: string, config: Config): Metadata {
  const { model, added_tokens: added } = readJson<Tokenizer>(checkpoint, 'tokenizer.json');
  const tokens = Object.entries(model.vocab).sort(([, a], [, b]) => a - b);
  const controls = new Set(added.map(({ id }) => id));
  return {
    'general.architecture': 'llama',
    'llama.block_count': config.num_hidden_layers,
    'llama.context_length': config.max_position_embeddings,
    'llama.embedding_length': config.hidden_size,
    'llama.feed_forward_length': config.intermediate_size,
    'llama.attention.head_count': config.num_attention_heads,
    'llama.attention.head_count_kv': config.num_key_value_heads,
    'llama.attention.layer_norm_rms_epsilon': { float: config.rms_norm_eps },
    'llama.rope.freq_base': { float: config.rope_theta },
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': tokens.map(([token]) => token),
    'tokenizer.ggml.token_type': Int32Array.from(tokens, ([, id]) => (controls.has(id) ? TOKEN.control : TOKEN.normal)),
    'tokenizer.ggml.merges': model.merges,
    'tokenizer.ggml.bos_token_id': config.bos_token_id,
    'tokenizer.ggml.eos_token_id': config.eos_token_id,
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.chat_template': readJson<{ chat_template: string }>(checkpoint, 'tokenizer_config.json').chat_template,
  };
}

/** A function that adds the adapter's B × A to a matrix, in place. */
function adapterIn(folder: string): (name: string, weights: Tensor) => void {
  const { r: rank, lora_alpha: alpha } = readJson<{ r: number; lora_alpha: number }>(folder, 'adapter_config.json');
  const factors = readSafetensors(readFileSync(path.join(folder, 'adapter_model.safetensors')));
  return (name, { shape: [, columns = 0], values }) => {
    const [a, b] = ['A', 'B'].map((side) =>
      factors.get(`base_model.model.${name.replace(/weight$/, `lora_${side}.weight`)}`)?.(),
    );
    if (!a || !b) return;
    for (const [index, factor] of b.values.entries()) {
      const row = values.subarray(Math.floor(index / rank) * columns);
      const change = a.values.subarray((index % rank) * columns);
      const scale = (factor * alpha) / rank;
      for (let at = 0; at < columns; at++) row[at] = (row[at] as number) + scale * (change[at] as number);
    }
  };
}

/** Rotary positions pair each row of a head with one in its other half; llama.cpp expects the two side by side. */
function interleaved({ shape, values }: Tensor, headSize: number): Tensor {
  const [rows = 0, columns = 0] = shape;
  const moved = new Float32Array(values.length);
  for (let row = 0; row < rows; row++) {
    const within = row % headSize;
    const from = row - within + (within >> 1) + (within % 2) * (headSize / 2);
    moved.set(values.subarray(from * columns, (from + 1) * columns), row * columns);
  }
  return { shape, values: moved };
}

function readJson<T>(folder: string, name: string): T {
  return JSON.parse(readFileSync(path.join(folder, name), 'utf8'));
}
