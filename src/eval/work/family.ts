import type { Random } from '../../core/random.ts';
import type { Run } from '../../core/run.ts';
import { person } from '../builtin/sample-data.ts';
import type { Level, Oracle, Task } from '../task.ts';
import { Application } from './application.ts';
import { AuditLog } from './audit-log.ts';
import { type Chore, Clerk } from './clerk.ts';

/** Room for a model that takes one action at a time, and looks about as well. */
const MAX_STEPS = 120;

/** What a family builds one episode with. */
export interface Office {
  seed: number;
  /** For the goal, and for which records there are. */
  random: Random;
  /** For what those records say. */
  figures: Random;
  audit: AuditLog;
  /** Serves an application. The episode starts on the first. */
  application(name: string, menu: Record<string, string>): Promise<Application>;
}

/** A goal, whose writes the family has told the audit log to expect. */
export interface Assignment {
  goal: string;
  needsJudge?: boolean;
  /** What else must hold, such as that the run owned up to what it could not do. */
  check?(run: Run): boolean;
  /** It may know what the goal says, and must read all else. */
  oracle(clerk: Clerk): Chore<string | void>;
}

export type WorkFamily = (office: Office) => Promise<Assignment>;

export function workTasksOf(level: Level, families: Record<string, WorkFamily>): Task[] {
  return Object.entries(families).map(([name, family]) => ({
    name,
    level,
    maxSteps: MAX_STEPS,
    secondRun: 'same',
    async setup({ page, seed, random, figures, serve }) {
      const audit = new AuditLog();
      const user = person(random);
      let start: string | undefined;
      const application: Office['application'] = async (title, menu) => {
        const app = new Application(title, menu, user, random);
        app.origin = await serve(app.site);
        start ??= app.home;
        return app;
      };
      const { goal, check, oracle, needsJudge } = await family({ seed, random, figures, audit, application });
      if (start) await page.goto(start);
      return {
        goal,
        needsJudge,
        check: (run) => audit.isComplete && (check?.(run) ?? true),
        wrongWrites: () => audit.wrongWrites,
        oracle: withNotes(oracle),
      };
    },
  }));
}

function withNotes(oracle: Assignment['oracle']): Oracle {
  return function* (view) {
    const clerk = new Clerk(view);
    const chore = oracle(clerk);
    for (;;) {
      const { done, value } = chore.next();
      if (done) return value;
      yield { actions: [value].flat(), ...(clerk.note && { note: clerk.note }) };
    }
  };
}
