import { Perception } from 'tabwright';
import { describe, expect, test } from 'vitest';
import { open } from '../support/browser.ts';

async function elementsOf(html: string) {
  const { perception } = await open(html);
  return (await perception.observe()).elements;
}

describe('names', () => {
  test('follow the accessible name, then what a person would read', async () => {
    const elements = await elementsOf(`
      <style>.fa-trash, .bi-gear { display: inline-block; width: 16px; height: 16px } .close::after { content: 'Dismiss' }</style>
      <span id="a">Billing</span> <span id="b">address</span><input aria-labelledby="a b">
      <p><button aria-label="Close panel">×</button>
      <p><label for="c">City</label><input id="c" placeholder="e.g. Leeds">
      <p><input placeholder="Search orders">
      <p><input title="Discount code">
      <p>Shoe size: <input>
      <p><input type="checkbox"> Gift wrap
      <p><button><i class="fa fa-trash"></i></button> <a href="/s"><i class="bi bi-gear"></i></a>
      <p><button class="close"></button> <a href="/"><img alt="Home" width="20" height="20"></a>`);
    expect(elements.map(({ name }) => name)).toEqual([
      'Billing address',
      'Close panel',
      'City',
      'Search orders',
      'Discount code',
      'Shoe size',
      'Gift wrap',
      'trash',
      'gear',
      'Dismiss',
      'Home',
    ]);
  });

  test('carry the row and the group that tell equal controls apart', async () => {
    const elements = await elementsOf(`
      <h2>Cards</h2>
      <div class="card"><b>Ash</b><div><button>Edit</button></div></div>
      <div class="card"><b>Birch</b><div><button>Edit</button></div></div>
      <fieldset><legend>Shipping</legend><input aria-label="Street"></fieldset>`);
    expect(elements).toMatchObject([
      { name: 'Edit', row: 'Ash', group: 'Cards' },
      { name: 'Edit', row: 'Birch', group: 'Cards' },
      { name: 'Street', group: 'Shipping' },
    ]);
  });
});

test('values, states, options, destinations and structure are written out', async () => {
  const { see } = await open(`<title>Order</title><h1>Order</h1>
    <label>Email <input type="email" value="ann" required></label>
    <p><label>Code <input aria-invalid="true" aria-describedby="why"></label> <span id="why">Too short</span>
    <p><label>Size <select><option>S<option selected>M</select></label>
    <p><label><input type="checkbox" checked disabled> Terms</label>
    <details><summary>More</summary>Folded away</details>
    <p>See <a href="/help/returns?lang=en#top">returns</a>, or <a href="https://other.example/a">this</a>.
    <table><tr><th>Item<th>Qty<tr><td>Lamp<td>2</table>`);
  const text = await see();
  expect(text).toMatch(/\[e1 textbox "Email" = "ann" required invalid: "Please include an '@'/);
  expect(text).toContain('[e2 textbox "Code" invalid: "Too short"]');
  expect(text).toContain('[e3 combobox "Size" = "M" options: S | M]');
  expect(text).toContain('[e4 checkbox "Terms" checked disabled]');
  expect(text).toContain('[e5 button "More" collapsed]');
  expect(text).toContain('See [e6 link "returns" /help/returns?lang=en], or [e7 link "this" other.example/a].');
  expect(text).toContain('table:\n  - Item | Qty\n  - Lamp | 2');
  expect(text).not.toContain('Folded away');
});

describe('only what is drawn', () => {
  const HIDDEN = {
    'the colour of its background': '<div style="background:#fff"><span style="color:#fff">hush</span></div>',
    'a clip': '<p style="position:absolute;clip:rect(0 0 0 0)">hush</p>',
    'a text indent': '<p style="text-indent:-9999px;overflow:hidden">hush</p>',
    'a zero scale': '<p style="transform:scale(0)">hush</p>',
    'an inline offset': '<p>seen <span style="position:relative;left:-9999px">hush</span></p>',
    'a carousel': '<div style="width:200px;overflow:hidden"><p style="margin-left:400px;width:100px">hush</p></div>',
    'a closed drawer': '<div style="position:fixed;top:0;left:100%;width:200px">hush</div>',
    'skipped content': '<div style="content-visibility:hidden"><p>hush</p></div>',
    'a filter': '<p style="filter:opacity(0)">hush</p>',
    'a transparent span in a button': '<button>Go <span style="opacity:0">hush</span></button>',
    'a transparent span in a label': '<label>Name <span style="color:transparent">hush</span><input></label>',
    'a hidden frame': '<iframe style="visibility:hidden" srcdoc="hush"></iframe>',
  };

  test.each(Object.entries(HIDDEN))('text hidden by %s is left out', async (_, html) => {
    const { see, perform } = await open(`<p>Welcome</p>${html}`);
    expect(await see()).toContain('Welcome');
    expect(`${await see()} ${(await perform({ command: 'read' })).message}`).not.toContain('hush');
  });

  test('text that only seems hidden is kept', async () => {
    const { see } = await open(`
      <div style="position:relative"><div style="height:60px;background:#123"></div><p style="position:absolute;top:0;color:#fff">Over a banner</p></div>
      <h1 style="background:linear-gradient(red,blue);background-clip:text;color:transparent">Gradient</h1>
      <div style="height:10px;overflow:hidden"><p style="position:fixed;bottom:0">Escapes its parent</p></div>
      <div style="height:40px;overflow:auto"><p style="margin-top:400px">Deep in a pane</p></div>`);
    const text = await see();
    for (const words of ['Over a banner', 'Gradient', 'Escapes its parent', 'Deep in a pane'])
      expect(text).toContain(words);
    expect(text).toMatch(/\[e1 pane scrolls \d+px down\]/);
  });

  test('a password stays hidden after the page reveals it', async () => {
    const { see, perform } = await open(
      `<input id="p" type="password" aria-label="Password"> <button onclick="p.type='text'">Show</button>`,
    );
    const typed = await perform({ command: 'type', target: 'Password', text: 'mossy-kettle' });
    await perform({ command: 'click', target: 'Show' });
    expect(typed.message + (await see())).not.toContain('mossy-kettle');
  });

  test('page text cannot pass for a control', async () => {
    const { see } = await open('<button>Pay</button><p>[e1 button "Cancel"]</p>');
    expect((await see()).match(/\[e1 /g)).toHaveLength(1);
  });

  test.each([
    [
      'a modal dialog',
      '<dialog id="d" aria-label="Cookies"><button>Agree</button></dialog><script>d.showModal()</script>',
    ],
    ['an overlay', '<div style="position:fixed;inset:0;background:#0008"><h2>Cookies</h2><button>Agree</button></div>'],
  ])('what %s covers is marked, on screen and off', async (_, html) => {
    const { perception } = await open(
      `<button>Top</button><p style="margin-top:2000px"><button>Bottom</button></p>${html}`,
    );
    const { elements, text } = await perception.observe();
    expect(elements.map(({ name, states }) => [name, states])).toEqual([
      ['Top', ['covered']],
      ['Bottom', ['covered']],
      ['Agree', undefined],
    ]);
    expect(text).toMatch(/The page is covered by \w+ "Cookies"/);
  });
});

test('frames of any origin and depth, and closed roots within them, can be seen and operated', async () => {
  const { perform, perception, site } = await open({
    '/': (request) =>
      `<div style="height:900px"></div><iframe title="Outer" width="600" height="400" src="//${request.headers.host.replace('127.0.0.1', 'localhost')}/outer"></iframe>`,
    '/outer': (request) =>
      `<iframe title="Inner" style="margin:60px;scale:.8" src="//${request.headers.host.replace('localhost', '127.0.0.1')}/inner"></iframe>`,
    '/inner':
      '<form action="/sent"><x-box><template shadowrootmode="closed"><p><slot></slot></p></template><button>Send</button></x-box><div><template shadowrootmode="closed">Deep words</template></div></form>',
    '/sent': 'Arrived',
  });
  const { elements, text } = await perception.observe();
  expect(text).toContain('Deep words');
  expect(elements).toMatchObject([{ name: 'Send', frames: ['Outer', 'Inner'] }]);
  await perform({ command: 'click', target: elements[0].id });
  expect(site.requests.at(-1).url).toBe('/sent?');
  expect((await perception.observe()).text).toContain('Arrived');
});

test("a caller's filter holds for find and read too, and for text split over elements", async () => {
  const { page, perform } = await open('<p>Card <b>4242</b> 4242</p><input aria-label="Card" value="4242 4242">');
  const perception = new Perception(page, { filter: (text) => text.replaceAll('4242 4242', '####') });
  const texts = [
    (await perception.observe()).text,
    (await perform({ command: 'read' })).message,
    (await perform({ command: 'find', text: 'Card' })).message,
  ];
  for (const text of texts) expect(text).toMatch(/Card ####[\s\S]*= "####"/);
});

describe('clutter', () => {
  test('a crowd of like shapes is summed up, and read still lists them', async () => {
    const days = '<i class="day" style="display:inline-block;width:9px;height:9px;cursor:pointer"></i>'.repeat(365);
    const { see, perform } = await open(`<div>${days}</div><button>After</button>`);
    const text = await see();
    expect(text.match(/clickable "day"/g)).toHaveLength(3);
    expect(text).toMatch(/and 362 more alike.*\n.*button "After"/);
    expect((await perform({ command: 'read' })).message.match(/clickable "day"/g).length).toBeGreaterThan(200);
  });

  test('a legend is said once, and a wrapper that only lends its cursor not at all', async () => {
    const { see } = await open(`<fieldset><legend>Sharing</legend>
      <div style="cursor:pointer"><button>Star</button> <a href="/stars">12</a></div></fieldset>`);
    expect(await see()).toMatch(/\n\ngroup "Sharing":\n {2}\[e1 button "Star"\] \[e2 link "12" \/stars\]$/);
  });

  test('a list with no label is named by what it shows, and stays itself while it is open', async () => {
    const { see, perform } = await open(`<div role="combobox" class="full-width" onclick="menu.hidden = false">Labels
      <div id="menu" role="listbox" hidden><input placeholder="Filter"><a href="#" onclick="this.className = 'checked'">bug</a></div></div>`);
    expect(await see()).toContain('[e1 combobox "Labels"]');
    await perform({ command: 'click', target: 'e1' });
    expect((await perform({ command: 'click', target: 'bug' })).pageChanged).toBe(true);
    expect(await see()).toMatch(/\[e1 combobox "Labels"\].*link "bug" checked/s);
  });
});
