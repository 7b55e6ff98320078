// What the built-in pages are about. Everything here is made up.
import type { Random } from '../../core/random.ts';

const list = (words: string): string[] => words.split(', ');

const GIVEN_NAMES = list(
  'Ada, Bruno, Chen, Dalia, Emil, Farah, Goran, Hana, Ivo, Jun, Kofi, Lena, Mateo, Noor, Olga, Priya, Rafa, Sven, Tariq, Uma, Vera, Wim, Yara, Zeke',
);
const SURNAMES = list(
  'Abara, Berg, Costa, Dahl, Eze, Fontaine, Grant, Haddad, Ito, Jansen, Kovac, Lund, Moreau, Novak, Okoye, Pires, Quinn, Rossi, Sato, Toth, Ueda, Vance, Weiss, Young',
);
const MATERIALS = list('Oak, Steel, Linen, Copper, Bamboo, Slate, Wool, Glass, Cork, Brass, Maple, Clay');

export const GOODS = list('lamp, kettle, stool, shelf, basket, clock, mirror, tray, vase, bench, easel, planter');
export const CITIES = list(
  'Lisbon, Oslo, Kyoto, Quito, Accra, Perth, Tallinn, Porto, Busan, Cusco, Ghent, Split, Turin, Leeds',
);
export const TEAMS = list('Sales, Design, Legal, Support, Finance, Research, Security, Logistics, Training, Marketing');
export const TOPICS = list(
  'Billing, Delivery, Returns, Warranty, Privacy, Careers, Press, Partners, Events, Gift cards, Repairs, Stores',
);
export const VERBS = list(
  'Archive, Publish, Duplicate, Export, Print, Share, Approve, Pause, Restore, Pin, Lock, Refresh',
);
export const ALERTS = list(
  'Weekly digest, Price drops, New followers, Security alerts, Product news, Order updates, Reminders, Mentions, Surveys',
);
export const BRANDS = list('Larkfield, Northquay, Fernhill, Bluemoor, Ashgrove, Kestrel Row, Marlow Yard, Tidewell');
export const ASIDES = [
  'Our offices are closed on public holidays.',
  'We have refreshed the look of this page.',
  'Questions? Our team usually replies within a day.',
  'Maintenance is planned for Sunday night.',
  'Thank you for being with us this year.',
  'Prices include tax where it applies.',
];

/** People who share no part of their names, so that any part picks out one. */
export function people(random: Random, count: number): string[] {
  const surnames = random.sample(SURNAMES, count);
  return random.sample(GIVEN_NAMES, count).map((given, index) => `${given} ${surnames[index]}`);
}

export function person(random: Random): string {
  return `${random.pick(GIVEN_NAMES)} ${random.pick(SURNAMES)}`;
}

export function products(random: Random, count: number, good = random.pick(GOODS)): string[] {
  return random.sample(MATERIALS, count).map((material) => `${material} ${good}`);
}

export function emailOf(name: string): string {
  return `${name.toLowerCase().replace(' ', '.')}@example.test`;
}

/** Such as `KD-4821`. */
export function code(random: Random): string {
  return `${random.sample([...'BCDFGHKMNPRTVWXZ'], 2).join('')}-${random.int(1000, 9999)}`;
}

/** `count` different whole numbers. */
export function numbers(random: Random, count: number, least: number, most: number): number[] {
  return random.sample(
    Array.from({ length: most - least + 1 }, (_, index) => least + index),
    count,
  );
}

/** A day, as a field takes it and as a person might write it. */
export function day(random: Random): { iso: string; written: string } {
  const date = new Date(Date.UTC(2031, 0, random.int(1, 700)));
  const iso = date.toISOString().slice(0, 10);
  const long = date.toLocaleDateString(random.pick(['en-GB', 'en-US']), { dateStyle: 'long', timeZone: 'UTC' });
  return { iso, written: random.pick([iso, long, long]) };
}
