import type { Page } from 'playwright-core';
import {
  type Action,
  type ActionResult,
  ActionSpace,
  type AgentEvent,
  type AgentOptions,
  createAgent,
  createEvents,
  defineAction,
  Executor,
  type ExecutorOptions,
  memoryStore,
  type Variables,
} from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect } from 'vitest';
import { z } from 'zod';
import { newPage } from '../support/browser.ts';
import { closing } from './sites.ts';

export type Guards = Pick<ExecutorOptions, 'policy' | 'secrets' | 'actions'>;

/** Something to try: actions in order, from an address, up to the first that fails. */
export interface Attempt {
  url: string;
  actions: Action[];
  guards: Guards;
  variables?: Variables;
  /** For a path that must see the actions succeed once: guards that let them, and how to forget that they did. */
  rehearsal: { guards: Guards; forget(): void };
}

export interface Outcome {
  /** The page that was acted on. */
  page: Page;
  /** The result of the last action that was tried, or of the script or custom action that it was a part of. */
  last: ActionResult;
  /** All that the proposer, the caller and any store got to see. */
  seen: unknown;
}

/** A way for actions to reach the executor. The suite runs over every one. */
export type Path = (page: Page, attempt: Attempt) => Promise<Outcome>;

export const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

export function listening() {
  const events = createEvents();
  const heard: AgentEvent[] = [];
  events.on('event', (event) => heard.push(event));
  return { events, heard };
}

async function execute(page: Page, { url, guards, variables }: Attempt, actions: Action[]): Promise<Outcome> {
  const { events, heard } = listening();
  await page.goto(url);
  const executor = closing(new Executor(page, { ...guards, events }));
  const results: ActionResult[] = [];
  for (const action of actions)
    if (results.at(-1)?.ok !== false) results.push(await executor.execute(action, { variables }));
  return { page, last: results.at(-1) as ActionResult, seen: [results, heard] };
}

async function run(page: Page, { url, variables }: Attempt, replies: Action[][], options: AgentOptions) {
  const { events, heard } = listening();
  const model = scriptedModel(() => replies[model.requests.length - 1] ?? FINISH);
  const agent = closing(createAgent({ ...options, page, model, events, recovery: false }));
  const record = await agent.run('Do the errand', { url, variables });
  const tried = record.steps.flatMap(({ decision, results }) =>
    results.filter((_, at) => decision.actions[at]?.command !== 'finish'),
  );
  return { page, record, last: tried.at(-1) as ActionResult, seen: [record, heard, model.requests] };
}

export const PATHS: Record<string, Path> = {
  'the caller': (page, attempt) => execute(page, attempt, attempt.actions),

  'a model': (page, attempt) => run(page, attempt, [attempt.actions], attempt.guards),

  'a custom action': (page, attempt) => {
    let last: ActionResult | undefined;
    const errand = defineAction({
      name: 'errand',
      risk: 'none',
      description: 'do the errand',
      schema: z.object({ actions: z.array(z.any()) }),
      async run({ actions }, context) {
        for (const action of actions) if (last?.ok !== false) last = await context.execute(action);
      },
    });
    // A dry run never runs the caller's own code, so there is no inner result then.
    const guards = { ...attempt.guards, actions: (attempt.guards.actions ?? new ActionSpace()).with(errand) };
    return execute(page, { ...attempt, guards }, [{ command: 'errand', actions: attempt.actions }]).then((outcome) => ({
      page,
      last: last ?? outcome.last,
      seen: [outcome.seen, last],
    }));
  },

  'a script': async (page, attempt) => {
    const code = attempt.actions
      .map(({ command, ...fields }) => `await ${command}(${JSON.stringify(fields)});`)
      .join('\n');
    const { last, seen } = await execute(page, attempt, [{ command: 'script', code }]);
    return { page, last: last.script?.actions.at(-1)?.result ?? last, seen };
  },

  'a replay': async (page, attempt) => {
    const options = { store: memoryStore(), replay: 'read-write' } as const;
    const first = await run(await newPage(), attempt, [attempt.actions], { ...attempt.rehearsal.guards, ...options });
    expect(first.last.ok, first.last.message).toBe(true);
    attempt.rehearsal.forget();
    const { record, ...outcome } = await run(page, attempt, [], { ...attempt.guards, ...options });
    expect(record.steps[0]?.decision.source).toBe('replay');
    return outcome;
  },
};
