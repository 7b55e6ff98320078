// A run as it happens, on standard error.
import type { Events } from '../core/events.ts';
import { clip, plural } from '../core/text.ts';
import { Meter } from '../core/usage.ts';
import { duration, spending } from '../report/format.ts';
import { inFlags } from './flags.ts';
import { say } from './terminal.ts';

const LONGEST_LINE = 200;

/** Shows each step with what the run has spent so far, and each action's result. */
export function showSteps(events: Events): Events {
  let meter = new Meter();
  let step = 0;
  let title = '';
  return events
    .on('run:start', () => {
      [meter, step] = [new Meter(), 0];
    })
    .on('model', (call) => meter.record(call))
    .on('observation', ({ observation }) => {
      title = clip(observation.title || observation.url, 60);
    })
    .on('decision', ({ decision: { source, note } }) => {
      const facts = [source, meter.usage.calls > 0 && spending(meter.usage)].filter(Boolean).join(' · ');
      say(['bold', `Step ${++step}`], ` ${title}  `, ['dim', facts]);
      if (note) say(['dim', `  ${firstLine(note)}`]);
    })
    .on('action', ({ action, result: { ok, message, durationMs = 0 } }) => {
      // The command prints the outcome itself.
      if (ok && action.command === 'finish') return;
      say(ok ? ['green', '  ✓ '] : ['red', '  ✗ '], firstLine(message), ['dim', `  ${duration(durationMs)}`]);
    })
    .on('blocked', ({ reason }) => say(['yellow', '  ! '], firstLine(`Blocked: ${reason}.`)))
    .on('download', ({ download }) => say(['green', '  ↓ '], download.path))
    .on('recovery', ({ kind, remedy }) => say(['dim', `  Recovering from ${kind}: ${remedy}`]))
    .on('replay', ({ recording, outcome, reason = '' }) =>
      say(['dim', `  Recording ${recording}: ${outcome}. ${firstLine(reason)}`]),
    );
}

export function firstLine(message: string): string {
  const [first = '', ...more] = inFlags(message).split('\n');
  return clip(first, LONGEST_LINE) + (more.length ? ` (${plural(more.length, 'more line')})` : '');
}
