// The file that an interrupted benchmark resumes from: a header line, then one line for each finished episode.
import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { Episode } from './episode.ts';
import { EVALUATION_VERSION } from './statistics.ts';
import { levelSchema } from './task.ts';

const headerSchema = z.object({ version: z.literal(EVALUATION_VERSION), journal: z.string() });

const usageSchema = z.looseObject({ inputTokens: z.number(), outputTokens: z.number(), calls: z.number() });
const wrongWrites = z.array(z.string()).optional();

export const episodeSchema = z.looseObject({
  task: z.string(),
  level: levelSchema,
  seed: z.number(),
  completed: z.boolean(),
  reward: z.number().optional(),
  wrongWrites,
  usage: usageSchema,
  secondRun: z
    .looseObject({
      completed: z.boolean(),
      wrongWrites,
      actions: z.number(),
      replayedActions: z.number(),
      usage: usageSchema,
    })
    .optional(),
});

/** The episodes that `file` already holds. It is made if it does not exist, and never overwritten. */
export function openJournal(file: string, name: string): Episode[] {
  try {
    const content = existsSync(file) ? readFileSync(file, 'utf8') : '';
    if (content) return recover(file, content, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, `${JSON.stringify({ version: EVALUATION_VERSION, journal: name })}\n`);
    return [];
  } catch (cause) {
    throw new ConfigError(`Cannot resume from ${file}: ${messageOf(cause)}. Name another file.`, { cause });
  }
}

export function addToJournal(file: string, episode: Episode): void {
  appendFileSync(file, `${JSON.stringify(episode)}\n`);
}

function recover(file: string, content: string, name: string): Episode[] {
  // A process that is killed while writing leaves half a line.
  const whole = content.slice(0, content.lastIndexOf('\n') + 1);
  const [first = '', ...rest] = whole.split('\n').slice(0, -1);
  const { journal } = parse(headerSchema, first, 'it is not a journal of this version');
  if (journal !== name) throw new Error(`it holds the results of "${journal}", not of "${name}"`);
  const episodes = rest.map((line, index) => parse(episodeSchema, line, `line ${index + 2} is not an episode`));
  if (whole !== content) truncateSync(file, Buffer.byteLength(whole));
  return episodes as unknown as Episode[];
}

function parse<T>(schema: z.ZodType<T>, line: string, problem: string): T {
  try {
    return schema.parse(JSON.parse(line));
  } catch (cause) {
    throw new Error(problem, { cause });
  }
}
