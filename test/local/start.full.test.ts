// The demonstration's own logic, with a scripted server in place of a model. It runs the built package.
import { execFile } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { installed } from '../../examples/start/install.ts';
import { finish } from '../inference/fixtures.ts';
import { serve } from '../support/server.ts';

beforeAll(() => void installed('app'), 300_000);

function start(environment: Record<string, string>) {
  const options = { env: { ...process.env, ...environment } };
  return new Promise<{ code: unknown; output: string }>((resolve) =>
    execFile(process.execPath, ['--import', 'tsx', 'examples/start/start.ts'], options, (error, out, errors) =>
      resolve({ code: error?.code ?? 0, output: out + errors }),
    ),
  );
}

async function startWith(...steps: object[][]) {
  const { url } = await serve({
    '*': () => JSON.stringify({ choices: [{ message: { content: JSON.stringify({ actions: steps.shift() }) } }] }),
  });
  return start({ TABWRIGHT_MODEL: 'openai-compatible/scripted', OPENAI_COMPATIBLE_BASE_URL: url });
}

const add = (text: string) => ({ command: 'type', target: 'What needs to be done?', text, submit: true });

test('uses the model that the environment names, and shows the list that results', async () => {
  const tick = { command: 'check', target: { role: 'checkbox', name: 'walk the dog' } };
  const { code, output } = await startWith(['buy milk', 'walk the dog', 'water the plants'].map(add), [tick], [finish]);
  expect(output).toContain('[ ] "buy milk"\n  [x] "walk the dog"\n  [ ] "water the plants"\nThat is what');
  expect(code).toBe(0);
});

test('goes by the page, not by what the model claims', async () => {
  expect(await startWith([add('buy milk'), finish])).toEqual({
    code: 1,
    output: expect.stringContaining('is NOT what'),
  });
});

test('says what is wrong with a model that is misnamed', async () => {
  const { code, output } = await start({ TABWRIGHT_MODEL: 'antropic/claude' });
  expect(output).toMatch(/^There is no provider "antropic"\. Did you mean "anthropic"\?.*\n$/);
  expect(code).toBe(1);
});
