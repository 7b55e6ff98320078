import { messageOf } from '../../../core/errors.ts';
import { actionLabel } from '../../../report/step-display.ts';
import type { Approval } from '../schemas.ts';
import type { Api } from './api.ts';
import { button, errorLine, h, tag } from './dom.ts';

/** Asks whether an action may be done. Nothing in it is cut short, and nothing takes the focus by itself. */
export function approvalCard(api: Api, { id, action, element, risk, destination }: Approval): HTMLElement {
  const { line, attempt } = errorLine();
  const draft = h('textarea', {
    className: 'code',
    rows: 6,
    spellcheck: false,
    value: JSON.stringify(action, null, 2),
  });
  const editor = h('label', { hidden: true }, 'Action, as JSON', draft);
  const answer = (verdict: () => unknown) => (): Promise<void> =>
    attempt(() => api.send(`chat/approvals/${id}`, { answer: verdict() }));

  const allow = button(
    'Allow',
    answer(() => (editor.hidden ? 'allow' : parse(draft.value))),
    'main',
  );
  const edit = button('Edit', () => {
    editor.hidden = !editor.hidden;
    allow.textContent = editor.hidden ? 'Allow' : 'Do this instead';
    edit.textContent = editor.hidden ? 'Edit' : 'Cancel edit';
    draft.focus();
  });
  return h(
    'section',
    { className: 'card stack asking', ariaLabel: 'Approval' },
    h('div', 'row', h('h2', 'grow', 'Allow this action?'), risk !== 'none' && tag(`risk: ${risk}`, 'risk')),
    h('code', {}, actionLabel(action, element)),
    element?.row && h('p', 'quiet', `In the row: ${element.row}`),
    destination && h('p', 'quiet', `Leads to ${destination}`),
    editor,
    line,
    h(
      'div',
      'row',
      allow,
      edit,
      button(
        'Deny',
        answer(() => 'deny'),
        'danger',
      ),
    ),
  );
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`That is not JSON: ${messageOf(error)}`);
  }
}
