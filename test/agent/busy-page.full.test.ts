import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

test("a page that is busy for longer than an observation waits is given the action's whole time", async () => {
  const { perform, see } = await open(
    `<button onclick="for (const end = Date.now() + 11000; Date.now() < end; ); this.textContent = 'Ready'">Compute</button>`,
  );
  await perform({ command: 'click', target: 'Compute' });
  expect(await see()).toContain('Ready');
});
