// Numbers as lists write them.

const NUMERALS = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

/** A number as a CSS `list-style-type` writes it. Any style but letters and Roman numerals is given in figures. */
export function numeral(value: number, type = 'decimal'): string {
  if (type === 'decimal-leading-zero') return String(value).padStart(2, '0');
  const [, letterCase, system] = /^(lower|upper)-(alpha|latin|roman)$/.exec(type) ?? [];
  if (!system || value < 1 || value > 3_999) return String(value);
  const text = system === 'roman' ? roman(value) : letters(value);
  return letterCase === 'upper' ? text.toUpperCase() : text;
}

function roman(value: number): string {
  const [sign, worth] = Object.entries(NUMERALS).find(([, each]) => each <= value) ?? [];
  return worth ? sign + roman(value - worth) : '';
}

function letters(value: number): string {
  return value ? letters(Math.floor((value - 1) / 26)) + String.fromCharCode(97 + ((value - 1) % 26)) : '';
}
