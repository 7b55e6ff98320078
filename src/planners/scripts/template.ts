// A template is copied into each script that calls it, so the script stands alone in a run or a recording.
import { z } from 'zod';
import type { ActionResult } from '../../core/action.ts';
import type { Observation } from '../../core/observation.ts';
import { aFunction } from '../../core/options.ts';
import { parseScript } from '../../sandbox/script-syntax.ts';

/** A function that scripts can call, for a job that comes up often. */
export interface ScriptTemplate {
  /** What scripts call it. It replaces a built-in template of the same name. */
  name: string;
  /** What the model is told: how to call it, and what it does. */
  description: string;
  /** A JavaScript function, as text. It runs in the sandbox, with all that a script has. */
  code: string;
  /** Whether to offer it on this page. By default, it always is. */
  fits?(observation: Observation, goal: string): boolean;
}

export const templateSchema = z.strictObject({
  name: z.string().regex(/^[a-z]\w*$/i, 'use letters, digits and underscores'),
  description: z.string().min(1),
  code: z.string('expected a function as text, such as "async () => { … }"').min(1),
  fits: aFunction.optional(),
});

const HEADING = '// Template: ';

/** `code`, followed by the templates that it calls. `globals` are the functions that every script has. */
export async function withTemplates(code: string, templates: ScriptTemplate[], globals: string[]): Promise<string> {
  const { globals: wanted } = await parseScript(code);
  const needed = templates.find(({ name }) => wanted.has(name));
  if (!needed) return code;
  const expression = `(${needed.code.trim().replace(/;$/, '')}\n)`;
  const { globals: used } = await parseScript(expression);
  // Declared as a function, which is hoisted; and the script's own variables must not hide what it calls.
  const declaration = `function ${needed.name}(...args) {
const { ${globals.filter((name) => used.has(name)).join(', ')} } = globalThis;
return ${expression}(...args); }`;
  return withTemplates(`${code}\n\n${HEADING}${needed.name}\n${declaration}`, templates, globals);
}

/** The script as its author wrote it. */
export function withoutTemplates(code: string): string {
  return code.split(`\n\n${HEADING}`)[0] ?? code;
}

/** A script that succeeds speaks for all of its templates, and one that fails only against that in which it failed. */
export function verdictsOn(code: string, { ok, script }: ActionResult): Array<{ name: string; worked: boolean }> {
  const names = code
    .split('\n')
    .slice(0, ok ? undefined : (script?.line ?? 0))
    .flatMap((line) => (line.startsWith(HEADING) ? [line.slice(HEADING.length)] : []));
  return (ok ? names : names.slice(-1)).map((name) => ({ name, worked: ok }));
}
