// What the applications' records are about. Everything here is made up.
import type { Random } from '../../core/random.ts';

const FIRMS =
  'Alder, Brightwell, Corvin, Dunmore, Eastgate, Fairlie, Garnet, Holloway, Inchcolm, Juniper, Kelso, Lindow, Merrow, Norcott, Oakhurst, Pendle, Quarrow, Redfern, Selby, Thornton, Umber, Varley, Wexcombe, Yarrow';
const TRADES = 'Freight, Foods, Print, Tooling, Textiles, Labs, Joinery, Optics, Packaging, Electrical';
const PARTS = 'Hex bolt, Wing nut, Washer, Hinge, Bracket, Castor, Gasket, Bearing, Cable tie, Hose clamp';
const SIZES = [6, 8, 10, 12, 16, 20];
const ARTICLES = PARTS.split(', ').flatMap((part) => SIZES.map((size) => `${part} ${size} mm`));

/** Up to 24, whose first words all differ. */
export function companies(random: Random, count: number): string[] {
  return random.sample(FIRMS.split(', '), count).map((firm) => `${firm} ${random.pick(TRADES.split(', '))}`);
}

/** Up to 60. */
export function parts(random: Random, count: number): Array<{ sku: string; name: string }> {
  const nextSku = numbering(random, 'SK');
  return random.sample(ARTICLES, count).map((name) => ({ sku: nextSku(), name }));
}

/** Gives rising references, such as `INV-4821`. */
export function numbering(random: Random, prefix: string): () => string {
  let last = random.int(1_000, 8_000);
  return () => {
    last += random.int(1, 9);
    return `${prefix}-${last}`;
  };
}

/** Each kind as often as its count says, in random order. */
export function mix<Kind extends string>(random: Random, counts: Record<Kind, number>): Kind[] {
  const kinds: Kind[] = [];
  for (const kind in counts) kinds.push(...Array.from({ length: counts[kind] }, () => kind));
  return random.shuffle(kinds);
}

/** A day of a month of 2031, as ISO 8601. */
export function dayIn(random: Random, month: number): string {
  return new Date(Date.UTC(2031, month - 1, random.int(1, 28))).toISOString().slice(0, 10);
}

/** Such as `$1,250.00`. */
export function money(cents: number): string {
  return `$${(cents / 100).toLocaleString('en-US', { minimumFractionDigits: 2 })}`;
}

/** Such as `1250.00`. */
export function decimal(cents: number): string {
  return (cents / 100).toFixed(2);
}

/** An amount as it is shown or typed; `NaN` for anything else. */
export function centsIn(text: string): number {
  return /^\$?\d+(,\d{3})*(\.\d\d?)?$/.test(text) ? Math.round(Number(text.replace(/[$,]/g, '')) * 100) : Number.NaN;
}

/** A whole number as it is typed, such as `40` or `40.00`; `NaN` for anything else. */
export function countIn(text: string): number {
  return /^\d+(\.0+)?$/.test(text) ? Number(text) : Number.NaN;
}

export const NOT_AN_AMOUNT = { refused: 'Enter the amount as a number, such as 1250.00.' };

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
