// Every setting of every command. A value arrives as the list of texts that were given for it, or as a switch.
import { z } from 'zod';
import { isPlaceholderName } from '../core/placeholders.ts';
import { originList } from '../safety/origins.ts';

const given = z.array(z.string());
const last = given.transform((values) => values.at(-1) ?? '');
const text = last.pipe(z.string().min(1, 'it is empty'));
const onOff = z.union([z.boolean(), last.pipe(z.stringbool())], 'expected true or false');
const list = given
  .transform((values) => values.flatMap((value) => value.split(',').map((item) => item.trim())).filter(Boolean))
  .pipe(z.array(z.string()).min(1, 'it is empty'));
const origins = list.pipe(originList);

function oneOf<const Word extends string>(...words: Word[]): z.ZodType<Word> {
  return last.pipe(z.enum(words, `expected ${words.slice(0, -1).join(', ')} or ${words.at(-1)}`));
}

function number(expected: string, holds: (value: number) => boolean): z.ZodType<number> {
  return last.transform((value) => (value.trim() ? Number(value) : Number.NaN)).refine(holds, `expected ${expected}`);
}

/** Two numbers with a separator between them. */
function pair(pattern: RegExp, example: string): z.ZodType<[number, number]> {
  return last
    .pipe(z.string().regex(pattern, `expected something like ${example}`))
    .transform((value) => pattern.exec(value)?.slice(1, 3).map(Number) as [number, number]);
}

const count = number('a whole number above 0', (value) => Number.isInteger(value) && value > 0);
const amount = number('a number above 0', (value) => value > 0);
const share = number('a share from 0 to 1', (value) => value >= 0 && value <= 1);
const port = number('a port from 0 to 65535', (value) => Number.isInteger(value) && value >= 0 && value < 65_536);

const variables = given
  .refine((pairs) => pairs.every((each) => isPlaceholderName(/^(.*?)=/.exec(each)?.[1] ?? '.')), 'expected name=value')
  .transform((pairs): Record<string, string> => Object.fromEntries(pairs.map((each) => each.split(/=(.*)/s, 2))));

const SECRET = /^([A-Za-z_][\w-]*)=([A-Za-z_]\w*)@(\S+)$/;
const secrets = given
  .transform((values) => values.flatMap((value) => value.trim().split(/\s+/)).map((each) => SECRET.exec(each) ?? []))
  .refine(
    (matches) => matches.every((match) => match.length),
    'expected name=VARIABLE@origin, as in password=SHOP_PASSWORD@https://shop.example; the value itself goes in that environment variable',
  )
  .transform((matches) =>
    matches.map(([, name = '', variable = '', places = '']) => ({ name, variable, origins: places.split(',') })),
  );

const headers = given
  .transform((values) => values.flatMap((value) => value.trim().split(/\r?\n/)).map((each) => each.split(/: *(.*)/, 2)))
  .refine((pairs) => pairs.every((each) => each.length === 2), 'expected "Name: value"')
  .transform((pairs): Record<string, string> => Object.fromEntries(pairs));

export const settingsSchema = z
  .object({
    model: text,
    fastModel: text,
    visionModel: text,
    codeModel: text,
    price: pair(/^(\d*\.?\d+),\s*(\d*\.?\d+)$/, '3,15'),
    instructions: text,
    prompt: oneOf('default', 'compact'),
    vision: oneOf('auto', 'always', 'never'),

    maxSteps: count,
    maxTokens: count,
    maxCostUsd: amount,
    timeoutMs: amount,
    actionTimeoutMs: amount,
    pageTokens: count,

    allowedOrigins: origins,
    blockedOrigins: origins,
    assetOrigins: origins,
    uploadDirs: list,
    downloadDir: text,
    dryRun: onOff,
    evaluate: onOff,
    secret: secrets,
    confirm: onOff,
    confirmWhen: oneOf('always', 'batch', 'risky'),

    headed: onOff,
    browser: text,
    connect: text,
    connectHeader: headers,
    storageState: text,
    userDataDir: text,
    proxy: list,
    viewport: pair(/^([1-9]\d*)x([1-9]\d*)$/, '1280x720'),
    browserArg: given,
    profile: onOff,
    input: oneOf('direct', 'human'),

    store: text,
    replay: oneOf('off', 'read', 'read-write'),
    screenshots: onOff,

    session: last.pipe(z.string().regex(/^\w[\w.-]{0,31}$/, 'expected up to 32 letters, digits, ".", "_" and "-"')),
    idleMinutes: number('a number above 0, up to 10080', (value) => value > 0 && value <= 10_080),

    http: onOff,
    host: text,
    port,
    allowedHosts: list,
    corsOrigins: list,
    maxRuns: count,
    maxBodyBytes: count,
    maxMemoryMb: amount,
    redis: text,
    queue: text,
    concurrency: count,
    datasetDir: text,
    logLevel: oneOf('debug', 'info', 'warn', 'error'),
    metricsPort: port,
    metricsHost: text,

    url: text,
    var: variables,
    schema: text,
    strategy: oneOf('step', 'script', 'script-only'),
    verify: text.transform((claim) => claim === 'true' || claim),
    id: text,
    each: text,
    encoding: text,
    sheet: text,
    allowEmpty: onOff,
    out: text,
    report: text,
    junit: text,
    json: onOff,
    quiet: onOff,
    name: text,
    title: text,
    full: onOff,
    screenshot: text,
    days: amount,
    olderThanDays: number('a number of days', (value) => Number.isFinite(value) && value >= 0),
    paused: onOff,
    forget: onOff,
    ask: onOff,

    planner: oneOf('oracle', 'random', 'idle'),
    secondRun: oneOf('off', 'same', 'changed'),
    suite: list,
    tasks: list,
    levels: list.pipe(z.array(z.enum(['1', '2', '3', '4'], 'expected levels from 1 to 4').transform(Number))),
    seeds: count,
    firstSeed: number('a whole number', (value) => Number.isInteger(value) && value >= 0),
    parallel: count,
    miniwobDir: text,
    resume: text,
    compare: given,
    list: onOff,
    holdOut: list,
    mistakes: share,
    validation: share,
    shard: pair(/^(\d+)\/(\d+)$/, '0/4'),
    fromRuns: onOff,
    merge: list,
  })
  .partial();

export type Settings = z.output<typeof settingsSchema>;
