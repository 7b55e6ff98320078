// A goal such as "last month's report" means something else once the calendar has moved on.

const WEEKDAY = '(mon|tues|wednes|thurs|fri|satur|sun)day';
const NEAR = '(this|last|next|previous|prior|current|coming)( calendar)?';
const SPAN = (units: string): string =>
  `(${units})s? (ago|from now|back)|(in|within|last|next|past|previous|than) \\S+ (${units})s?|past (${units})`;

type CalendarPeriod = [cue: string, end: (now: Date) => Date];

function dayAfter(now: Date, days: number): Date {
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days);
}

function monthAfter(now: Date, months: number): Date {
  return new Date(now.getFullYear(), now.getMonth() + months - (now.getMonth() % months), 1);
}

/** Shortest first. */
const PERIODS: CalendarPeriod[] = [
  [`${SPAN('minute|hour')}|${NEAR} hour|current time`, (now) => now],
  [
    `today|tonight|tomorrow|yesterday|${WEEKDAY}|weekend|${NEAR} (day|morning|afternoon|evening|night|date)|to.date|` +
      `${NEAR} (january|february|march|april|may|june|july|august|september|october|november|december)|` +
      SPAN('day|week|fortnight|month|year'),
    (now) => dayAfter(now, 1),
  ],
  // Weeks begin on Sunday for some and on Monday for others.
  [`${NEAR} week`, (now) => dayAfter(now, now.getDay() === 0 ? 1 : 7 - now.getDay())],
  [`${NEAR} month|of the month|${NEAR} (fiscal|financial|tax) (year|quarter)`, (now) => monthAfter(now, 1)],
  [`${NEAR} quarter`, (now) => monthAfter(now, 3)],
  [`${NEAR} year|of the year`, (now) => monthAfter(now, 12)],
];

/** When the dates that `text` refers to stop being the ones that it referred to at `now`, in local time. */
export function endOfValidity(text: string, now: Date): Date | undefined {
  return PERIODS.find(([cue]) => new RegExp(`\\b(${cue})\\b`, 'i').test(text))?.[1](now);
}
