// With RECORD=1, a scripted model makes the example's recordings anew.
import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../package/consumer.ts';
import { freePort } from '../support/port.ts';
import { serve } from '../support/server.ts';
import { anthropicRoute, doing, finish, wantsScript } from './model.ts';
import { copyProject, failuresIn } from './project.ts';

const EXAMPLE = path.join(ROOT, 'examples/playwright');
const RECORDINGS = 'tests/basket.spec.ts-recordings';
const READ_TREES = 'return page.tables[0].rows.map((row) => ({ name: row.Tree, price: Number(row.Price.slice(1)) }));';

function replyTo(asked: string, system: string): object {
  if (wantsScript(system))
    return asked.includes('The claim')
      ? { code: 'return /^Total: €18$/m.test(page.text);', from: 'Total: €18', to: 'Total: €180' }
      : { code: READ_TREES, from: '€25', to: '€26' };
  if (asked.includes('the trees'))
    return {
      data: Object.entries({ Ash: 12, Birch: 18, Rowan: 25 }).map(([name, price]) => ({ name, price })),
      _next: null,
    };
  return /Check this claim|Clicked/.test(asked)
    ? finish()
    : doing({ command: 'click', target: { name: 'Add', near: 'Birch' } });
}

test('the example project passes in CI from its committed recordings, with no key', async () => {
  const project = copyProject(EXAMPLE);
  onTestFinished(project.remove);
  if (process.env.RECORD) {
    const api = await serve({ '/v1/messages': anthropicRoute(replyTo) });
    const env = { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: 'test', PORT: String(await freePort()) };
    expect(failuresIn(await project.run(env, '--update-snapshots'))).toEqual({});
    cpSync(path.join(project.folder, RECORDINGS), path.join(EXAMPLE, RECORDINGS), { recursive: true });
  }
  const outcomes = await project.run({ CI: 'true', PORT: String(await freePort()) });
  expect(failuresIn(outcomes)).toEqual({});
  expect(Object.keys(outcomes)).toHaveLength(2);
}, 180_000);
