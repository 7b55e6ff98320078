import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { type Action, type ActionResult, type Run, toPlaywrightTest } from 'tabwright';
import { expect, test } from 'vitest';

const URL = 'http://127.0.0.1/';
const PAGE = { url: URL, title: '', text: '', elements: [] };

function runOf(attempts: Array<[Action, Partial<ActionResult>?]>, more: Partial<Run> = {}) {
  const steps = attempts.map(([action, result]) => ({
    observation: PAGE,
    decision: { actions: [action] },
    results: [{ ok: true, message: 'Done.', pageChanged: false, ...result }],
  }));
  const usage = { inputTokens: 0, outputTokens: 0, calls: 0 };
  const record = { version: 1, id: 'a', goal: 'Do it', url: URL, status: 'succeeded', message: '', submitted: 'no' };
  return { ...record, steps, usage, downloads: [], startedAt: '', durationMs: 0, ...more } as Run;
}

/** Runs an exported test against stand-ins that only note their arguments. */
async function callsOf(source: string, env: Record<string, string> = {}) {
  const calls: unknown[][] = [];
  const noting = (name: string) =>
    new Proxy(() => {}, {
      get: (_, key) => (key === 'then' ? undefined : noting(String(key))),
      apply: (_, __, args) => calls.push([name, ...args]) && noting(name),
    });
  let running: Promise<void> | undefined;
  const test = (title: string, body) => {
    calls.push(['test', title]);
    running = body({ page: noting('page') });
  };
  const { code } = transformSync(source, { loader: 'ts', format: 'cjs' });
  new Function('require', 'process', code)(() => ({ test, expect: noting('expect') }), { env });
  await running;
  return calls;
}

test('any text, from a page or a user, reaches Playwright as that text and does nothing else', async () => {
  const marks = ["'", '"', '`', '\\', '${', '}', '\n', '\r', '\u2028', '\u202e', '\ud800', '*/', '//', "');x('", '$&'];
  const unit = fc.oneof(fc.constantFrom(...marks), fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }));
  const text = fc.string({ unit, minLength: 1 });
  await fc.assert(
    fc.asyncProperty(text, text, text, text, async (title, name, typed, value) => {
      const element = { id: 'e1', role: 'textbox', name, states: ['password'] };
      const run = runOf(
        [
          [{ command: 'click', target: name }, { ok: false }],
          [{ command: 'type', target: 'e1', text: typed }, { element }],
          [{ command: 'type', target: 'e1', text: '{{value}}' }, { element }],
        ],
        { variables: { value } },
      );
      const field = [
        'getByRole',
        'textbox',
        { name: expect.toSatisfy((pattern) => pattern.test(name) && !pattern.test(`${name}x`)) },
      ];
      expect(await callsOf(toPlaywrightTest(run, { title }))).toEqual([
        ['test', title],
        ['goto', URL],
        field,
        ['fill', typed],
        field,
        ['fill', value],
      ]);
    }),
    { seed: 6, numRuns: 300 },
  );
});

test('a secret comes from the environment, and a variable that names one stays text', async () => {
  const element = { id: 'e1', role: 'textbox', name: 'Key' };
  const typing = { command: 'type', target: 'e1', text: '{{apiKey}}/{{user}}/{{note}}' };
  const source = toPlaywrightTest(runOf([[typing, { element }]], { variables: { note: '{{apiKey}}' } }));
  expect((await callsOf(source, { API_KEY: 'k', SECRET_USER: 'u' })).at(-1)).toEqual(['fill', 'k/u/{{apiKey}}']);
  await expect(callsOf(source)).rejects.toThrow('Set the environment variable API_KEY');
});

test.each<[string, Run, string]>([
  ["a caller's own action", runOf([[{ command: 'notify', text: 'Hello' }]]), 'step 1, {"command":"notify"'],
  ['a question', runOf([[{ command: 'ask_user', question: 'Who?' }]]), 'it asked a person'],
  [
    'a failure that sent something',
    runOf([[{ command: 'click' }, { ok: false, submitted: 'unknown' }]]),
    'may have sent',
  ],
  ['a claim', runOf([], { claim: 'It is blue' }), 'It is blue'],
  ['an unfinished run', runOf([], { status: 'stopped', message: 'Out of steps' }), 'Out of steps'],
])('%s is reported, and fails the test', async (_, run, words) => {
  const problems: string[] = [];
  const source = toPlaywrightTest(run, { onProblem: (problem) => problems.push(problem) });
  expect(problems).toEqual([expect.stringContaining(words)]);
  await expect(callsOf(source)).rejects.toThrow(words);
});

test('what is not a run is refused', () => {
  expect(() => toPlaywrightTest({ steps: [] } as never)).toThrow('toPlaywrightTest takes a run');
});

test('a row that was redrawn during the run is found by its text, never by a guessed position', () => {
  const button = (id: string, row: string) => ({ id, role: 'button', name: 'Remove', row });
  const run = runOf([[{ command: 'click', target: 'Remove' }, { element: button('e9', 'Birch') }]]);
  run.steps[0].observation = { ...PAGE, elements: [button('e1', 'Ash'), button('e2', 'Birch')] };
  expect(toPlaywrightTest(run)).toContain("{ name: named('Remove') }), ['Birch']).click()");
});

test('a Locator is exported by what it found, not by the mark that stood for it', () => {
  const element = { id: '', role: 'text', name: 'Birch' };
  const run = runOf([[{ command: 'click', target: { selector: '[data-locator-1a2b3c4d]' } }, { element }]]);
  expect(toPlaywrightTest(run)).toContain("page.getByText('Birch')");
});
