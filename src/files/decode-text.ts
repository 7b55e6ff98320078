import { ConfigError } from '../core/errors.ts';

/** Windows programs write UTF-16 where others write UTF-8, and say so in the first two bytes. */
const BYTE_ORDER_MARKS: Record<string, string> = { '255,254': 'utf-16le', '254,255': 'utf-16be' };

/** Bytes as text, or nothing if they are not text. Unless it is `fatal`, a byte that is not in the encoding becomes `�`. */
export function decodeText(bytes: Uint8Array, { encoding = 'utf-8', fatal = true } = {}): string | undefined {
  const decoder = decoderFor(BYTE_ORDER_MARKS[bytes.subarray(0, 2).join()] ?? encoding, fatal);
  try {
    // Unless it is streaming, Node 20 reads Windows-1252 as Latin-1 and loses the euro sign.
    const text = decoder.decode(bytes, { stream: true }) + decoder.decode();
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

function decoderFor(encoding: string, fatal: boolean): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal });
  } catch (cause) {
    throw new ConfigError(`There is no encoding "${encoding}". Try windows-1252, shift_jis or utf-16le.`, { cause });
  }
}
