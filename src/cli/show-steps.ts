// A run as it happens, on standard error.
import type { Events } from '../core/events.ts';
import type { Observation } from '../core/observation.ts';
import { clip, plural } from '../core/text.ts';
import { Meter } from '../core/usage.ts';
import { displayAction, displayStep } from '../report/step-display.ts';
import { withFlagNames } from './flags.ts';
import { printStderr } from './terminal.ts';

const LONGEST_LINE = 200;

/** Shows each step with what the run has spent so far, and each action's result. */
export function showSteps(events: Events): Events {
  let meter = new Meter();
  let step = 0;
  let observation: Observation | undefined;
  return events
    .on('run:start', () => {
      [meter, step] = [new Meter(), 0];
    })
    .on('model', (call) => meter.record(call))
    .on('observation', (event) => {
      observation = event.observation;
    })
    .on('decision', ({ decision }) => {
      if (!observation) return;
      const usage = meter.usage.calls > 0 ? meter.usage : undefined;
      const { title, tags, figures, note } = displayStep({ observation, decision, results: [], usage });
      printStderr(['bold', `Step ${++step}`], ` ${clip(title, 60)}  `, [
        'dim',
        [...tags, figures].filter(Boolean).join(' · '),
      ]);
      if (note) printStderr(['dim', `  ${firstLine(note)}`]);
    })
    .on('action', ({ action, result }) => {
      // The command prints the outcome itself.
      if (result.ok && action.command === 'finish') return;
      const { message, duration = '' } = displayAction(action, result);
      printStderr(result.ok ? ['green', '  ✓ '] : ['red', '  ✗ '], firstLine(message), ['dim', `  ${duration}`]);
    })
    .on('blocked', ({ reason }) => printStderr(['yellow', '  ! '], firstLine(`Blocked: ${reason}.`)))
    .on('download', ({ download }) => printStderr(['green', '  ↓ '], download.path))
    .on('recovery', ({ kind, remedy }) => printStderr(['dim', `  Recovering from ${kind}: ${remedy}`]))
    .on('replay', ({ recording, outcome, reason = '' }) =>
      printStderr(['dim', `  Recording ${recording}: ${outcome}. ${firstLine(reason)}`]),
    );
}

export function firstLine(message: string): string {
  const [first = '', ...more] = withFlagNames(message).split('\n');
  return clip(first, LONGEST_LINE) + (more.length ? ` (${plural(more.length, 'more line')})` : '');
}
