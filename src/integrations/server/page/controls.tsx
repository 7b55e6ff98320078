// The small parts that every screen is made of.
import type { ComponentChildren, Ref, VNode } from 'preact';
import { inPlainWords } from '../plain-words.ts';
import { useAttempt } from './hooks.ts';

export function Tag({ text, kind = text }: { text: string; kind?: string }): VNode {
  return <span class={`tag ${kind}`}>{text}</span>;
}

export function Problem({ text }: { text: string | false | undefined }): VNode | null {
  return text ? (
    <p class="problem" role="alert">
      {inPlainWords(text)}
    </p>
  ) : null;
}

interface ButtonProps {
  children: ComponentChildren;
  onPress(): unknown;
  kind?: 'main' | 'danger';
  disabled?: boolean;
  label?: string;
}

/** It waits for its work, and shows beside itself what that throws. */
export function Button({ children, onPress, kind, disabled, label }: ButtonProps): VNode {
  const { attempt, error } = useAttempt();
  // The second half of a double click could land on the next approval, unread.
  const onClick = ({ detail }: MouseEvent): void => void (detail > 1 || attempt(onPress));
  return (
    <>
      <button type="button" class={kind} disabled={disabled} aria-label={label} onClick={onClick}>
        {children}
      </button>
      <Problem text={error} />
    </>
  );
}

interface FieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
  /** With this it takes several lines. */
  rows?: number;
  placeholder?: string;
  required?: boolean;
  inputMode?: 'url';
  class?: string;
  /** Enter sends the form, and Shift+Enter makes a new line. */
  sendsOnEnter?: boolean;
  areaRef?: Ref<HTMLTextAreaElement>;
}

export function Field({ label, onChange, rows, class: kind, sendsOnEnter, areaRef, ...shared }: FieldProps): VNode {
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void => onChange(currentTarget.value);
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void => {
    if (!sendsOnEnter || event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is a control
    <label class={kind}>
      {label}
      {rows ? (
        <textarea {...shared} rows={rows} ref={areaRef} onInput={onInput} onKeyDown={onKeyDown} />
      ) : (
        <input {...shared} onInput={onInput} />
      )}
    </label>
  );
}

/** A handler for a form's `onSubmit`. */
export function submitting(send: () => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    void send();
  };
}

/** Named lists of lines. An empty one is left out. */
export function Facts({ facts }: { facts: Array<[name: string, lines: string[]]> }): VNode {
  return (
    <dl class="stack facts">
      {facts.map(
        ([name, lines]) =>
          lines.length > 0 && (
            <div key={name}>
              <dt class="quiet">{name}</dt>
              {lines.map((line, index) => (
                <dd key={index}>{line}</dd>
              ))}
            </div>
          ),
      )}
    </dl>
  );
}
