import { ActionSpace, compactPrompt, Inference } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { effectBetween, piecesOf } from '../../src/core/page-text.ts';
import { textOf } from '../../src/inference/messages.ts';
import { open } from '../support/browser.ts';

test('lines keep rows, cells and groups apart from text that only looks like them', async () => {
  const { perception } = await open(`<h2>Orders</h2><p>total:<p># 1 seller
    <table aria-label=Open><tr><td><a href="/1">Ash</a><td><td>12.00</table><div role=alert>Late</div>`);
  const page = await perception.observe();
  expect(page.lines).toEqual([
    { cells: [[{ level: 2, text: 'Orders' }]] },
    { cells: [['total:']] },
    { cells: [['# 1 seller']] },
    { cells: [], opens: { role: 'table', name: 'Open' } },
    { cells: [[{ id: 'e1', role: 'link', name: 'Ash', link: '/1' }], [], ['12.00']], depth: 1, row: true },
    { cells: [], opens: { role: 'alert' } },
    { cells: [['Late']], depth: 1 },
  ]);
  expect(piecesOf({ ...page, text: 'Some later wording' }).slice(-2)).toEqual([
    { text: '12.00', role: 'text', line: 4, cell: 2, row: 4, within: [{ role: 'table', name: 'Open' }] },
    { text: 'Late', role: 'text', line: 6, cell: 0, within: [{ role: 'alert' }] },
  ]);
});

test('an observer that gives only text, or edits it, is taken at its word', async () => {
  const { perception } = await open('<p>Call 555 0100<p><button>Buy</button>');
  const { lines: _, ...textOnly } = await perception.observe();
  const { appeared, vanished } = effectBetween(textOnly, { ...textOnly, text: textOnly.text.replace('Call', 'Ring') });
  expect([appeared, vanished]).toMatchObject([[{ text: 'Ring 555 0100' }], [{ text: 'Call 555 0100' }]]);

  const page = await perception.observe();
  const observation = { ...page, text: page.text.replace('555 0100', '(hidden)') };
  const { messages } = compactPrompt({ goal: 'Buy', observation, actions: new ActionSpace(), today: '' });
  expect(textOf(messages)).toContain('Call (hidden)\n[button "Buy" e1]');
});

test('the ids that find turns up may be aimed at', async () => {
  const { perform, perception } = await open(`${'<p>Some words to fill the page'.repeat(200)}<button>Far</button>`);
  const observation = await perception.observe({ maxTokens: 200 });
  const action = { command: 'find', text: 'Far' };
  const history = [{ observation, decision: { actions: [action] }, results: [await perform(action)] }];
  const model = scriptedModel([{ command: 'click', target: 'e1' }]);
  await new Inference(model, { idsOnly: true }).decide({ goal: 'Go far', observation, history });
  expect(observation.elements).toEqual([]);
  expect(JSON.stringify(model.requests[0]?.schema)).toContain('"enum":["e1"]');
});
