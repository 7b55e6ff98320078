// A model that always sees the Submit button as e3 learns the number rather than the button.
import type { AnyAction } from '../../core/action.ts';
import type { PageLine } from '../../core/observation.ts';
import { relabel } from '../../core/page-text.ts';
import { mapStrings } from '../../core/placeholders.ts';
import type { Random } from '../../core/random.ts';
import type { Run } from '../../core/run.ts';
import type { Step } from '../../core/step.ts';
import { isRendered, renderPage } from '../../perception/render.ts';

/** An id where a tag or a result names an element. A word of the page that looks like one is left alone. */
const NAMED_ID = /(?<=\[|matches ")e\d+\b|\be\d+(?= \(| was )/g;
const ANY_ID = /\be\d+\b/g;
/** How many times more numbers there are to draw from than are needed. Small ids are the usual case in a real run. */
const SPREADS = [1, 1, 2, 5, 30];

/** The same run under other element ids, each replaced alike wherever it appears. */
export function varyIds(run: Run, random: Random): Run {
  const count = new Set(run.steps.flatMap(({ observation }) => observation.elements.map(({ id }) => id))).size;
  const range = (count + 2) * random.pick(SPREADS);
  const given = new Map<string, string>();
  const taken = new Set<number>();
  const other = (id: string): string => {
    if (!/^e\d+$/.test(id)) return id;
    if (!given.has(id)) {
      let number = random.int(1, range);
      while (taken.has(number)) number++;
      taken.add(number);
      given.set(id, `e${number}`);
    }
    return given.get(id) ?? id;
  };
  return { ...run, steps: run.steps.map((step) => renumber(step, other)) };
}

/** Each of a task's servers gets whatever port is free. Ports drawn from the seed make the data repeatable. */
export function fixPorts(run: Run, random: Random): Run {
  const port = random.int(3_000, 65_000);
  const given = new Map<string, number>();
  const other = (real: string): string => String(given.get(real) ?? given.set(real, port + given.size).get(real));
  return mapStrings(run, (text) => text.replace(/(?<=127\.0\.0\.1:)\d+/g, other));
}

function renumber({ observation, decision, results }: Step, other: (id: string) => string): Step {
  const { elements, text, lines, change } = observation;
  const aim = (action: AnyAction): AnyAction => ({
    ...action,
    ...(typeof action.target === 'string' && { target: other(action.target) }),
    ...(typeof action.to === 'string' && { to: other(action.to) }),
  });
  const relabelAll = (shown: PageLine[]): PageLine[] => shown.map((line) => relabel(line, (id) => ({ id: other(id) })));
  const page = {
    ...observation,
    elements: elements.map((element) => ({ ...element, id: other(element.id) })),
    ...(lines && { lines: relabelAll(lines) }),
    ...(change && { change: { ...change, added: change.added.map(other), gone: change.gone.map(other) } }),
  };
  return {
    observation: { ...page, text: isRendered(observation) ? renderPage(page) : text.replace(NAMED_ID, other) },
    decision: { ...decision, actions: decision.actions.map(aim), note: decision.note?.replace(ANY_ID, other) },
    results: results.map((result) => ({
      ...result,
      message: result.message.replace(NAMED_ID, other),
      ...(result.element && { element: { ...result.element, id: other(result.element.id) } }),
    })),
  };
}
