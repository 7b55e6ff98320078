import { Executor, type ExecutorOptions } from 'tabwright';
import { describe, expect, it } from 'vitest';
import { newPage, open } from '../support/browser.ts';

const RECORDER = `<script>
  const log = { moves: [], keys: [], down: 0, clicks: [] };
  onmousemove = ({ clientX, clientY }) => log.moves.push([clientX, clientY]);
  onclick = ({ target }) => log.clicks.push(target.id);
  addEventListener('keydown', ({ key }) => { log.keys.push(key); log.down++; });
  addEventListener('keyup', () => log.down--);
</script>`;
const at = (x: number, y: number) => `style="position: absolute; left: ${x}px; top: ${y}px"`;
const BUTTONS = `<button id=a ${at(50, 300)}>Near</button><button id=b ${at(900, 300)}>Far</button>`;
const FAST = { speed: 'fast', seed: 1 } as const;

async function recording(html: string, input: ExecutorOptions['input'], options?: ExecutorOptions) {
  const opened = await open(RECORDER + html, { input, ...options });
  const log = () => opened.page.evaluate<{ moves: number[][]; keys: string[]; down: number; clicks: string[] }>('log');
  return { ...opened, log };
}

describe('the mouse', () => {
  async function movesWith(input: ExecutorOptions['input']) {
    const { perform, log } = await recording(BUTTONS, input);
    await perform({ command: 'click', target: 'Near' });
    const { length } = (await log()).moves;
    await perform({ command: 'click', target: 'Far' });
    const { moves, clicks } = await log();
    expect(clicks).toEqual(['a', 'b']);
    return moves.slice(length);
  }

  it('jumps by default', async () => {
    expect(await movesWith(undefined)).toHaveLength(1);
  });

  it('follows a curve from where it was, the same one for the same seed', async () => {
    const moves = await movesWith(FAST);
    expect(moves.length).toBeGreaterThan(8);
    expect(moves[0][0]).toBeLessThan(150);
    expect(Math.max(...moves.map(([, y]) => Math.abs(y - 310)))).toBeGreaterThan(25);
    expect(await movesWith(FAST)).toEqual(moves);
    expect(await movesWith({ ...FAST, seed: 2 })).not.toEqual(moves);
  });

  it('follows a target that moves while it is on its way', async () => {
    const shift = `<script>addEventListener('mousemove', () => { b.style.top = '500px'; a.style.left = '900px' })</script>`;
    const { perform, log } = await recording(BUTTONS + shift, FAST);
    await perform({ command: 'click', target: 'Far' });
    expect((await log()).clicks).toEqual(['b']);
  });

  it('presses nothing that comes to cover the target', async () => {
    const cover = `<div id=c hidden style="position: fixed; inset: 0; background: white">Offer</div>
      <script>addEventListener('mousemove', () => { c.hidden = false })</script>`;
    const { executor, log } = await recording(BUTTONS + cover, FAST);
    expect((await executor.execute({ command: 'click', target: 'Far' })).error?.kind).toBe('covered');
    expect((await log()).clicks).toEqual([]);
  });

  it('reaches an item of a hover menu that its path would close', async () => {
    const menu = `<style>#m:not(:hover) #b { display: none }</style>
      <div id=m ${at(50, 50)}><button>Menu</button><button id=b ${at(600, 300)}>Item</button></div>`;
    const { perform, log } = await recording(menu, FAST);
    await perform({ command: 'hover', target: 'Menu' });
    await perform({ command: 'click', target: 'Item' });
    expect((await log()).clicks).toEqual(['b']);
  });

  it('drags, and clicks in a frame from another site', async () => {
    const { perform, page } = await open(
      {
        '/': ({ socket }) => `<p draggable=true>Card</p><iframe src="http://localhost:${socket.localPort}/in"></iframe>
          <p id=to ${at(700, 400)} ondragover="return false" ondrop="this.append('!')">Done</p>`,
        '/in': '<label><input type=checkbox> Agree</label>',
      },
      { input: FAST },
    );
    await perform({ command: 'drag', target: 'Card', to: 'Done' });
    await perform({ command: 'check', target: 'Agree' });
    expect(await page.innerText('#to')).toBe('Done!');
    expect(await page.frameLocator('iframe').locator('input').isChecked()).toBe(true);
  });
});

describe('the keyboard', () => {
  const SLOPPY = { ...FAST, typos: 1 };
  async function typed(field: string, text: string, input: ExecutorOptions['input'], options?: ExecutorOptions) {
    const { perform, page, log } = await recording(field, input, options);
    await perform({ command: 'type', target: 'Field', text });
    expect(await page.inputValue('[aria-label]')).toBe(text);
    return (await log()).keys;
  }

  it('types key by key, with no typos unless asked', async () => {
    expect(await typed('<input aria-label=Field value=old>', 'Hi there', 'human')).toEqual([...'Hi there']);
  });

  it('corrects its typos, and makes none in the last letter', async () => {
    const keys = await typed('<textarea aria-label=Field>old</textarea>', 'aP 1\né😀z', SLOPPY);
    expect(keys).toEqual(['s', 'Backspace', 'a', 'O', 'Backspace', ...'P 1éz']);
  });

  it('starts again when a field that refuses a typo loses a letter to the correction', async () => {
    const field = `<input aria-label=Field oninput="this.value = this.value.replace(/[^a-f]/g, '')">`;
    expect(await typed(field, 'face', SLOPPY)).toContain('Backspace');
  });

  it('makes no typo in a password', async () => {
    expect(await typed('<input aria-label=Field type=password>', 'sesame', SLOPPY)).toEqual([...'sesame']);
  });

  it('hurries a long text, so that it is whole within the action timeout', async () => {
    const text = 'All work and no play. '.repeat(200);
    await typed(
      '<textarea aria-label=Field></textarea>',
      text,
      { speed: 'slow', typos: true },
      { actionTimeoutMs: 10_000 },
    );
  });

  it('stops on an abort, with no key left down', async () => {
    const { executor, page, log } = await recording('<input aria-label=Field>', { speed: 'slow' });
    const controller = new AbortController();
    await page.exposeFunction('abort', () => controller.abort());
    await page.evaluate(`addEventListener('keydown', () => abort())`);
    const text = 'a sentence that takes a good while to type';
    const result = await executor.execute({ command: 'type', target: 'Field', text }, { signal: controller.signal });
    expect(result.error?.kind).toBe('aborted');
    await expect.poll(async () => (await log()).down).toBe(0);
    const { keys } = await log();
    // A whole further action gives any keys that were still to come their chance.
    await executor.execute({ command: 'hover', target: { x: 900, y: 500 } });
    expect((await log()).keys).toEqual(keys);
    expect(keys.length).toBeLessThan(text.length);
  });
});

it.each([
  ['humane', 'input: expected "direct", "human" or { speed, typos, seed }'],
  [{ sped: 'fast' }, 'did you mean "speed"?'],
  [{ typos: 5 }, 'a share from 0 to 1'],
])('explains the wrong option %j', async (input, message) => {
  const page = await newPage();
  expect(() => new Executor(page, { input: input as never })).toThrow(message);
});
