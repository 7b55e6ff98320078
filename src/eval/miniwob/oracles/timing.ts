// What counts is when a button is pressed.
import { clickButton } from '../../oracle-actions.ts';
import type { Oracle } from '../../task.ts';

export const timing: Record<string, Oracle> = {
  *'button-delay'(view) {
    const ms = Number(view.asked(/wait (\d+)/)[0]) * 1_000;
    yield [clickButton(view, 'ONE'), { command: 'wait', ms }, clickButton(view, 'TWO')];
  },
  *'stock-market'(view) {
    // The price moves ten times a second, so a script watches it. It first holds out for a margin, as a click takes time.
    const code = `const start = Date.now();
const limit = () => ${view.asked(/\$(\d+\.\d+)/)[0]} - Math.max(0, 2 - (Date.now() - start) / 3000);
while (Number(/\\$([\\d.]+)/.exec(await text())?.[1]) > limit());
await click({ target: '${view.get('button', 'Buy').id}' });`;
    yield { command: 'script', code };
  },
};
