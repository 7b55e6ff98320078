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

  test('a short secret spares the ids and times of a record, but never page text', () => {
    const redactor = hiding({ pin: '123' });
    const record = { id: 'e123', startedAt: '2030-01-01T00:00:00.123Z' };
    expect(redactor.hide({ ...record, url: '/?a=%20123' })).toEqual({ ...record, url: '/?a=%20{{pin}}' });
    expect(redactor.clean('x123x')).toBe('x{{pin}}x');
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
