import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-list.ts';
import { FLAG_GROUPS, flagOf } from '../../src/cli/flags.ts';
import { settingsSchema } from '../../src/cli/settings-schema.ts';
import { printable } from '../../src/cli/terminal.ts';
import { workplace } from './support.ts';

const flags = new Set(
  [...Object.values(FLAG_GROUPS), ...Object.values(COMMANDS).map((command) => command.flags ?? {})]
    .flatMap(Object.keys)
    .map((flag) => /--[\w-]+/.exec(flag)?.[0]),
);

test('each flag has its place in the schema, and in the manual', () => {
  expect([...flags].sort()).toEqual(Object.keys(settingsSchema.shape).map(flagOf).sort());
  const manual = readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8');
  expect([...flags].filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(manual))).toEqual([]);
});

test('a flag comes before the environment, and that before .env', async () => {
  const { tabwright, write } = workplace();
  write('.env', 'TABWRIGHT_STORE=from-file\nTABWRIGHT_ALLOWED_ORIGIN=example.test');
  const env = { TABWRIGHT_STORE: 'from-environment' };
  const { stderr } = await tabwright(['report']);
  expect(stderr).toContain('no runs in from-file');
  expect(stderr).toContain('TABWRIGHT_ALLOWED_ORIGIN is not a setting. Did you mean TABWRIGHT_ALLOWED_ORIGINS?');
  expect((await tabwright(['report'], { env })).stderr).toContain('no runs in from-environment');
  expect((await tabwright(['report', '--store', 'from-flag'], { env })).stderr).toContain('no runs in from-flag');
});

test('every wrong value is named at once, with where it came from', async () => {
  const { tabwright, write } = workplace({ TABWRIGHT_HEADED: 'maybe' });
  write('.env', 'TABWRIGHT_MAX_COST_USD=$5');
  const { code, stderr } = await tabwright([
    'run',
    'Go',
    '--max-steps',
    '0',
    '--allowed-origins',
    '',
    '--secret',
    'pin=4711',
  ]);
  expect(code).toBe(2);
  for (const part of [
    '--max-steps: expected a whole number above 0',
    'TABWRIGHT_MAX_COST_USD in .env: expected a number',
    'TABWRIGHT_HEADED: expected true or false',
    '--allowed-origins: it is empty',
    '--secret: expected name=VARIABLE@origin',
  ])
    expect(stderr).toContain(part);
  expect(stderr).not.toContain('4711');
});

test.each([
  [['rnu'], 'Did you mean run?'],
  [['run', 'Find', 'the', 'price'], 'in quotes'],
  [['run', 'Go'], 'Name a model with --model'],
  [['run', 'Greet {{who}}', '-m', 'ollama/any'], 'Pass it as --var who=…'],
  [['mcp', '--secret', 'pin=NOT_SET@example.test'], 'NOT_SET, the variable for the secret {{pin}} is not set'],
  [['export', 'gone.json'], 'Cannot read gone.json: there is no such file'],
])('tabwright %j is wrong usage', async (args, message) => {
  expect(await workplace().tabwright(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('what is printed keeps its lines, and JSON keeps its meaning', () => {
  const text = 'one\n\ttwo\r\x1b]0;title\x07\u009b\u202e';
  expect(printable(text)).toBe('one\n\ttwo\\u000d\\u001b]0;title\\u0007\\u009b\\u202e');
  expect(JSON.parse(printable(JSON.stringify(text)))).toBe(text);
});
