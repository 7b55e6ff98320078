// The form for a goal, and the one for an answer. They are apart, so that what was typed for one is never sent as the other.
import type { RefObject, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ConfirmMode } from '../options.ts';
import type { Status } from '../schemas.ts';
import { Button, Field, Problem, submitting } from './controls.tsx';
import { useAttempt, useKept, useService } from './hooks.ts';

type Question = NonNullable<Status['question']>;

const MODES: Record<ConfirmMode, string> = { never: 'Never', risky: 'Risky actions', always: 'Every action' };
const NO_MODEL = 'This service has no model, so it cannot take a goal. Ask whoever runs it to name one.';
const NO_GOAL = { message: '', url: '' };

/** `activeId` is that of the conversation's run, while it is at work. */
export function Composer({ activeId }: { activeId: string | undefined }): VNode {
  const { api, status } = useService();
  const [draft, setDraft] = useKept<{ to: Question; text: string } | null>(sessionStorage, 'answer', null);
  const { attempt, isBusy, error } = useAttempt();
  const question = draft?.to ?? (activeId ? undefined : status.question);
  const field = useFocus(question?.id);
  if (!question) return <GoalForm activeId={activeId} />;

  const isLate = question.id !== status.question?.id && !isBusy;
  const send = async (): Promise<void> => {
    await api.post('chat', { message: draft?.text, answers: question.id, wait: false });
    setDraft(null);
  };
  const stop = (): Promise<void> => api.post('chat/stop', { runId: question.runId }).then(() => setDraft(null));
  return (
    <form class="card stack asking" onSubmit={submitting(() => isLate || attempt(send))}>
      <p role="status" class="lines">
        The agent asks: {question.text}
      </p>
      <Field
        label="Answer"
        rows={2}
        required
        sendsOnEnter
        areaRef={field}
        value={draft?.text ?? ''}
        onChange={(text) => setDraft(text ? { to: question, text } : null)}
      />
      <Problem
        text={isLate ? 'This question is no longer waiting: it was answered elsewhere, or its run was stopped.' : error}
      />
      <div class="row">
        <button type="submit" class="main" disabled={isLate || isBusy}>
          Send answer
        </button>
        {isLate ? (
          <Button onPress={() => setDraft(null)}>Discard</Button>
        ) : (
          <Button kind="danger" onPress={stop}>
            Stop
          </Button>
        )}
      </div>
    </form>
  );
}

function GoalForm({ activeId }: { activeId: string | undefined }): VNode {
  const { api, status } = useService();
  const [goal, setGoal] = useKept(sessionStorage, 'goal', NO_GOAL);
  const [chosen, setChosen] = useKept(localStorage, 'confirm', 'risky');
  const { attempt, isBusy, error } = useAttempt();
  const isIdle = !activeId && !isBusy;
  const field = useFocus(isIdle);

  const modes = Object.entries(MODES).slice(Object.keys(MODES).indexOf(status.confirm ?? 'never'));
  const mode = modes.some(([name]) => name === chosen) ? chosen : status.confirm;
  const send = async (): Promise<void> => {
    const url = goal.url.trim() || undefined;
    const confirm = status.confirm ? mode : undefined;
    // Until its first page is open the goal may yet be refused, and must then still be here.
    await api.post('chat', { message: goal.message, url, confirm, answers: null, wait: 'start' });
    setGoal(NO_GOAL);
  };
  return (
    <form class="card stack" onSubmit={submitting(() => isIdle && status.model && attempt(send))}>
      {!status.model && <p role="status">{NO_MODEL}</p>}
      {/* During a run the room is better spent on that. */}
      <div class="stack" hidden={!isIdle}>
        <Field
          label="Goal"
          rows={2}
          required
          sendsOnEnter
          areaRef={field}
          placeholder="What should be done?"
          value={goal.message}
          onChange={(message) => setGoal({ ...goal, message })}
        />
        <div class="row fields">
          <Field
            label="Start at"
            class="grow"
            inputMode="url"
            placeholder="Where the browser is"
            value={goal.url}
            onChange={(url) => setGoal({ ...goal, url })}
          />
          {status.confirm && (
            <label>
              Ask me before
              <select onChange={({ currentTarget }) => setChosen(currentTarget.value)}>
                {modes.map(([name, label]) => (
                  <option key={name} value={name} selected={name === mode}>
                    {label}
                  </option>
                ))}
              </select>
            </label>
          )}
        </div>
      </div>
      <Problem text={error} />
      <div class="row">
        <button type="submit" class="main" disabled={!isIdle || !status.model}>
          Start
        </button>
        <Button kind="danger" disabled={!activeId} onPress={() => api.post('chat/stop', { runId: activeId })}>
          Stop
        </Button>
        {!isIdle && (
          <p class="quiet">
            {status.approvals.some(({ runId }) => runId === activeId) ? 'Waiting for you' : 'Working…'}
          </p>
        )}
      </div>
    </form>
  );
}

/** A field that takes the focus whenever `turn` changes to something. */
function useFocus(turn: unknown): RefObject<HTMLTextAreaElement | null> {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (turn) field.current?.focus({ preventScroll: true });
  }, [turn]);
  return field;
}
