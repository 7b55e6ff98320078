// Writes llama.cpp's file format, version 3, with matrices in 8 bits.
import { toHalf } from './half.ts';
import type { Tensor } from './safetensors.ts';

export type Metadata = Record<string, string | boolean | number | { float: number } | string[] | Int32Array>;

const VALUE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { float32: 0, q8: 8 };
const ALIGNMENT = 32;
/** This many weights share a scale. */
const BLOCK = 32;

/** The pieces of the file, in order. */
export function encodeGguf(metadata: Metadata, tensors: Iterable<[string, Tensor]>): Buffer[] {
  const index: Buffer[] = [];
  const data: Buffer[] = [];
  let offset = 0;
  for (const [name, { shape, values }] of tensors) {
    const isMatrix = shape.length > 1;
    const bytes = padded(isMatrix ? quantise(values) : Buffer.from(values.buffer));
    const type = uint32(isMatrix ? TENSOR.q8 : TENSOR.float32);
    index.push(text(name), uint32(shape.length), ...shape.toReversed().map(uint64), type, uint64(offset));
    data.push(bytes);
    offset += bytes.length;
  }
  const fields = Object.entries(metadata).map(([key, value]) => Buffer.concat([text(key), ...typed(value)]));
  const heading = [Buffer.from('GGUF'), uint32(3), uint64(data.length), uint64(fields.length)];
  return [padded(Buffer.concat([...heading, ...fields, ...index])), ...data];
}

function quantise(values: Float32Array): Buffer {
  const bytes = Buffer.alloc((values.length / BLOCK) * (BLOCK + 2));
  for (let from = 0, at = 0; from < values.length; from += BLOCK) {
    const block = values.subarray(from, from + BLOCK);
    const scale = block.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127;
    at = bytes.writeUInt16LE(toHalf(scale), at);
    for (const value of block) bytes[at++] = Math.round(value / scale);
  }
  return bytes;
}

function typed(value: Metadata[string]): Buffer[] {
  if (typeof value === 'string') return [uint32(VALUE.string), text(value)];
  if (typeof value === 'boolean') return [uint32(VALUE.bool), Buffer.of(Number(value))];
  if (typeof value === 'number') return [uint32(VALUE.uint32), uint32(value)];
  if ('float' in value) return [uint32(VALUE.float32), Buffer.from(Float32Array.of(value.float).buffer)];
  const [type, items] = Array.isArray(value)
    ? [VALUE.string, Buffer.concat(value.map(text))]
    : [VALUE.int32, Buffer.from(value.buffer)];
  return [uint32(VALUE.array), uint32(type), uint64(value.length), items];
}

function uint32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function uint64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

function text(value: string): Buffer {
  return Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
}

function padded(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}
