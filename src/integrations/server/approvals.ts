import { randomUUID } from 'node:crypto';
import type { AnyAction } from '../../core/action.ts';
import { abortable } from '../../core/deadline.ts';
import { HttpError } from '../../http/http-error.ts';
import type { ProposedAction } from '../../safety/confirm.ts';
import type { Approval } from './schemas.ts';

export type ApprovalAnswer = 'allow' | 'deny' | AnyAction;

/** The actions that are waiting for a person. Each has an id of its own, so a late answer cannot allow the next. */
export class PendingApprovals {
  readonly #open = new Map<string, { approval: Approval; settle(verdict: ApprovalAnswer): void }>();

  constructor(private readonly onChange: () => void) {}

  get waiting(): Approval[] {
    return [...this.#open.values()].map(({ approval }) => approval);
  }

  async ask(request: ProposedAction & { runId?: string }, signal: AbortSignal | undefined): Promise<ApprovalAnswer> {
    const { runId, action, risk, element, destination } = request;
    const approval = { id: randomUUID(), runId, action, risk, element, destination };
    const answered = new Promise<ApprovalAnswer>((settle) => this.#open.set(approval.id, { approval, settle }));
    this.onChange();
    try {
      return await abortable(answered, signal);
    } finally {
      this.#open.delete(approval.id);
      this.onChange();
    }
  }

  answer(id: string, verdict: ApprovalAnswer): void {
    const open = this.#open.get(id);
    if (!open) throw new HttpError('not_found', 'That approval is not waiting; it may have been answered.');
    this.#open.delete(id);
    open.settle(verdict);
  }
}
