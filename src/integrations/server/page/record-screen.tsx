import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { path } from './api.ts';
import { Problem } from './controls.tsx';
import { useKept, useLoaded, useService } from './hooks.ts';
import { RunView } from './run-view.tsx';
import { NO_TEST, TestForm } from './test-form.tsx';
import type { TestList } from './tests-screen.tsx';

const NO_MODEL = 'This service has no model, so it can run tests but not record them.';

/** A new test is described, and then watched. The description is kept until a run of it has passed. */
export function RecordScreen({ runId }: { runId: string | undefined }): VNode {
  const { api, status } = useService();
  const [draft, setDraft] = useKept(sessionStorage, 'test', NO_TEST);
  const isRecording = status.runs.some(({ id }) => id === runId);
  const { value: list } = useLoaded<TestList>(runId && !isRecording ? 'tests/list' : undefined);
  // A test has the id of the run that made it.
  const isSaved = list?.tests.some(({ id }) => id === runId);
  useEffect(() => {
    if (!isSaved || !runId) return;
    setDraft(NO_TEST);
    location.replace(path`#/tests/${runId}`);
  }, [isSaved]);

  const record = async (test: object): Promise<void> => {
    const started = await api.post<{ runId: string }>('tests/generate', { ...test, wait: 'start' });
    location.replace(path`#/tests/new/${started.runId}`);
  };
  return (
    <div class="pair uneven">
      <div class="stack">
        <Problem text={!status.model && NO_MODEL} />
        <Problem
          text={isSaved === false && 'No test was saved, because its run did not pass. Change it, or try again.'}
        />
        <TestForm
          title="New test"
          submitLabel="Record"
          draft={draft}
          onChange={setDraft}
          onSubmit={record}
          disabled={isRecording || !status.model}
        />
      </div>
      {runId ? (
        <RunView key={runId} id={runId} />
      ) : (
        <p class="card empty">
          The model does the test once, here. If it passes, its steps are saved, and later runs need no model.
        </p>
      )}
    </div>
  );
}
