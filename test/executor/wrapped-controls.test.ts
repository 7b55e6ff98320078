import { describe, expect, it } from 'vitest';
import { open } from '../support/browser.ts';

describe('controls that need more than a click on their box', () => {
  it('clicks the link that a tab wraps, and not the padding around it', async () => {
    const { page, perform } = await open(
      '<div role="tab" style="padding:20px;width:max-content"><a href="#billing">Billing</a></div>',
    );
    await perform({ command: 'click', target: { name: 'Billing', role: 'tab' } });
    expect(page.url()).toContain('#billing');
  });

  it('drags past the middle of an item, which is when a list makes room', async () => {
    const { page, perform } = await open(`<p id="a">Ash</p><p id="b">Birch</p><script>
      onmouseup = (event) => {
        const { top, height } = b.getBoundingClientRect();
        if (event.clientY > top + height / 2) b.after(a);
      };</script>`);
    await perform({ command: 'drag', target: 'Ash', to: 'Birch' });
    expect(await page.locator('p').allTextContents()).toEqual(['Birch', 'Ash']);
  });

  it('tells a text area from a field of one line', async () => {
    const { see } = await open('<input aria-label="Title"><textarea aria-label="Body"></textarea>');
    expect(await see()).toMatch(/"Title"\].*"Body" multiline\]/s);
  });

  it('calls a code editor an editor, though its text is marked as presentation', async () => {
    const { see } = await open(`<div><div role="presentation" class="text-cursor" style="cursor:text">let a</div>
      <textarea style="width:1px;height:1px;padding:0;border:0"></textarea></div>`);
    expect(await see()).toContain('textbox "editor" = "let a"');
  });

  it('gives a code editor its lines as they are, though it indents what is typed', async () => {
    const { page, perform } = await open(`<div><div id="code" style="cursor:text;white-space:pre">old</div>
      <textarea id="keys" style="width:1px;height:1px;padding:0;border:0"></textarea></div><script>
      code.onclick = () => keys.focus();
      keys.oninput = () => { code.textContent = keys.value.replaceAll('\\n', '\\n  ') };
      keys.onpaste = ({ clipboardData }) => { code.textContent = clipboardData.getData('text/plain'); return false };
      </script>`);
    await perform({ command: 'type', target: 'editor', text: 'a:\n  b: 1\nc: 2' });
    expect(await page.textContent('#code')).toBe('a:\n  b: 1\nc: 2');
  });

  it('knows a captioned link by the card that holds it', async () => {
    const card = (name: string) => `<li><div>${name}</div><div>Subject: <a href="/${name}">Hello</a></div></li>`;
    const { perception } = await open(`<ul>${card('Ash')}${card('Birch')}</ul>`);
    const { elements } = await perception.observe();
    expect(elements.map(({ row }) => row)).toEqual(['Ash | Subject:', 'Birch | Subject:']);
  });
});

it('a huge file input is clicked where its box shows it', async () => {
  const { perform } =
    await open(`<div><div style="position:relative;overflow:hidden;width:90px;margin-left:240px">Select
    <input type=file aria-label=Files style="position:absolute;right:0;top:0;font-size:118px;opacity:0"></div>
    <p style="height:60px;margin-top:40px">At most 2 MB</p></div>`);
  expect((await perform({ command: 'click', target: { selector: 'input' } })).details).toMatchObject({
    fileChooser: true,
  });
});
