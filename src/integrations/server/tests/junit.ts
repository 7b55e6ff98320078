import { type Html, html as xml } from '../../../core/html.ts';
import type { SuiteRun, TestResult } from './suite-runs.ts';

const ELEMENTS = { failed: 'failure', error: 'error', skipped: 'skipped' };
/** XML 1.0 has no way to write these, not even as references. */
const FORBIDDEN = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** The results in the JUnit XML that CI systems read. */
export function junitReport({ createdAt, results }: SuiteRun): string {
  const count = (outcome: TestResult['outcome']): number => results.filter((each) => each.outcome === outcome).length;
  const time = seconds(results.reduce((total, { durationMs }) => total + durationMs, 0));
  const totals = xml`name="tabwright" tests="${results.length}" failures="${count('failed')}" errors="${count('error')}" time="${time}"`;
  return xml`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite ${totals} skipped="${count('skipped')}" timestamp="${createdAt.slice(0, 19)}">
${results.map(testCase)}  </testsuite>
</testsuites>
`.markup.replace(FORBIDDEN, '\ufffd');
}

function testCase({ name, outcome, durationMs, details, runId }: TestResult): Html {
  const element = outcome !== 'passed' && ELEMENTS[outcome];
  const problem = element && xml`<${element} message="${details[0]}">${details.join('\n')}</${element}>`;
  const run = runId && xml`<system-out>Run ${runId}</system-out>`;
  return xml`    <testcase name="${name}" classname="tabwright" time="${seconds(durationMs)}">${problem}${run}</testcase>\n`;
}

function seconds(ms: number): string {
  return (ms / 1_000).toFixed(3);
}
