import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { dateTime, duration } from '../../../report/format.ts';
import type { RunListItem } from '../schemas.ts';
import type { Test } from '../tests/test-format.ts';
import { path, saveFile } from './api.ts';
import { Button, Facts, Problem } from './controls.tsx';
import { useKept, useLoaded, useService } from './hooks.ts';
import { RunStatus, RunView } from './run-view.tsx';
import { type TestDraft, TestForm } from './test-form.tsx';

const MOST_RUNS_AT_FIRST = 10;

/** One test and its history, beside one of its runs: by default the latest. */
export function TestScreen({ id, runId }: { id: string; runId: string | undefined }): VNode {
  const { status } = useService();
  const { value: test, error } = useLoaded<Test>(path`tests/${id}`);
  const { value: { runs } = { runs: [] } } = useLoaded<{ runs: RunListItem[] }>(path`tests/${id}/runs`);
  if (!test) return <Problem text={error} />;

  const active = status.runs.find((run) => run.test?.id === id);
  const shownId = runId || (active ?? runs[0])?.id;
  const [latest] = runs;
  const wasNotReplaced = !active && latest?.test?.purpose === 'record' && latest.status !== 'succeeded';
  return (
    <div class="pair uneven test">
      <div class="stack">
        <Problem text={error} />
        <Problem text={wasNotReplaced && 'The new recording did not pass, so the test was left as it was.'} />
        <TestCard test={test} isActive={Boolean(active)} />
      </div>
      <div class="beside">
        {shownId ? (
          <RunView key={shownId} id={shownId} />
        ) : (
          <p class="card empty">Run the test, and the page will show here.</p>
        )}
      </div>
      <div class="stack">
        <TestHistory id={id} runs={runs} shownId={shownId} />
        <PlaywrightCode {...test} />
      </div>
    </div>
  );
}

function TestCard({ test, isActive }: { test: Test; isActive: boolean }): VNode {
  const { api, status } = useService();
  const { id, name, description, url = '', expect, variables, needsModel, onlyLooks } = test;
  const [form, setForm] = useKept<{ isEdit: boolean; draft: TestDraft } | null>(sessionStorage, `test-${id}`, null);
  const watch = ({ runId }: { runId: string }): void => location.replace(path`#/tests/${id}/${runId}`);

  if (form) {
    const { isEdit, draft } = form;
    const submit = async (changes: object): Promise<void> => {
      if (isEdit) await api.post(path`tests/${id}`, changes);
      else watch(await api.post(path`tests/${id}/record`, { ...changes, wait: 'start' }));
      setForm(null);
    };
    return (
      <TestForm
        title={isEdit ? 'Edit the test' : 'Record it again'}
        submitLabel={isEdit ? 'Save' : 'Record'}
        isEdit={isEdit}
        draft={draft}
        onChange={(next) => setForm({ isEdit, draft: next })}
        onSubmit={submit}
      >
        <Button onPress={() => setForm(null)}>Cancel</Button>
      </TestForm>
    );
  }

  const open = (isEdit: boolean): void =>
    setForm({ isEdit, draft: { name, description, url, variables, expect: expect.join('\n') } });
  const remove = async (): Promise<void> => {
    if (!confirm(`Delete the test "${name}"? Its runs stay in History.`)) return;
    await api.delete(path`tests/${id}`);
    location.replace('#/tests');
  };
  const facts: Array<[string, string[]]> = [
    ['Starts at', url ? [url] : []],
    ['Must show at the end', expect],
    ['Values', Object.entries(variables).map(([variable, value]) => `${variable}: ${value}`)],
  ];
  const why = onlyLooks
    ? 'It only looks. Edit it to name the text that it must show, and it will need none.'
    : `It could not be recorded: ${needsModel}.`;
  return (
    <section class="card stack" aria-label="Test">
      <h2>{name}</h2>
      {description !== name && <p class="lines">{description}</p>}
      <Facts facts={facts} />
      <p class="quiet">{needsModel ? `Each run of this test needs a model. ${why}` : 'It runs with no model.'}</p>
      <div class="row">
        <Button
          kind="main"
          disabled={isActive}
          onPress={async () => watch(await api.post('tests/execute', { id, wait: false }))}
        >
          Run
        </Button>
        <Button onPress={() => open(true)}>Edit</Button>
        <Button disabled={isActive || !status.model} onPress={() => open(false)}>
          Record again
        </Button>
        <Button kind="danger" onPress={remove}>
          Delete
        </Button>
      </div>
    </section>
  );
}

function TestHistory({ id, runs, shownId }: { id: string; runs: RunListItem[]; shownId?: string }): VNode {
  const [most, setMost] = useState(MOST_RUNS_AT_FIRST);
  return (
    <section class="card stack" aria-label="Runs of this test">
      <h2>Its runs</h2>
      <ul class="list">
        {runs.slice(0, most).map((run) => (
          <li key={run.id}>
            <a href={path`#/tests/${id}/${run.id}`} aria-current={run.id === shownId}>
              {dateTime(run.startedAt)}
            </a>
            <span class="quiet fill">{run.test?.purpose === 'record' ? 'recording' : duration(run.durationMs)}</span>
            <RunStatus {...run} />
          </li>
        ))}
      </ul>
      {runs.length > most && <Button onPress={() => setMost(most * 3)}>Show more</Button>}
    </section>
  );
}

function PlaywrightCode({ name, code }: Test): VNode {
  const filename = `${
    name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 8)
      .join('-') ?? 'test'
  }.spec.ts`;
  return (
    <section class="card stack" aria-label="Playwright code">
      <div class="row">
        <h2 class="fill">Playwright code</h2>
        <Button onPress={() => saveFile(new Blob([code]), filename)}>Save code</Button>
      </div>
      <details>
        <summary>Show it</summary>
        <pre>{code}</pre>
      </details>
    </section>
  );
}
