// A run hides the secrets that it was told of. This finds those that it was not.
import { isCommand } from '../../actions/commands.ts';
import { performedIn } from '../../core/performed.ts';
import { mapStrings } from '../../core/placeholders.ts';
import type { Run } from '../../core/run.ts';

const CREDENTIALS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /\b(?:sk|pk|rk|hf|gh[pousr]|github_pat|glpat|xox[abprs]|npm)[-_](?=[\w-]*\d)[\w-]{16,}/g,
  /\b(?:AKIA[0-9A-Z]{16}|AIza[\w-]{35})/g,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?<=\bBearer )[\w.~+/=-]{16,}/g,
  /(?<=:\/\/[^\s/:@]{1,64}:)[^\s/@]+(?=@)/g,
  /(?<=[?&#][\w-]{0,24}(?:token|secret|password|api_?key|signature|session(?:_?id)?)=)[^\s&"\]]+/gi,
];

/** A copy of `run` with each of `secrets` written as `{{name}}`, and anything shaped like a credential as `{{secret}}`. */
export function scrub(run: Run, secrets: Array<[name: string, value: string]>): Run {
  const spellings = secrets
    .flatMap(([name, value]) =>
      [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)].map((form) => ({ name, form })),
    )
    .sort((a, b) => b.form.length - a.form.length);
  return mapStrings(run, (text) => {
    const named = spellings.reduce((rest, { name, form }) => rest.replaceAll(form, `{{${name}}}`), text);
    return CREDENTIALS.reduce((rest, pattern) => rest.replace(pattern, '{{secret}}'), named);
  });
}

/** What a run, or a script in it, typed in so many words into fields for passwords and other credentials. */
export function passwordsIn({ steps, variables = {} }: Run): Array<[name: string, value: string]> {
  // What was typed in a step that was rolled back is in the run all the same.
  const all = steps.map((step) => ({ ...step, rolledBack: false }));
  const typed = performedIn(all, { unfold: () => true }).flatMap(({ action, result: { element, details } }) => {
    const isCredential =
      details?.password ||
      element?.states?.includes('password') ||
      element?.purpose === 'credential' ||
      /pass(word|code|phrase)|\bpin\b/i.test(element?.name ?? '');
    return isCredential && isCommand(action, 'type') && action.text ? [action.text] : [];
  });
  return typed.flatMap((text): Array<[string, string]> => {
    const variable = /^\{\{\s*(.+?)\s*\}\}$/.exec(text)?.[1];
    if (!variable) return [['password', text]];
    return variables[variable] ? [[variable, String(variables[variable])]] : [];
  });
}
