// Reads a stored recording of any version.
import { z } from 'zod';
import type { Format } from '../store/records.ts';
import type { Recording } from './recording.ts';
import { fromVersion1 } from './version-1.ts';

const texts = z.array(z.string());
const count = z.int().min(0);
const moment = z.iso.datetime({ offset: true });
const values = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const point = z.object({ x: z.number(), y: z.number() });

const target = z.object({
  role: z.string(),
  name: z.string(),
  row: texts.optional(),
  after: texts.optional(),
  group: z.string().optional(),
  frames: texts.optional(),
  alone: z.boolean().optional(),
  position: z.object({ index: count, of: count, empty: z.boolean().optional() }).optional(),
  on: z.boolean().optional(),
  leadsTo: z.string().optional(),
  at: z.union([z.object({ selector: z.string() }), point]).optional(),
});

const basis = z
  .object({ variables: texts, text: texts, list: z.boolean(), date: z.boolean(), answer: z.boolean() })
  .partial();

const inputs = z
  .object({
    variables: values,
    day: z.iso.date(),
    picture: z.boolean(),
    pixels: z.array(z.object({ at: point, digest: z.string() })),
    links: texts,
    unlisted: texts,
    dialog: z.string(),
    shows: texts,
    showed: texts,
    nothingElse: z.enum(['outside lists', 'anywhere']),
    size: z.object({ messages: count, cells: count, alerts: count.optional() }),
    everything: z.object({ page: texts, earlier: z.string() }),
    results: z.string(),
    version1: z
      .object({ copied: texts, figures: z.string(), choices: z.string(), judgement: z.enum(['choice', 'value']) })
      .partial(),
  })
  .partial();

const expectedPage = z.object({ url: z.string(), shows: texts, hides: texts }).partial();
const effect = expectedPage
  .extend({
    changed: z.boolean(),
    submitted: z.boolean(),
    downloaded: z.boolean(),
    chosen: z.boolean(),
    statuses: z.array(z.int()),
    answered: z.boolean(),
    invalidField: z.string(),
    alerts: texts,
    sentences: texts,
    passing: texts,
    messageCount: count,
  })
  .partial();

const step = z.object({
  action: z.looseObject({ command: z.string() }),
  target: target.optional(),
  to: target.optional(),
  tab: count.optional(),
  batched: z.boolean().optional(),
  basis: basis.optional(),
  inputs: inputs.optional(),
  row: z
    .object({
      cells: texts,
      figuresFor: z.string().optional(),
      columns: z.object({ entries: texts, headings: texts.optional() }).optional(),
    })
    .optional(),
  effect: effect.optional(),
});

const recording = z.object({
  version: z.literal(2),
  name: z.string().min(1).optional(),
  goal: z.string().min(1),
  url: z.string().min(1),
  variant: z.int().min(2).optional(),
  instructions: z.string().optional(),
  variables: texts,
  fixed: values,
  recordedAt: moment,
  validUntil: moment.optional(),
  start: z.string(),
  startText: texts.optional(),
  steps: z.array(step).min(1),
  end: expectedPage,
  basis: basis.optional(),
  answer: z.object({ message: z.string(), inputs }).optional(),
  output: z.object({ from: z.literal('script'), field: z.string().optional() }).optional(),
});

const premise = z.object({ copied: texts, figures: z.string(), choices: z.string(), dialog: z.string() }).partial();
const version1 = recording.extend({
  version: z.literal(1),
  steps: z.array(step.extend({ premise: premise.optional() })).min(1),
});

export const recordingFormat: Format<Recording> = {
  name: 'recording',
  version: 2,
  // The schema migrates, so that a recording inside another record, such as a saved test, is migrated too.
  schema: z
    .discriminatedUnion('version', [version1, recording])
    .transform((stored) => (stored.version === 1 ? fromVersion1(stored) : stored))
    .pipe(recording),
};
