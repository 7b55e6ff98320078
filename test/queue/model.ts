import { scriptedModel } from '../../src/testing/index.ts';

/** It has no memory: it pays whenever it sees the form. `think` is awaited before each reply. */
export function buyer(think?: () => unknown) {
  return scriptedModel(async ({ text }) => {
    await think?.();
    if (!text.includes('"Pay"') || /Thank you|not done again/.test(text))
      return { command: 'finish', status: 'succeeded', message: 'Done.' };
    return [
      { command: 'type', target: 'Name', text: '{{name}}' },
      { command: 'type', target: 'PIN', text: '{{pin}}' },
      { command: 'click', target: 'Pay' },
    ];
  });
}
