import { expect, test } from 'vitest';
import { holdsText } from '../../src/executor/typed-value.ts';
import { open } from '../support/browser.ts';

test.each([
  ['150', '$150.00'],
  ['1500', '1,500'],
  ['1500', '1.500,00 €'],
  ['1.300,50', '1300.5'],
  ['1,300', '$1,300.00'],
  ['12.5', '12,50'],
  ['-5', '(5.00)'],
  ['１５０', '150'],
  ['150', '१५०.००'],
  ['1234567', '12,34,567'],
  ['150 kg', '150.0 kg'],
  ['5551234567', '(555) 123-4567'],
  ['555123456', '+48 555 123 456'],
  ['4242424242424242', '4242 4242 4242 4242'],
  ['31012030', '31.01.2030'],
  ['ab123cd', 'AB-123-CD'],
])('%s is held by a field that shows %s', (text, value) => expect(holdsText(value, text)).toBe(true));

test.each([
  ['150', '$1.50'],
  ['150', '1,50 €'],
  ['150', '15.0'],
  ['1.300,50', '1.30050'],
  ['12,50', '1250'],
  ['12.50 EUR', '1250 EUR'],
  ['1,300', '1300'],
  ['1.300', '1.30'],
  ['-5', '5'],
  ['1.5 x 2.5', '15 x 25'],
  ['ann.lee@shop.example', 'annlee@shopexample'],
  ['Total\n150', 'Total\n15'],
  ['١٥٠', '١٫٥٠'],
  ['5', '-5'],
  ['01234', '1234'],
  ['150 kg', '150 g'],
  ['12345678901234567891', '12345678901234567000'],
])('%s is not held by a field that shows %s', (text, value) => expect(holdsText(value, text)).toBe(false));

test('an amount reaches the server with its value, or not at all', async () => {
  const { site, executor } = await open(`<form method=post>
    <label>Amount <input type=number step=any name=amount></label>
    <label>Cents <input oninput="value = '$' + (value.replace(/\\D/g, '') / 100).toFixed(2)"></label>
    <button>Save</button></form>`);
  const send = (target: string, text: string) => executor.execute({ command: 'type', target, text, submit: true });

  expect(await send('Cents', '150')).toMatchObject({ error: { kind: 'validation' }, message: /holds "\$1.50"/ });
  expect((await send('Amount', '1,300')).message).toContain('could be 1300 or 1.3');
  await send('Amount', '1.300,50');
  expect(site.requests.filter(({ method }) => method === 'POST').map(({ body }) => body)).toEqual(['amount=1300.5']);
});
