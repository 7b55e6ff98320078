// Version 1 of a run had only a message for what a result now holds in `details`. The wording here is that version's.
import type { ActionDetails, ActionResult } from '../core/action.ts';

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const OPENED_TAB = new RegExp(String.raw` Tab (t\d+) ${QUOTED} opened( and is now active)?\.`, 'g');
const SELECTED = new RegExp(`^Selected ((?:${QUOTED}(?:, )?)+) in `);
const INVALID_FIELD = new RegExp(`The form was not sent, because the field (${QUOTED}) is invalid(?:: (${QUOTED}))?`);

export function migrateResult(result: ActionResult): ActionResult {
  const { script, message } = result;
  // A middleware's own failure could be without an error.
  const error = result.error ?? { kind: 'unknown', message };
  const whole: ActionResult = result.ok ? result : { ...result, error };
  if (script) {
    const actions = script.actions.map((inner) => ({ ...inner, result: migrateResult(inner.result) }));
    return { ...whole, script: { ...script, actions } };
  }
  // Through JSON, so that no field is present but undefined.
  const details: ActionDetails = JSON.parse(JSON.stringify(detailsIn(message)));
  return Object.keys(details).length ? { ...whole, details } : whole;
}

function detailsIn(message: string): ActionDetails {
  // The first line alone is ours: page text follows it, after `find` and `read`.
  const [said = ''] = message.split('\n');
  const find = (pattern: RegExp): string | undefined => pattern.exec(said)?.[1];
  const opened = [...said.matchAll(OPENED_TAB)];
  const tab = find(/^(?:Switched to|Already in|Closed) tab (t\d+) /);
  const chosen = find(SELECTED);
  const pixels = find(/^Scrolled \w+ (\d+)px/);
  const [, field, problem] = INVALID_FIELD.exec(said) ?? [];
  return {
    requestedUrl: find(/^(?:Opened|Requested) (\S+[^\s…])\.(?: |$)/),
    url: find(/ Now at (\S+)\.(?: |$)/),
    networkError: find(/ could not be (?:opened|loaded) \((net::\w+)\)/),
    tab,
    openedTabs: opened.length ? opened.map(([, id = '']) => id) : undefined,
    activeTab:
      find(/; (t\d+) is (?:now )?active\.(?: |$)/) ??
      find(/^Switched to tab (t\d+) /) ??
      opened.find(([, , isActive]) => isActive)?.[1],
    key: find(/^Pressed (\S+?)(?: on |\.(?: |$))/),
    password: said.startsWith('Typed the text') || undefined,
    chosen: chosen ? JSON.parse(`[${chosen}]`) : undefined,
    dropped: said.startsWith('Dropped ') || undefined,
    scrolled: pixels ? Number(pixels) : /^[^"].* is in view\.$/.test(said) ? 'into-view' : undefined,
    invalidField: field ? { name: JSON.parse(field), problem: problem && JSON.parse(problem) } : undefined,
  };
}
