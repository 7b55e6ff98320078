// A run hides the secrets that it was told of. This finds those that it was not.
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

/** What a run typed into password fields in so many words. */
export function passwordsIn({ steps, variables = {} }: Run): Array<[name: string, value: string]> {
  const typed = steps.flatMap(({ decision, results }) =>
    decision.actions.flatMap(({ command, text }, index) => {
      const { name = '', states = [] } = results[index]?.element ?? {};
      const hidden =
        states.includes('password') ||
        /pass(word|code|phrase)|\bpin\b/i.test(name) ||
        results[index]?.details?.password;
      return command === 'type' && hidden && typeof text === 'string' && text ? [text] : [];
    }),
  );
  return typed.flatMap((text): Array<[string, string]> => {
    const variable = /^\{\{\s*(.+?)\s*\}\}$/.exec(text)?.[1];
    if (!variable) return [['password', text]];
    return variables[variable] ? [[variable, String(variables[variable])]] : [];
  });
}
