import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Screenshot } from '../../../core/observation.ts';
import type { Step } from '../../../core/step.ts';
import { clip, plural } from '../../../core/text.ts';
import { dollars, duration, spending } from '../../../report/format.ts';
import { displayStep } from '../../../report/step-display.ts';
import { inPlainWords } from '../plain-words.ts';
import type { RunListItem, ServiceRun, TestFailure } from '../schemas.ts';
import { path } from './api.ts';
import { Approvals } from './approval-card.tsx';
import { Button, Facts, Problem, Tag } from './controls.tsx';
import { useLoaded, useService } from './hooks.ts';
import { Picture } from './picture.tsx';

/**
 * A run's steps, and the screenshot of the one that is chosen. While it is in progress that comes from its events, and
 * afterwards from its record. A run that `isBare` leaves its approvals, its files and Stop to the screen around it.
 */
export function RunView({ id, isBare }: { id: string; isBare?: boolean }): VNode {
  const { api, status, runs, isLost } = useService();
  const active = status.runs.find((run) => run.id === id);
  // A record is large, and of one that has ended only a paused one changes.
  const stored = useLoaded<ServiceRun>(active ? undefined : path`runs/${id}`, `${isLost} ${status.question?.id}`);
  const [chosen, setChosen] = useState<number>();
  const [run, progress] = [stored.value, runs[id]];
  const steps = run?.steps ?? [...(progress?.done ?? []), ...(progress?.current ? [progress.current] : [])];

  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    if (chosen === undefined) list.current?.scrollTo(0, list.current.scrollHeight);
  }, [steps.length, chosen]);
  if (!run && (stored.error || !progress))
    return <Problem text={stored.error && (progress?.rejection ?? stored.error)} />;

  const test = run?.test ?? active?.test;
  const isAsking = status.approvals.some(({ runId }) => runId === id);
  const ending = chosen === undefined ? run?.failure?.screenshot : undefined;
  const shown = ending ? undefined : (chosen ?? steps.length - 1);
  const figures = run
    ? [duration(run.durationMs), spending(run.usage)]
    : progress?.costUsd
      ? [dollars(progress.costUsd)]
      : [];
  const saveReport = async (): Promise<void> => {
    await api.post('reports/generate', { runId: id });
    await api.save(path`reports/${id}`, `tabwright-${id}.html`);
  };
  return (
    <div class="run">
      <div>
        <div class="stack about">
          <section class="card stack" aria-label="Outcome">
            <div class="row">
              <h2 class="grow lines">{run?.goal ?? progress?.goal}</h2>
              <RunStatus status={run?.status ?? 'running'} test={test} />
            </div>
            {run?.failure ? (
              <Failure {...run.failure} />
            ) : (
              run && <p class="lines">{run.status === 'succeeded' ? run.message : inPlainWords(run.message)}</p>
            )}
            {run?.output !== undefined && <pre>{JSON.stringify(run.output, null, 2)}</pre>}
            {run && !isBare && <Downloads runId={id} filenames={run.downloads.map(({ filename }) => filename)} />}
            <div class="row">
              <p class="quiet grow">{[plural(steps.length, 'step'), ...figures].join(' · ')}</p>
              {run && <Button onPress={saveReport}>Save report</Button>}
              {active && !isBare && (
                <Button kind="danger" onPress={() => api.post('chat/stop', { runId: id })}>
                  Stop
                </Button>
              )}
            </div>
          </section>
          {!isBare && <Approvals runId={id} />}
        </div>
        <figure class="card screen">
          {ending ? (
            <>
              <figcaption class="quiet">The page when the test failed</figcaption>
              <Picture screenshot={ending} alt="The page when the test failed" />
            </>
          ) : (
            <StepPicture
              step={steps[shown ?? 0]}
              number={(shown ?? 0) + 1}
              latest={isAsking && chosen === undefined ? progress?.screenshot : undefined}
            />
          )}
        </figure>
        <ol class="steps" aria-label="Steps" ref={list}>
          {steps.map((step, index) => (
            <StepEntry
              key={index}
              step={step}
              number={index + 1}
              isOver={!active || step !== progress?.current}
              isChosen={index === shown}
              onChoose={() => setChosen(index === chosen || (active && index === steps.length - 1) ? undefined : index)}
            />
          ))}
        </ol>
      </div>
    </div>
  );
}

/** A test passes, where any other run succeeds. */
export function RunStatus({ status, test }: Pick<RunListItem, 'status' | 'test'>): VNode {
  return <Tag text={test && status === 'succeeded' ? 'passed' : status} kind={status} />;
}

export function Downloads({ runId, filenames = [] }: { runId: string; filenames?: string[] }): VNode | null {
  const { api } = useService();
  if (!filenames.length) return null;
  return (
    <div class="row">
      {filenames.map((filename, index) => (
        <Button key={index} onPress={() => api.save(path`runs/${runId}/download?index=${index}`, filename)}>
          Save {filename}
        </Button>
      ))}
    </div>
  );
}

function Failure({ summary, after, requests, errors }: TestFailure): VNode {
  const facts: Array<[string, string[]]> = [
    ['The last thing done', after ? [after] : []],
    ['Requests that failed', requests],
    ['Errors in the console', errors],
  ];
  return (
    <section class="stack failure" aria-label="Failure">
      <p class="lines">{summary}</p>
      <Facts facts={facts} />
    </section>
  );
}

interface StepProps {
  step: Step;
  number: number;
  isOver: boolean;
  isChosen: boolean;
  onChoose(): void;
}

function StepEntry({ step, number, isOver, isChosen, onChoose }: StepProps): VNode {
  const { title, tags, note, actions } = displayStep(step);
  return (
    <li class={`card stack${isChosen ? ' chosen' : ''}`}>
      <div class="row">
        <h3 class="grow">
          <button type="button" aria-pressed={isChosen} onClick={onChoose}>{`${number}. ${clip(title, 80)}`}</button>
        </h3>
        {tags.map((text) => (
          <Tag key={text} text={text} kind="" />
        ))}
      </div>
      {note && <p class="quiet">{note}</p>}
      {!actions.length && !isOver && <p class="quiet">Deciding…</p>}
      {actions.map(({ state, label, code = '', message, pageErrors }, index) => {
        const row = step.results[index]?.element?.row;
        return (
          <div key={index} class={`action ${state}`}>
            <code>{clip(`${label} ${code}`.trim(), 300)}</code>
            {row && <p class="quiet">In the row: {clip(row, 300)}</p>}
            <p class="quiet">{state === 'skipped' && !isOver ? 'Not done yet.' : clip(inPlainWords(message), 300)}</p>
            {pageErrors.map((text) => (
              <p key={text} class="quiet problem">
                {text}
              </p>
            ))}
          </div>
        );
      })}
    </li>
  );
}

/** `latest` was taken for an approval, after the step's own. */
function StepPicture({ step, number, latest }: { step?: Step; number: number; latest?: Screenshot }): VNode {
  if (!step) return <p class="empty">There is no page to show.</p>;
  const screenshot = latest ?? step.screenshot;
  const when = `The page ${latest && step.results.length ? 'during' : 'before'} step ${number}`;
  const marks = latest
    ? Object.values(latest.boxes ?? {})
    : displayStep(step).actions.flatMap(({ outlines }) => outlines);
  return (
    <>
      <figcaption class="quiet">
        {when} · {step.observation.url}
      </figcaption>
      {screenshot ? (
        <Picture screenshot={screenshot} alt={when} marks={marks} />
      ) : (
        <p class="empty">This step has no screenshot.</p>
      )}
    </>
  );
}
