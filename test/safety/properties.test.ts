import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Redactor } from '../../src/browser/redactor.ts';
import { fillAll, keepAsText } from '../../src/core/placeholders.ts';
import { matchesOrigin } from '../../src/safety/origins.ts';
import { refusalOf } from '../../src/safety/policy.ts';

fc.configureGlobal({ seed: 5, numRuns: 300 });

describe('origin patterns', () => {
  const label = fc.stringMatching(/^[a-w][a-z0-9]{0,7}$/);
  const host = fc.array(label, { minLength: 2, maxLength: 3 }).map((labels) => labels.join('.'));
  const port = fc.integer({ min: 1024, max: 65_534 });

  test('an origin matches itself however it is spelt, whatever follows it', () => {
    fc.assert(
      fc.property(host, fc.webPath(), fc.webQueryParameters(), (name, path, query) => {
        for (const origin of [
          `https://${name}`,
          `HTTPS://${name.toUpperCase()}:443`,
          `https://user@${name}.`,
          `wss://${name}`,
        ])
          expect(matchesOrigin([`https://${name}`], `${origin}${path}?${query}`)).toBe(true);
      }),
    );
  });

  test('nothing that only looks like it does', () => {
    fc.assert(
      fc.property(host, label, (name, other) => {
        const elsewhere = `${other}.zz-other`;
        const lookalikes = [
          `https://${name}.${elsewhere}`,
          `https://${other}${name}`,
          `https://${name}@${elsewhere}`,
          `https://${elsewhere}/${name}`,
          `https://${elsewhere}#.${name}`,
          `https://${elsewhere}\\.${name}`,
          `https://${name}:444`,
          `http://${name}`,
          `blob:https://${name}/id`,
        ];
        expect(lookalikes.filter((url) => matchesOrigin([`https://${name}`, `https://*.${name}`], url))).toEqual([]);
      }),
    );
  });

  test('a wildcard stands for subdomains at any depth, and a bare host for any scheme and port', () => {
    fc.assert(
      fc.property(host, host, port, (name, prefix, number) => {
        expect(matchesOrigin([`https://*.${name}`], `https://${prefix}.${name}`)).toBe(true);
        expect(matchesOrigin([`https://*.${name}`], `https://${name}`)).toBe(false);
        expect(matchesOrigin([name], `http://${name}:${number}`)).toBe(true);
        expect(matchesOrigin([`${name}:${number}`], `http://${name}:${number + 1}`)).toBe(false);
      }),
    );
  });

  test('the block list wins over every other', () => {
    fc.assert(
      fc.property(host, fc.boolean(), (name, isAsset) => {
        const policy = { allowedOrigins: ['*', name], assetOrigins: ['*'], blockedOrigins: [name] };
        expect(refusalOf(policy, `https://${name}./x`, isAsset)).toContain('blockedOrigins');
      }),
    );
  });
});

describe('redaction', () => {
  // The ends are unlike anything in the text around, so that what is left over can be told exactly.
  const secret = fc
    .oneof(fc.string({ unit: 'grapheme-ascii', minLength: 4 }), fc.string({ unit: 'binary', minLength: 4 }))
    .map((middle) => `Q${middle}Z`);
  const around = fc.stringMatching(/^[a-p0-9 =&/"]{0,12}$/);
  const spellings = fc.constantFrom<(text: string) => string>(
    (text) => text,
    encodeURIComponent,
    encodeURI,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => encodeURIComponent(text).toLowerCase(),
    (text) => new URLSearchParams({ a: text }).toString().slice(2),
    (text) => JSON.stringify(text).slice(1, -1),
    (text) =>
      JSON.stringify(text)
        .slice(1, -1)
        .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll("'", '&#39;'),
    (text) => text.replace(/[ \t\r\n]+/g, ' '),
  );
  function hiding(secrets: Record<string, string>) {
    const redactor = new Redactor();
    for (const [name, value] of Object.entries(secrets)) redactor.addSecret(name, value);
    return redactor;
  }

  test('a secret is replaced in every spelling, and nothing else is touched', () => {
    fc.assert(
      fc.property(secret, spellings, around, around, (value, spell, before, after) => {
        const { clean } = hiding({ token: value });
        expect(clean(before + spell(value) + after)).toBe(`${before}{{token}}${after}`);
      }),
      { numRuns: 2_000 },
    );
  });

  test('it is found at any depth of a record, and in the keys of data', () => {
    fc.assert(
      fc.property(secret, (value) => {
        const hidden = hiding({ token: value }).hide({
          steps: [{ message: value, data: { [value]: [1, null, value] } }],
        });
        expect(hidden).toEqual({ steps: [{ message: '{{token}}', data: { '{{token}}': [1, null, '{{token}}'] } }] });
      }),
    );
  });

  test('a secret that holds another is replaced whole, and hiding twice changes nothing', () => {
    fc.assert(
      fc.property(secret, (value) => {
        const { clean } = hiding({ password: 'pass', short: value, long: `${value}tail` });
        const once = clean(`pass ${value}tail ${value}`);
        expect([once, clean(once)]).toEqual(Array(2).fill('{{password}} {{long}} {{short}}'));
      }),
    );
  });

  test.each([
    ['Grüße-Xk92', 'GRÜSSE-XK92'],
    ['Grüße-Xk92', encodeURIComponent('GRÜSSE-XK92')],
    ['käse-Xk92', 'käse-Xk92'.normalize('NFD')],
    ['käse-Xk92', 'k%E4se-Xk92'],
    ['käse-Xk92', 'kÃ¤se-Xk92'],
    ['käse-Xk92', 'k&auml;se-Xk92'],
    ['käse-Xk92', 'kase_xk92'],
    ['пароль', '%EF%E0%F0%EE%EB%FC'],
    ['合言葉-Xk92', '%8D%87%8C%BE%97t-Xk92'],
    ['Xk92€ztq✓', 'Xk92%80ztq%26%2310003%3B'],
    ['ab/Xk92:q?', 'ab_Xk92_q_'],
    ['Velvet Otter #93!', 'velvet-otter-93'],
    ['4111111111111111', '4111 1111 1111 1111'],
    ['kq7-Velvet', btoa('kq7-Velvet')],
    ['kq7-Velvet', Buffer.from('kq7-Velvet').toString('hex')],
    ['A1+/'.repeat(1_000), 'a1%2B%2F'.repeat(1_000)],
  ])('%.20s is recognised as %.30s', (value, shown) => {
    expect(hiding({ token: value }).clean(`<${shown}>`)).toBe('<{{token}}>');
  });

  test('it is recognised within longer base64, and a near miss is given up quickly', () => {
    for (const user of ['a', 'an', 'ann'])
      expect(hiding({ token: 'kq7-Velvet' }).clean(btoa(`${user}:kq7-Velvet;`))).toMatch(
        /^\S{2,7}\{\{token\}\}\S{0,4}$/,
      );
    const nearMiss = 'Пä_-ß '.repeat(30);
    expect(hiding({ token: `${nearMiss}1` }).clean(`${nearMiss}2`)).toBe(`${nearMiss}2`);
  });

  test('a short secret is hidden only where it stands alone', () => {
    const { clean } = hiding({ pin: '1204', code: '481516' });
    const data = 'INV-1204 e1204 #1204 $1204 1204.50 3,1204 1204-B 00:00:00.1204Z 94815160';
    expect(clean(data)).toBe(data);
    expect(clean('PIN: 1204. /?a=%201204&b=1204 pin-1204.txt (481516)')).toBe(
      'PIN: {{pin}}. /?a=%20{{pin}}&b={{pin}} pin-{{pin}}.txt ({{code}})',
    );
  });
});

test('text that is filled in twice is as if it were filled in once', () => {
  const text = fc.array(fc.constantFrom('{{a}}', '{{ b }}', '{{_brace}}', 'x', ' ')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (a, b) => {
      const once = fillAll('{{a}} {{b}}', { a, b });
      expect(fillAll(keepAsText(once, { a, b }), { a, b })).toBe(once);
    }),
  );
});
