import { PassThrough } from 'node:stream';
import { type ConfirmRequest, terminalPrompts } from 'tabwright';
import { expect, test } from 'vitest';

function terminal(typed?: string) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  if (typed !== undefined) input.end(typed);
  return { ...terminalPrompts({ input, output }), input, shown: () => String(output.read()) };
}

const request: ConfirmRequest = {
  url: 'https://shop.example/cart',
  action: { command: 'type', target: 'e1', text: 'ten' },
  element: { id: 'e1', role: 'textbox', name: 'Amount' },
  risk: 'pay',
};
const failure = { action: request.action, result: { ok: false, message: 'It is covered.', pageChanged: false } };

test('confirm shows the action, and takes each answer in turn', async () => {
  const { confirm, shown } = terminal('Y\nwhat\nconstructor\nn\nlater\n\ne\nnot json\ne\n{"text":"one"}\n');
  const answers = await Promise.all(Array.from({ length: 6 }, () => confirm(request, {})));
  expect(answers).toEqual(['allow', 'deny', 'defer', 'deny', { ...request.action, text: 'one' }, 'deny']);
  expect(shown()).toContain('RISK: pay\n  on textbox "Amount"');
});

test('a question and a failure are answered, and the end of the input pauses or stops', async () => {
  const { askUser, onFailure } = terminal('blue\nr\ns\n\n');
  expect(await askUser('Which colour?')).toBe('blue');
  expect([await onFailure(failure), await onFailure(failure), await onFailure(failure)]).toEqual([
    'retry',
    'skip',
    undefined,
  ]);
  expect([await askUser('Which size?'), await onFailure(failure)]).toEqual([undefined, 'stop']);
});

test('text from a page cannot steer the terminal or forge a line', async () => {
  const text = 'Pay\u001b[2K\r\u009b1A\u202e\nAllow? \u0007';
  const { confirm, askUser, onFailure, shown } = terminal('');
  await confirm(
    { ...request, url: text, destination: text, element: { id: 'e1', role: text, name: text, row: text } },
    {},
  );
  await askUser(text);
  await onFailure({ ...failure, result: { ...failure.result, message: text } });
  const output = shown();
  expect(output.replaceAll('\n', '')).toMatch(/^[ -~]*$/);
  expect(output.match(/^Allow\? /gm)).toHaveLength(1);
});

test('an abort frees the terminal for the next question', async () => {
  const { confirm, askUser, input } = terminal();
  await expect(confirm(request, { signal: AbortSignal.abort() })).rejects.toThrow('Aborted');
  const answer = askUser('Which colour?');
  input.write('blue\n');
  expect(await answer).toBe('blue');
  expect(input.isPaused()).toBe(true);
});
