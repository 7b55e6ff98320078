// The library's messages tell a programmer, or a model, what to do next. Someone at the page can do neither.

const REWORDINGS: Array<[RegExp, string]> = [
  [/^The run has not ended: .*/s, 'The run was cut off before it had ended.'],
  [/\{\{([\w-]+)\}\} has no value\. Pass it as .*/s, '{{$1}} has no value. Write the value in its place.'],
  [/^(?:GET|POST|DELETE) \/api\/\S+: (?:[\w.]+: )?expected ([^;]*).*/s, 'Enter $1.'],
  [/^(?:GET|POST|DELETE) \/api\/\S+: /, ''],
  [/, or end it with POST \S+\./, ', or stop it.'],
  [/ (?:GET \S+ lists them|List them to see their ids)\./, ' It may have been deleted.'],
  [/ Raise limits\.\w+ to [^.]*\./g, ''],
  [/, or raise max\w+\./, '.'],
  [/ Start it with --model .*/s, ' Ask whoever runs it to name one.'],
  [/(?:\. The|; the) caller can .*?\.(?= |$)/g, '.'],
  [/\bpolicy\.allowedOrigins\b/g, 'the sites that this service may visit'],
  [/\bpolicy\.blockedOrigins\b/g, 'the sites that this service must not visit'],
  [/\bpolicy\.uploadDirs\b/g, 'the folders that this service may upload from'],
  [/ Put that right without sending again .*/s, ''],
  [/ Do not try it another way\./, ''],
  [/Success could not be verified\. /, ''],
  // A recording counts each action as a step, and the page does not.
  [/^The replay stopped (at|after its last) step/, 'The test broke $1 action'],
  [/^The replay stopped/, 'The test broke'],
  [/ (?:To repair the recording, run with|That takes a model, and this agent has none).*/s, ''],
  [/\be\d+ \(([\w-]+(?: "(?:[^"\\]|\\.)*")?)\)/g, '$1'],
];

/** A message for a person who sees neither the API, the options nor the ids of elements. */
export function inPlainWords(message: string): string {
  return REWORDINGS.reduce((text, [pattern, plain]) => text.replace(pattern, plain), message);
}
