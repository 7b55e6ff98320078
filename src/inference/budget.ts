// Decides, before a call is made, whether the run's limits leave room for it and how long its reply may be.
import { TabwrightError } from '../core/errors.ts';
import type { ModelRequest } from '../core/model.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Meter } from '../core/usage.ts';
import { textOf } from './messages.ts';
import type { Tariff } from './prices.ts';

/** A screenshot is at most 1,024 pixels square, and the large providers count a token for 750 pixels or more. */
const IMAGE_TOKENS = 1_400;
const TOKENS_PER_MESSAGE = 8;
/** A reply that has to be shorter than this is not worth asking for. */
const FEWEST_OUTPUT_TOKENS = 64;
/** Reasoning comes back encrypted, in about this many characters for each of its tokens. */
const NATIVE_CHARACTERS_PER_TOKEN = 5;

export function estimateInput({ system, messages, schema, tools }: ModelRequest): number {
  const images = messages.flatMap(({ content }) => content).filter(({ type }) => type === 'image');
  const text = [system, textOf(messages), JSON.stringify(schema ?? tools) ?? ''].join('\n');
  const native = messages.flatMap(({ native }) => native?.parts ?? []).map((part) => JSON.stringify(part).length);
  const reasoning = Math.ceil(native.reduce((sum, length) => sum + length, 0) / NATIVE_CHARACTERS_PER_TOKEN);
  return estimateTokens(text) + reasoning + images.length * IMAGE_TOKENS + (messages.length + 1) * TOKENS_PER_MESSAGE;
}

/** A call that is about to be made. */
export interface PlannedCall {
  model: string;
  inputTokens: number;
  /** The shortest reply that is worth asking for. */
  fewestOutputTokens?: number;
  /** Of each model that may answer it. */
  tariffs: Tariff[];
}

/** The most tokens that the reply may have, if a limit bounds them. Throws an error of kind `limit` if there is no room. */
export function outputBudget(meter: Meter, call: PlannedCall): number | undefined {
  const { model, inputTokens, tariffs, fewestOutputTokens = FEWEST_OUTPUT_TOKENS } = call;
  const { left, limits } = meter;
  const byTokens = left.tokens - inputTokens;
  if (byTokens < fewestOutputTokens)
    throw stop(
      'maxTokens',
      `${limits.maxTokens} tokens: the next call needs about ${inputTokens + fewestOutputTokens}, and ${Math.max(0, left.tokens)} are left`,
    );
  const byCost = Math.min(...tariffs.map((tariff) => affordableOutput(tariff, inputTokens, left.usd)));
  if (byCost < fewestOutputTokens)
    throw stop(
      'maxCostUsd',
      `$${limits.maxCostUsd}: the next call could cost more than the $${Number(Math.max(0, left.usd).toPrecision(3))} that is left`,
    );
  if (left.ms < meter.quickestMs(model))
    throw stop(
      'timeoutMs',
      `time: ${Math.max(0, Math.round(left.ms))} ms are left, and no call to ${model} has been as quick`,
    );
  const most = Math.floor(Math.min(byTokens, byCost));
  return Number.isFinite(most) ? most : undefined;
}

/** The most that this much input can cost. Writing it to a cache can cost more than plain input. */
export function dearestInput(tariff: Tariff, inputTokens: number): number {
  return Math.max(
    ...[0, inputTokens].map((cacheWriteTokens) => tariff({ inputTokens, cacheWriteTokens, outputTokens: 0 })),
  );
}

function affordableOutput(tariff: Tariff, inputTokens: number, usd: number): number {
  const input = dearestInput(tariff, inputTokens);
  if (input > usd) return 0;
  const perToken = (tariff({ inputTokens, outputTokens: 1_000 }) - tariff({ inputTokens, outputTokens: 0 })) / 1_000;
  return perToken > 0 ? (usd - input) / perToken : Number.POSITIVE_INFINITY;
}

function stop(option: string, limit: string): TabwrightError {
  return new TabwrightError('limit', `Stopped at the limit of ${limit}. Raise limits.${option} to allow more.`);
}
