import type { ComponentChildren, VNode } from 'preact';
import { placeholdersIn } from '../../../core/placeholders.ts';
import type { TestDescription } from '../tests/test-format.ts';
import { Field, Problem, submitting } from './controls.tsx';
import { useAttempt } from './hooks.ts';

/** A test as it is typed. */
export interface TestDraft extends Omit<TestDescription, 'url' | 'expect'> {
  url: string;
  /** A text to a line. */
  expect: string;
}

export const NO_TEST: TestDraft = { name: '', description: '', url: '', expect: '', variables: {} };

interface TestFormProps {
  title: string;
  draft: TestDraft;
  onChange(draft: TestDraft): void;
  /** Is given what is to be sent. */
  onSubmit(test: Partial<TestDescription>): Promise<void>;
  submitLabel: string;
  /** Shows only what can change without a new recording. */
  isEdit?: boolean;
  disabled?: boolean;
  /** More buttons. */
  children?: ComponentChildren;
}

export function TestForm({
  title,
  draft,
  onChange,
  onSubmit,
  submitLabel,
  isEdit,
  disabled,
  children,
}: TestFormProps): VNode {
  const { attempt, isBusy, error } = useAttempt();
  const bound = (name: keyof Omit<TestDraft, 'variables'>): { value: string; onChange(text: string): void } => ({
    value: draft[name],
    onChange: (text) => onChange({ ...draft, [name]: text }),
  });
  const { description, variables } = draft;
  const placeholders = [...new Set(placeholdersIn(`${description} ${draft.url} ${draft.expect}`))];
  const send = (): Promise<void> => {
    const name = draft.name.trim() || undefined;
    const expect = draft.expect.split('\n').filter((line) => line.trim());
    if (isEdit) return onSubmit({ name, expect });
    // A name with no value may be that of one of the service's secrets. A value whose field has gone may be a password.
    const isGiven = ([name, value]: [string, unknown]): boolean => value !== '' && placeholders.includes(name);
    const filled = Object.fromEntries(Object.entries(variables).filter(isGiven));
    return onSubmit({ name, expect, description, url: draft.url.trim() || undefined, variables: filled });
  };
  return (
    <form class="card" aria-label={title} onSubmit={submitting(() => attempt(send))}>
      <fieldset class="stack" disabled={disabled || isBusy}>
        <h2>{title}</h2>
        {!isEdit && (
          <>
            <Field
              label="What to do, and what should happen"
              rows={3}
              required
              placeholder="Add a lamp to the basket and pay. The order is confirmed."
              {...bound('description')}
            />
            <Field label="Start at" inputMode="url" placeholder="Where the browser in Live is" {...bound('url')} />
          </>
        )}
        <Field label="Text that the page must show at the end, one to a line" rows={2} {...bound('expect')} />
        {!isEdit &&
          placeholders.map((name) => (
            <Field
              key={name}
              label={`Value of {{${name}}}`}
              value={String(variables[name] ?? '')}
              onChange={(value) => onChange({ ...draft, variables: { ...variables, [name]: value } })}
            />
          ))}
        <Field label="Name" required={isEdit} placeholder="By default, the description" {...bound('name')} />
        <Problem text={error} />
        <div class="row">
          <button type="submit" class="main">
            {submitLabel}
          </button>
          {children}
        </div>
      </fieldset>
    </form>
  );
}
