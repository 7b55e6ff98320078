// 16-bit floats, which Node 20 has no array for.

/** For a number from 0 to 65,504. */
export function toHalf(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  return ((exponent + 14) << 10) + Math.round(value / 2 ** (exponent - 10));
}

export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1_023) + (exponent ? 1_024 : 0);
  return (bits >> 15 ? -fraction : fraction) * 2 ** (Math.max(1, exponent) - 25);
}
