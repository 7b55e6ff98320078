import { fromHalf } from './half.ts';

export interface Tensor {
  /** Rows, then columns. */
  shape: number[];
  values: Float32Array;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** The tensors of a file by name, each decoded when it is asked for. */
export function readSafetensors(file: Buffer): Map<string, () => Tensor> {
  const start = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...entries } = JSON.parse(file.toString('utf8', 8, start)) as Record<string, Entry>;
  return new Map(Object.entries(entries).map(([name, entry]) => [name, () => decode(file.subarray(start), entry)]));
}

function decode(data: Buffer, { dtype, shape, data_offsets }: Entry): Tensor {
  if (dtype !== 'F16' && dtype !== 'BF16') throw new Error(`Weights of type ${dtype} cannot be read.`);
  const halves = new Uint16Array(new Uint8Array(data.subarray(...data_offsets)).buffer);
  if (dtype === 'F16') return { shape, values: new Float32Array(halves).map(fromHalf) };
  return { shape, values: new Float32Array(new Uint32Array(halves).map((bits) => bits << 16).buffer) };
}
