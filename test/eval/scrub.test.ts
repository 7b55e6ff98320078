import { createAgent } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { passwordsIn } from '../../src/eval/dataset/scrub.ts';
import { open } from '../support/browser.ts';

test('a credential is known by its markup in any language, also when a script types it', async () => {
  const { page } =
    await open(`<meta charset=utf-8><input aria-label=Name><input aria-label=Einmalcode autocomplete=one-time-code>
    <input aria-label=Geheimzahl name=user_pin><input aria-label=Prüfziffer autocomplete=cc-csc>`);
  const type = (target: string, text: string) => ({ command: 'type', target, text });
  const model = scriptedModel([
    [type('Name', 'Ann'), type('Einmalcode', '550211'), type('Geheimzahl', '9044')],
    { command: 'script', code: `await type({ target: 'Prüfziffer', text: '737' })` },
    { command: 'finish', status: 'succeeded', message: 'Done.' },
  ]);
  await using agent = createAgent({ page, model });
  const run = await agent.run('Fill it in', { strategy: 'script' });
  expect(passwordsIn(run).map(([, value]) => value)).toEqual(['550211', '9044', '737']);
});
