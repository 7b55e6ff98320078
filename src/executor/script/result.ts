// Sums a script up as one result, in words that let a model go on from where it stopped.
import type { ActionResult, ScriptReport } from '../../core/action.ts';
import type { Failure } from '../../core/errors.ts';
import { clip, plural } from '../../core/text.ts';

export type ScriptEnding = { data: unknown } | { error: Failure };

const LONGEST_DATA = 12_000;
const LONGEST_LINE = 200;
const ACTIONS_SHOWN = 5;
const LOGS_SHOWN = 20;

export function resultOf(code: string, script: ScriptReport, ending: ScriptEnding): ActionResult {
  const results = script.actions.map(({ result }) => result);
  const submitted = (['yes', 'unknown'] as const).find((mark) => results.some((each) => each.submitted === mark));
  const downloads = results.flatMap((each) => each.downloads ?? []);
  const pending = results.at(-1)?.pending;
  const message = [
    'error' in ending ? describeFailure(code, script, ending.error) : describeSuccess(script, ending.data),
    ...listLast(
      ACTIONS_SHOWN,
      'action',
      results.map(({ ok, message }) => (ok ? message : `FAILED: ${message}`)),
    ),
    ...listLast(LOGS_SHOWN, 'log line', script.logs),
  ].join('\n');
  return {
    ok: !('error' in ending),
    message,
    pageChanged: results.some((each) => each.pageChanged),
    ...(results.some((each) => each.navigated) && { navigated: true }),
    ...(submitted && { submitted }),
    ...(downloads.length > 0 && { downloads }),
    ...(pending && { pending }),
    ...('error' in ending ? { error: { ...ending.error, message } } : ending.data !== undefined && ending),
    script,
  };
}

function describeSuccess({ actions }: ScriptReport, data: unknown): string {
  const json = JSON.stringify(data);
  const cut = json && json.length > LONGEST_DATA ? ` (cut from ${json.length} characters)` : '';
  return `The script ran ${plural(actions.length, 'action')}${json ? ` and returned ${clip(json, LONGEST_DATA)}${cut}` : '.'}`;
}

function describeFailure(code: string, { line, actions }: ScriptReport, { kind, message }: Failure): string {
  const source = line && code.split('\n')[line - 1]?.trim();
  const place = source ? ` at line ${line} (${clip(source, LONGEST_LINE)})` : '';
  const done = actions.filter(({ result }) => result.ok).length;
  const extent = done ? `It had done ${plural(done, 'action')} by then.` : 'It had completed no action.';
  return `The script ${kind === 'paused' ? 'stopped' : 'failed'}${place}: ${message} ${extent}`;
}

function listLast(most: number, noun: string, lines: string[]): string[] {
  if (!lines.length) return [];
  const title = lines.length > most ? `Its last ${plural(most, noun)}:` : `Its ${noun}s:`;
  return [title, ...lines.slice(-most).map((line) => `  ${clip(line, LONGEST_LINE)}`)];
}
