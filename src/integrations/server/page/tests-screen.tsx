import type { VNode } from 'preact';
import { plural } from '../../../core/text.ts';
import { dateTime } from '../../../report/format.ts';
import type { Unreadable } from '../../../store/records.ts';
import { inPlainWords } from '../plain-words.ts';
import type { SuiteRun } from '../tests/suite-runs.ts';
import type { ListedTest } from '../tests/test-format.ts';
import { path } from './api.ts';
import { Button, Problem, Tag } from './controls.tsx';
import { useLoaded, useService } from './hooks.ts';
import { RunView } from './run-view.tsx';

export interface TestList {
  tests: ListedTest[];
  unreadable: Unreadable[];
  lastSuite?: SuiteRun;
}

/** The saved tests, and whichever are being run or recorded. */
export function TestsScreen(): VNode {
  const { api, status } = useService();
  const { value, error } = useLoaded<TestList>('tests/list');
  const { tests = [], unreadable = [], lastSuite } = value ?? {};
  const { suite } = status;
  return (
    <>
      <section class="card stack" aria-label="Tests">
        <div class="row">
          <h2 class="grow">Tests</h2>
          {suite && (
            <p class="quiet" role="status">
              Running {Math.min(suite.done + 1, suite.total)} of {suite.total}
            </p>
          )}
          {suite ? (
            <Button key="stop" kind="danger" onPress={() => api.post('tests/stop')}>
              Stop all
            </Button>
          ) : (
            <Button key="run" disabled={!tests.length} onPress={() => api.post('tests/execute-all', { wait: false })}>
              Run all
            </Button>
          )}
          <a class="button main" href="#/tests/new">
            New test
          </a>
        </div>
        <Problem text={error} />
        {value && !tests.length && (
          <p class="empty">There are none yet. Describe a test once, and it can then be run with no model.</p>
        )}
        <ul class="list">
          {tests.map((test) => (
            <TestRow key={test.id} {...test} />
          ))}
          {unreadable.map(({ id }) => (
            <li key={id}>
              <p class="grow problem">The test {id} is damaged, or from a later release, and cannot be read.</p>
              <Button kind="danger" onPress={() => confirm('Delete this test?') && api.delete(path`tests/${id}`)}>
                Delete
              </Button>
            </li>
          ))}
        </ul>
      </section>
      {lastSuite && !suite && <SuiteResults {...lastSuite} />}
      {status.runs.map(({ id, test }) => test && <RunView key={id} id={id} />)}
    </>
  );
}

function TestRow({ id, name, needsModel, lastResult }: ListedTest): VNode {
  const { api, status } = useService();
  const isRunning = status.runs.some(({ test }) => test?.id === id);
  const result = lastResult ? (lastResult.passed ? 'passed' : 'failed') : 'not run yet';
  return (
    <li>
      <a class="grow" href={path`#/tests/${id}`}>
        {name}
      </a>
      {needsModel && <Tag text="needs a model" kind="" />}
      {lastResult && <span class="quiet">{dateTime(lastResult.at)}</span>}
      <Tag text={isRunning ? 'running' : result} />
      <Button label={`Run ${name}`} disabled={isRunning} onPress={() => api.post('tests/execute', { id, wait: false })}>
        Run
      </Button>
    </li>
  );
}

function SuiteResults({ id, createdAt, passed, results }: SuiteRun): VNode {
  const { api } = useService();
  const others = results.filter(({ outcome }) => outcome !== 'passed');
  return (
    <section class="card stack" aria-label="Last run of all tests">
      <div class="row">
        <h2>
          {results.length - others.length} of {plural(results.length, 'test')} passed
        </h2>
        <p class="quiet grow">{dateTime(createdAt)}</p>
        <Button onPress={() => api.save(path`tests/junit?id=${id}`, 'junit.xml')}>Save JUnit XML</Button>
      </div>
      {!passed && (
        <ul class="list">
          {others.map(({ testId, name, outcome, runId = '', details }) => (
            <li key={testId}>
              <div class="grow">
                <a href={path`#/tests/${testId}/${runId}`}>{name}</a>
                <p class="quiet">{inPlainWords(details[0] ?? '')}</p>
              </div>
              <Tag text={outcome} />
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
