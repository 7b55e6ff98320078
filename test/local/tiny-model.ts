import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Random } from '../../src/core/random.ts';

const [WIDTH, VOCABULARY] = [32, 260];
const CHAT = `{% for m in messages %}{{ '<|im_start|>' + m['role'] + '\n' + m['content'] + '<|im_end|>\n' }}{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}`;

/** A token for each byte, as GPT-2 spells them. */
function bytes() {
  let spare = 256;
  const isVisible = (byte: number) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCodePoint(isVisible(byte) ? byte : spare++));
}

/** Writes a checkpoint in SmolLM2's shape, with one narrow layer of random weights. What it says is noise. */
export function writeTinyCheckpoint(folder: string) {
  const write = (name: string, json: object) => writeFileSync(path.join(folder, name), JSON.stringify(json));
  const tokens = ['<|endoftext|>', '<|im_start|>', '<|im_end|>', ...bytes(), 'ĠĠ'];
  mkdirSync(folder, { recursive: true });
  write('tokenizer_config.json', { chat_template: CHAT });
  write('tokenizer.json', {
    model: { vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges: ['Ġ Ġ'] },
    added_tokens: [{ id: 0 }, { id: 1 }, { id: 2 }],
  });
  write('config.json', {
    num_hidden_layers: 1,
    max_position_embeddings: 16_384,
    hidden_size: WIDTH,
    intermediate_size: WIDTH,
    num_attention_heads: 1,
    num_key_value_heads: 1,
    rope_theta: 10_000,
    rms_norm_eps: 1e-5,
    bos_token_id: 1,
    eos_token_id: 2,
  });
  const square = [
    ...['q', 'k', 'v', 'o'].map((n) => `self_attn.${n}`),
    ...['gate', 'up', 'down'].map((n) => `mlp.${n}`),
  ];
  const shapes: Array<[string, number[]]> = [
    ['embed_tokens', [VOCABULARY, WIDTH]],
    ['norm', [WIDTH]],
    ['layers.0.input_layernorm', [WIDTH]],
    ['layers.0.post_attention_layernorm', [WIDTH]],
    ...square.map((name): [string, number[]] => [`layers.0.${name}_proj`, [WIDTH, WIDTH]]),
  ];
  writeFileSync(path.join(folder, 'model.safetensors'), randomSafetensors(shapes));
}

function randomSafetensors(shapes: Array<[string, number[]]>) {
  const random = new Random('weights');
  const index: Record<string, object> = {};
  let size = 0;
  for (const [name, shape] of shapes) {
    const start = size;
    size += 2 * shape.reduce((a, b) => a * b);
    index[`model.${name}.weight`] = { dtype: 'BF16', shape, data_offsets: [start, size] };
  }
  const floats = Float32Array.from({ length: size / 2 }, () => (random.fraction() - 0.5) / 4);
  const weights = Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16);
  const header = Buffer.from(JSON.stringify(index));
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer),
    header,
    Buffer.from(weights.buffer),
  ]);
}
