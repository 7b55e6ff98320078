import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

test('elements keep their ids, and each observation says what changed', async () => {
  const { page, perception, perform, site } = await open(
    '<ul id="list"><li>Ash <button>Edit</button><li>Birch <button>Edit</button></ul>',
  );
  const idsByRow = ({ elements }) => Object.fromEntries(elements.map(({ row, id }) => [row, id]));
  const first = await perception.observe();
  expect(first.change).toBeUndefined();
  expect((await perception.observe()).text).toContain('Changed: nothing');

  await page.evaluate(`list.innerHTML = '<li>Cedar <button>Edit</button><li>Birch <button>Edit</button>'`);
  const redrawn = await perception.observe();
  expect(idsByRow(redrawn)).toEqual({ Cedar: 'e3', Birch: idsByRow(first).Birch });
  expect(redrawn.change).toEqual({ kind: 'content', added: ['e3'], gone: ['e1'] });
  expect(redrawn.text).toContain('Changed: 1 new, 1 gone');
  expect(redrawn.text).toContain('[e3 new button "Edit"]');

  await perform({ command: 'navigate', url: `${site.url}/` });
  const reloaded = await perception.observe();
  expect(reloaded.change.kind).toBe('navigated');
  expect(reloaded.elements.map(({ id }) => id)).toEqual(['e4', 'e5']);
});

test('a screenshot is scaled down and marked, and leaves the page as it was', async () => {
  const { page, perception } =
    await open(`<button style="margin:100px;width:200px;height:100px;background:#fff;border:0">Go</button>
    <script>let changes = 0; new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true })</script>`);
  const before = await page.evaluate('changes');
  const { screenshot } = await perception.observe({ screenshot: true });
  expect(screenshot).toMatchObject({ mediaType: 'image/jpeg', width: 1024, height: 576, scale: 0.8 });
  expect(await page.evaluate('changes')).toBe(before);

  // The label sits on the button's top left corner, where the page itself is white.
  const [red, green] = await page.evaluate(async (data) => {
    const pen = new OffscreenCanvas(1024, 576).getContext('2d');
    pen.drawImage(await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${data}`)).blob()), 0, 0);
    return [...pen.getImageData(87, 76, 1, 1).data];
  }, screenshot.data);
  expect(red - green).toBeGreaterThan(60);
});

test('a change in pixels alone counts, and a point on a canvas can be clicked', async () => {
  const { page, perception, perform } = await open(`<body style="margin:0"><canvas id="c"></canvas>
    <script>let at; c.onclick = (event) => { at = [event.offsetX, event.offsetY]; c.getContext('2d').fillRect(...at, 30, 30) }</script>`);
  await perception.observe({ screenshot: true });
  expect((await perform({ command: 'click', target: { x: 40, y: 50 } })).pageChanged).toBe(true);
  expect(await page.evaluate('at')).toEqual([40, 50]);
  expect((await perception.observe({ screenshot: true })).change.kind).toBe('pixels');
  expect((await perform({ command: 'click', target: { x: 40, y: 50 } })).pageChanged).toBe(false);
});
