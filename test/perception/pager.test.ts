import { expect, test } from 'vitest';
import { findListEnd, findUnshown } from '../../src/perception/pager.ts';
import { open } from '../support/browser.ts';

const ROWS = [{ item: 'Lampe' }, { item: 'Tisch' }];
const LIST = '<ul><li>Lampe<li>Tisch</ul>';

/** Each case is a page, with the address that it has. */
async function observeEach<T>(cases: Array<[path: string, html: string, T?]>) {
  const html = new Map<string, string>();
  const { page, site, perception } = await open({
    '*': ({ url = '' }) => `<meta charset=utf-8>${html.get(url) ?? ''}`,
  });
  const observed = [];
  for (const [path, body, expected] of cases) {
    html.set(path, body);
    await page.goto(site.url + path);
    observed.push({ body, expected, seen: await perception.observe() });
  }
  return observed;
}

test('the way to the next page is found by structure, in any language', async () => {
  const cases = await observeEach([
    ['/', `${LIST}<a href="/?p=2">Weiter</a>`, 'Weiter'],
    [
      '/l/seite/2',
      `${LIST}<a href="/l/seite/1">Zurück</a> <a href="/l/seite/3">Vor</a> <a href="/l/seite/7">Ende</a>`,
      'Vor',
    ],
    ['/?q=a1&start=20', `${LIST}<a href="/?q=a1&start=0">前へ</a> <a href="/?q=a1&start=40">次へ</a>`, '次へ'],
    ['/', `${LIST}<a rel=next href="/?after=xq">Suivant</a>`, 'Suivant'],
    ['/', `${LIST}<button class="pager-next">Næste</button>`, 'Næste'],
    ['/', `${LIST}<button>1</button><button aria-current=page>2</button><button>3</button><button>4</button>`, '3'],
    ['/', `${LIST}<p>1 <a href="/b">2</a> <a href="/c">3</a>`, '2'],
    ['/', `${LIST}<p><a href="/b">Next page</a><p>Our picks<p><button>Next</button>`, 'Next page'],
    ['/?p=2', `${LIST}<a href="/?p=1">Zurück</a>`],
    ['/', '<ul><li><a href="/?id=2">Lampe</a><li>Tisch</ul>'],
    ['/', '<table><tr><td>Lampe<td>1<td><a href="/x">2</a><tr><td>Tisch<td>4<td>5</table>'],
    ['/', `${LIST}<p>Acme GmbH<p><a href="/impressum">Impressum</a>`],
  ]);
  for (const { body, seen, expected } of cases) {
    const { next, doubt } = findListEnd(seen, { rows: ROWS });
    expect.soft([next?.name, doubt], body).toEqual([expected, undefined]);
  }
});

test('a control after the list that nothing explains is a doubt, unless a model vouches for the end', async () => {
  const cases = await observeEach([
    ['/', `${LIST}<button>Alle anzeigen</button>`],
    ['/', `${LIST}<a href="/?after=xq">Weiter</a>`],
    ['/', `${LIST}<a href="/b">Weiter</a>`],
  ]);
  for (const { body, seen } of cases) {
    expect
      .soft(findListEnd(seen, { rows: ROWS }), body)
      .toEqual({ doubt: expect.stringContaining('may lead to more') });
    expect.soft(findListEnd(seen, { rows: ROWS, vouched: true }), body).toEqual({});
  }
});

test('a collapsed part of a list counts, and a menu or a filter does not', async () => {
  const toggle = (name: string, open = false, more = '') =>
    `<p><button aria-expanded=${open} ${more}>${name}</button></p>`;
  const cases = await observeEach([
    ['/', LIST + toggle('Ältere'), 'Ältere'],
    ['/', toggle('Januar') + toggle('Februar', true) + LIST, 'Januar'],
    ['/', toggle('Filter') + LIST],
    ['/', `${LIST}${toggle('Aktionen', false, 'aria-haspopup=menu')}<nav>${toggle('Konto')}</nav>`],
  ]);
  for (const { body, seen, expected } of cases)
    expect
      .soft(findUnshown(seen, ROWS), body)
      .toEqual(expected && expect.stringContaining(`"${expected}") is collapsed`));
});

test('a page is busy by its markup, a spinner or words that trail off, however large it is', async () => {
  const style = '<style>@keyframes a { to { transform: rotate(1turn) } } @keyframes b { to { opacity: .5 } }</style>';
  const cases = await observeEach([
    ['/', '<p>Wird geladen…', true],
    ['/', `<p>読み込み中...${'<br>'.repeat(5_000)}`, true],
    ['/', `<div aria-busy=true>Liste</div>${'<br>'.repeat(5_000)}`, true],
    ['/', `${style}<div style="width: 20px; height: 20px; animation: a 1s infinite"></div>`, true],
    ['/', style + '<div style="height: 20px; animation: b 1s infinite"></div>'.repeat(3), true],
    ['/', '<button>Speichern unter…</button><ul><li>Ein langer Tit…<li>Noch einer… <b>neu</b></ul>'],
    ['/', `${style}<p hidden>Loading…<p style="animation: b 1s infinite">Sale`],
  ]);
  for (const { body, seen, expected } of cases) expect.soft(seen.busy, body.slice(0, 200)).toBe(expected);
});
