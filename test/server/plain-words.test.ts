import { expect, it } from 'vitest';
import { inPlainWords } from '../../src/integrations/server/plain-words.ts';

it.each([
  ['Stopped at the limit of 30 steps. Raise limits.maxSteps to allow more.', 'Stopped at the limit of 30 steps.'],
  ['The service does 1 run at a time. Try later, or raise maxRuns.', 'The service does 1 run at a time. Try later.'],
  ['gpt gave no answer in 9 ms. Raise timeoutMs if it needs longer.', 'gpt gave no answer in 9 ms.'],
  ['openai needs an API key. Set OPENAI_API_KEY, or pass { apiKey }.', 'openai needs an API key.'],
  ["gpt answered 404: No such model. Check the model's id and baseURL.", 'gpt answered 404: No such model.'],
  ['It passed its limit of 9 ms. Do less in one script, or raise scriptLimits.cpuMs.', 'It passed its limit of 9 ms.'],
  ['No browser was found. Run "npx playwright-core install chromium", or install Chrome.', 'No browser was found.'],
  ['It is larger than policy.maxDownloadBytes (9).', "It is larger than this service's limit in bytes (9)."],
  ['It is over limits.maxNewThings.', 'It is over a setting of this service.'],
  ['e12 (button "Pay") is covered by dialog "Cookies"', 'button "Pay" is covered by dialog "Cookies"'],
])('rewords %s', (message, plain) => expect(inPlainWords(message)).toBe(plain));

it.each([
  'Expected "Seat e5 (aisle)" on the page, and it is not there.',
  'Expected "Full. Raise limits.maxUsers to add \\"1\\" more." on the page, and "0" is there.',
  'It is sold out. Check the iPhone at shop.example or https://policy.example/limits.html tomorrow.',
  'gpt answered 401: No. Check the API key.',
])('leaves alone %s', (message) => expect(inPlainWords(message)).toBe(message));
