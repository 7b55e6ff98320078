import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { type Action, Executor, type Observation, Perception } from 'tabwright';
import { expect, test } from 'vitest';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const ROOT = path.join(import.meta.dirname, 'cases');
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.json': 'application/json' };
const VALUE_FIELD = { type: 'text', scroll: 'text', select: 'value', press: 'key' };

/** An id where the observation leaves no doubt, as a model would use; otherwise a query. */
function aim({ name, role, near }: { name: string; role?: string; near?: string }, { elements }: Observation) {
  const named = elements.filter((element) => element.name === name);
  return named.length === 1 && !near ? named[0].id : { name, role, near };
}

function actionFor(step, observation: Observation, folder: string): Action {
  const { do: command, name, value } = step;
  if (command === 'switch_tab') return { command, tab: name };
  if (command === 'dialog') return { command, accept: value !== 'dismiss', text: value };
  const action: Action = { command, target: name && aim(step, observation) };
  if (command in VALUE_FIELD) action[VALUE_FIELD[command]] = value;
  if (step.modifiers) action.modifiers = step.modifiers;
  if (command === 'drag') action.to = aim({ name: value }, observation);
  if (command === 'upload') action.files = [path.join(folder, value)];
  return action;
}

test.each(readdirSync(ROOT))('%s', async (name) => {
  const folder = path.join(ROOT, name);
  const spec = JSON.parse(readFileSync(path.join(folder, 'case.json'), 'utf8'));
  const site = await serve({
    '*': (request, response) => {
      const file = path.join(ROOT, request.url.split('?')[0]);
      if (!existsSync(file)) return response.writeHead(404).end();
      const type = `${TYPES[path.extname(file)] ?? 'text/plain'}; charset=utf-8`;
      return response.writeHead(200, { 'content-type': type, ...spec.headers }).end(readFileSync(file));
    },
  });
  const page = await newPage();
  const perception = new Perception(page);
  const executor = new Executor(page, { policy: { uploadDirs: [folder] } });

  async function perform(action: Action, see: string[] = []) {
    const result = await executor.execute(action);
    expect(result.ok, result.message).toBe(true);
    const observation = await perception.observe();
    const shown = `${result.message}\n${observation.text}`;
    for (const text of see) expect(shown).toContain(text);
    for (const text of spec.hide) expect(shown).not.toContain(text);
    return observation;
  }

  let observation = await perform({ command: 'navigate', url: `${site.url}/${name}/index.html` }, spec.see);
  for (const step of spec.steps) {
    if (step.do === 'dialog') expect(observation.dialog?.message).toBe(step.name);
    observation = await perform(actionFor(step, observation, folder), step.see);
  }
  await expect.poll(() => page.evaluate(spec.expect)).toBe(true);
});
