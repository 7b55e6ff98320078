// The library's messages tell a programmer, or a model, what to do next. Someone at the page can do neither.

const QUOTATION = /"(?:[^"\\]|\\.)*"/g;
/** An option, a flag, a variable of the environment, a call, an object, a route or a shell command. */
const CODE = /\b[a-z]{2,}[A-Z][a-z]|\b[a-z]\w+URL| --[a-z]|[A-Z]_[A-Z]|\w\(\)|\{ |\b(?:GET|POST) \/|"npx /;
/** A sentence, or the last clause of one, that says what to do. */
const ADVICE =
  /(?:(?<=[.!?] )(?:Allow|Check|Do less|Give|Pass|Point|Raise|Run|Set|Use)|, or (?:pass|raise|set|use)) .*?(?:\.(?= |$)|$)/g;

const REWORDINGS: Array<[RegExp, string]> = [
  [/^The run has not ended: .*/s, 'The run was cut off before it had ended.'],
  [/\{\{([\w-]+)\}\} has no value\. Pass it as .*/s, '{{$1}} has no value. Write the value in its place.'],
  [/^(?:GET|POST|DELETE) \/api\/\S+: (?:[\w.]+: )?expected ([^;]*).*/s, 'Enter $1.'],
  [/^(?:GET|POST|DELETE) \/api\/\S+: /, ''],
  [/, or end it with POST \S+\./, ', or stop it.'],
  [/ (?:GET \S+ lists them|List them to see their ids)\./, ' It may have been deleted.'],
  [/ Start it with --model .*/s, ' Ask whoever runs it to name one.'],
  [/ Start one with --remote-debugging-port.*/s, ''],
  [/(?:\. The|; the) caller can .*?\.(?= |$)/g, '.'],
  [/ Put that right without sending again .*/s, ''],
  [/ Do not try it another way\./, ''],
  [/Success could not be verified\. /, ''],
  // A recording counts each action as a step, and the page does not.
  [/^The replay stopped (at|after its last) step/, 'The test broke $1 action'],
  [/^The replay stopped/, 'The test broke'],
  [/ (?:To repair the recording, run with|That takes a model, and this agent has none).*/s, ''],
  [/\be\d+ \(([\w-]+(?: "\d+")?)\)/g, '$1'],
];

const OPTION = /(?<![\w./])(?:policy|limits|scriptLimits)\.([a-z]\w*)(?![\w/]|\.\w)/g;
const OPTION_MEANINGS = new Map([
  ['allowedOrigins', 'the sites that this service may visit'],
  ['blockedOrigins', 'the sites that this service must not visit'],
  ['uploadDirs', 'the folders that this service may upload from'],
  ['maxDownloadBytes', "this service's limit in bytes"],
  ['maxCostUsd', "this service's limit on cost"],
  ['confirm', "this service's rule for approvals"],
]);

/** A message for a person who sees neither the API, the options nor the ids of elements. What it quotes stays as it is. */
export function inPlainWords(message: string): string {
  const quotations: string[] = [];
  const withQuotations = (text: string): string =>
    text.replace(/"(\d+)"/g, (whole, index) => quotations[index] ?? whole);
  const own = message.replace(QUOTATION, (quotation) => `"${quotations.push(quotation) - 1}"`);
  const plain = REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), own)
    .replace(ADVICE, (advice) => {
      if (!CODE.test(withQuotations(advice))) return advice;
      return advice.startsWith(',') ? '.' : '';
    })
    .replace(
      OPTION,
      (whole, name: string) => OPTION_MEANINGS.get(name) ?? (/[A-Z]/.test(name) ? 'a setting of this service' : whole),
    );
  return withQuotations(plain.replace(/\. {2,}/g, '. ').trimEnd());
}
