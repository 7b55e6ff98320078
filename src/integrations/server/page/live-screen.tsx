import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { plural } from '../../../core/text.ts';
import type { ChatMessage } from '../conversation.ts';
import { inPlainWords } from '../plain-words.ts';
import { path } from './api.ts';
import { Approvals } from './approval-card.tsx';
import { Composer } from './composer.tsx';
import { Button, Problem, Tag } from './controls.tsx';
import { useLoaded, useService } from './hooks.ts';
import { Downloads, RunView } from './run-view.tsx';

/** The conversation, beside its latest run. */
export function LiveScreen(): VNode {
  const { api, status } = useService();
  const { value, error } = useLoaded<{ messages: ChatMessage[]; unreadable: unknown[] }>('chat/history');
  const { messages = [], unreadable = [] } = value ?? {};
  const active = status.runs.find(({ kind }) => kind === 'chat');
  const last = messages.at(-1);
  const runId = active?.id ?? status.question?.runId ?? (last?.status === 'rejected' ? undefined : last?.runId);

  const thread = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => thread.current?.scrollTo(0, thread.current.scrollHeight), [last?.id]);
  const clear = (): unknown => confirm('Clear the conversation? Its runs stay in History.') && api.post('chat/clear');
  return (
    <div class="pair uneven">
      <div class="stack">
        {messages.length > 0 && (
          <section class="card stack" aria-label="Conversation">
            <div class="row">
              <h2 class="grow">Conversation</h2>
              <Button onPress={clear} disabled={Boolean(active)}>
                Clear
              </Button>
            </div>
            <ol class="thread" ref={thread} aria-live="polite">
              {messages.map((message) => (
                <Message key={message.id} {...message} />
              ))}
            </ol>
          </section>
        )}
        <Problem text={error} />
        <Problem text={unreadable.length > 0 && `${plural(unreadable.length, 'message')} could not be read.`} />
        <Approvals runId={runId} />
        <Composer activeId={active?.id} />
      </div>
      {runId ? (
        <RunView key={runId} id={runId} isBare />
      ) : (
        <p class="card empty">Give a goal, and the page will show here.</p>
      )}
    </div>
  );
}

function Message({ role, text, runId, status = '', downloads }: ChatMessage): VNode {
  if (role === 'user') return <li class="said">{text}</li>;
  // An answer or a question is in the model's own words.
  const isOwnWords = status === 'succeeded' || status === 'paused';
  return (
    <li class="replied stack">
      <p>{isOwnWords ? text : inPlainWords(text)}</p>
      <Downloads runId={runId} filenames={downloads} />
      {status !== 'paused' && (
        <p class="row quiet">
          {status === 'rejected' ? (
            <Tag text="not started" kind="failed" />
          ) : (
            <>
              <Tag text={status} />
              <a href={path`#/runs/${runId}`}>See its steps</a>
            </>
          )}
        </p>
      )}
    </li>
  );
}
