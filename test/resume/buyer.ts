// Orders from the shop in a process of its own. Its model has no memory: it pays whenever it sees the form.
import KeyvRedis from '@keyv/redis';
import Keyv from 'keyv';
import { createAgent, fileStore } from '../../src/index.ts';
import { scriptedModel } from '../../src/testing/index.ts';

const { url, where, browser } = JSON.parse(process.argv[2] ?? '');
const model = scriptedModel(async ({ text }) => {
  await fetch(`${url}/think`);
  if (!text.includes('"Pay"') || /Thank you|not done again/.test(text))
    return { command: 'finish', status: 'succeeded' };
  return [
    { command: 'type', target: 'Name', text: 'Ada' },
    { command: 'click', target: 'Pay' },
  ];
});
const store = where.startsWith('redis:') ? new Keyv(new KeyvRedis(where)) : fileStore(where);
const agent = createAgent({ model, store, browser });
const run = await agent.run('Order', { url, id: 'order' });
await agent.close();
if (store instanceof Keyv) await store.disconnect();
console.log(JSON.stringify(run));
