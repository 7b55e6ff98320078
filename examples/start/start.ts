// What `npm start` runs: a language model operates TodoMVC, and then the page is checked.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { createAgent } from 'tabwright';
import { chooseModel } from './choose-model.ts';
import { type Todo, todoFiles, todosOn } from './todomvc.ts';

const GOAL = 'Add "buy milk", "walk the dog" and "water the plants" to the list, then mark "walk the dog" as done.';
const WANTED: Todo[] = [
  { title: 'buy milk', done: false },
  { title: 'walk the dog', done: true },
  { title: 'water the plants', done: false },
];

async function demonstrate(url: string): Promise<boolean> {
  const { about, options } = await chooseModel();
  await using agent = createAgent({ ...options, limits: { maxSteps: 10 } });
  console.log(`\nModel: ${about}\nPage:  TodoMVC, at ${url}\nGoal:  ${GOAL}\n`);
  agent.on('action', ({ result }) => console.log(`  ${result.ok ? '✓' : '✗'} ${result.message}`));

  const { status, message, usage } = await agent.run(GOAL, { url });
  console.log(`\nThe run ${status}: ${JSON.stringify(message)}`);
  console.log(`Model calls: ${usage.calls}. Tokens: ${usage.inputTokens} in, ${usage.outputTokens} out.`);

  const todos = await todosOn(agent.page);
  const reached = isDeepStrictEqual(todos, WANTED);
  console.log(`\nThe page ${todos.length ? 'now holds:' : 'holds no items.'}`);
  for (const { title, done } of todos) console.log(`  [${done ? 'x' : ' '}] ${JSON.stringify(title)}`);
  console.log(reached ? 'That is what the goal asked for.' : 'That is NOT what the goal asked for.');
  return reached;
}

const server = createServer();
try {
  const fileAt = todoFiles();
  server.on('request', async (request, response) => {
    const file = await fileAt(new URL(request.url ?? '/', 'http://127.0.0.1').pathname);
    response.writeHead(file ? 200 : 404, file?.headers).end(file?.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.exitCode = (await demonstrate(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`)) ? 0 : 1;
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
} finally {
  server.close().closeAllConnections();
}
