import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AnyAction } from '../../../core/action.ts';
import { messageOf } from '../../../core/errors.ts';
import type { PageElement } from '../../../core/observation.ts';
import { clip } from '../../../core/text.ts';
import { actionLabel, displayAction } from '../../../report/step-display.ts';
import type { Approval } from '../schemas.ts';
import { path } from './api.ts';
import { Button, Field, Tag } from './controls.tsx';
import { useService } from './hooks.ts';
import { CloseUp } from './picture.tsx';

/** The actions of a run that wait for a person. */
export function Approvals({ runId }: { runId: string | undefined }): VNode {
  const waiting = useService().status.approvals.filter((approval) => approval.runId === runId);
  return (
    <div class="stack" aria-live="polite">
      {waiting.map((approval) => (
        <ApprovalCard key={approval.id} {...approval} />
      ))}
    </div>
  );
}

/** Nothing in it is cut short, and nothing takes the focus by itself. */
function ApprovalCard({ id, runId = '', action, element, risk, destination }: Approval): VNode {
  const { api, runs } = useService();
  const { screenshot, current, done = [] } = runs[runId] ?? {};
  const [draft, setDraft] = useState<string>();
  const answer = (verdict: unknown): Promise<void> => api.post(path`chat/approvals/${id}`, { answer: verdict });
  // The picture for an approval has the boxes of its targets alone. A point is its own mark.
  const marks = [
    ...Object.values(screenshot?.boxes ?? {}),
    ...displayAction(action, undefined, undefined, screenshot).outlines,
  ];
  return (
    <section class="card stack asking" aria-label="Approval">
      <div class="row">
        <h2 class="grow">{draft === undefined ? 'Allow this action?' : 'What should be done instead?'}</h2>
        {risk !== 'none' && <Tag text={`risk: ${risk}`} kind="risk" />}
      </div>
      {/* The row and the picture are those of what was proposed, and would mislead beside an edit. */}
      {draft === undefined ? (
        <>
          <code>{actionLabel(action, element)}</code>
          {element?.row && <p>In the row: {element.row}</p>}
          {destination && <p class="quiet">Leads to {destination}</p>}
          {screenshot && marks.length > 0 && (
            <CloseUp screenshot={screenshot} marks={marks} alt="The target, on the page as it is now" />
          )}
        </>
      ) : (
        <ActionEditor
          draft={draft}
          onChange={setDraft}
          elements={(current ?? done.at(-1))?.observation.elements ?? []}
          proposed={action.target}
          element={element}
        />
      )}
      <div class="row">
        <Button kind="main" onPress={() => answer(draft === undefined ? 'allow' : parse(draft))}>
          {draft === undefined ? 'Allow' : 'Do this instead'}
        </Button>
        <Button onPress={() => setDraft(draft === undefined ? format(action) : undefined)}>
          {draft === undefined ? 'Edit' : 'Cancel edit'}
        </Button>
        <Button kind="danger" onPress={() => answer('deny')}>
          Deny
        </Button>
      </div>
    </section>
  );
}

interface EditorProps extends Pick<Approval, 'element'> {
  draft: string;
  onChange(draft: string): void;
  elements: PageElement[];
  proposed: unknown;
}

/** The fields for the target and the text only rewrite the JSON, which is what is sent. */
function ActionEditor({ draft, onChange, elements, proposed, element }: EditorProps): VNode {
  let action: AnyAction | undefined;
  try {
    action = parse(draft);
  } catch {
    // It is being typed.
  }
  const change = (fields: Partial<AnyAction>): void => onChange(format({ ...action, ...fields }));
  const chosen = JSON.stringify(action?.target) === JSON.stringify(proposed) ? element?.id : action?.target;
  return (
    <>
      {action?.target !== undefined && (
        <label>
          Do it to
          <select onChange={({ currentTarget }) => change({ target: currentTarget.value })}>
            {!elements.some(({ id }) => id === chosen) && (
              <option selected disabled>
                What is written below
              </option>
            )}
            {elements.map(({ id, role, name, row }) => (
              <option key={id} value={id} selected={id === chosen}>
                {clip(`${role} "${name}"${row ? ` in ${row}` : ''}`, 120)}
              </option>
            ))}
          </select>
        </label>
      )}
      {typeof action?.text === 'string' && (
        <Field label="Text to enter" rows={1} value={action.text} onChange={(text) => change({ text })} />
      )}
      <Field label="Action, as JSON" class="code" rows={5} value={draft} onChange={onChange} />
    </>
  );
}

function format(action: object): string {
  return JSON.stringify(action, null, 2);
}

function parse(json: string): AnyAction {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`That is not JSON: ${messageOf(error)}`);
  }
}
