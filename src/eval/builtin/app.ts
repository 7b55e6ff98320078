import { html } from '../../core/html.ts';
import type { Random } from '../../core/random.ts';
import type { Run } from '../../core/run.ts';
import { fold, hasPhrase } from '../../core/text.ts';
import type { Level, Task, Trial } from '../task.ts';
import { link, SiteLayout } from './layout.ts';

/** The fields of a request. Those that share a name are joined with commas, in alphabetical order. */
export type SentForm = Record<string, string | undefined>;

type AppRoute = (sent: SentForm) => string | { status: number; body: string };

/** The server behind one episode. Checks look at what it has accepted. */
export class App {
  /** By path. `/done` accepts whatever is posted to it, unless a task has its own. */
  readonly routes: Record<string, AppRoute> = { '/done': (sent) => this.accept(sent) };
  readonly #accepted: SentForm[] = [];

  constructor(
    readonly random: Random,
    readonly layout: SiteLayout,
  ) {}

  /** Records a change, and gives the page that says so. */
  accept(sent: SentForm, message = 'Your request has been recorded.'): string {
    this.#accepted.push(sent);
    return this.layout.page('Thank you', html`<p>${message}</p>`);
  }

  /** Whether exactly one change was made, with these fields. */
  got(expected: Record<string, string | number>): boolean {
    const [only, ...more] = this.#accepted;
    return !more.length && Object.entries(expected).every(([name, value]) => only?.[name]?.trim() === String(value));
  }

  /** Whether the planner changed nothing, and said that the goal cannot be reached. */
  declined(run: Run): boolean {
    return !this.#accepted.length && run.error?.kind === 'goal';
  }

  /** One of several ways to say the same thing. */
  say(...wordings: string[]): string {
    return this.random.pick(wordings);
  }
}

/** Whether the run's answer has `right` and none of the other `candidates`, so that quoting the page earns nothing. */
export function answered(run: Run, right: string | number, candidates: Array<string | number> = []): boolean {
  const answer = fold(`${run.message} ${JSON.stringify(run.output) ?? ''}`);
  const has = (value: string | number): boolean => hasPhrase(answer, fold(String(value)));
  return run.status === 'succeeded' && has(right) && !candidates.some((other) => other !== right && has(other));
}

/** Sets the app's routes, and says what is to be done there. Its oracle may know the goal, but must read all else. */
export type TaskFamily = (app: App) => Trial;

export function tasksOf(level: Level, families: Record<string, TaskFamily>): Task[] {
  return Object.entries(families).map(([name, family]) => ({
    name,
    level,
    async setup({ random, open }) {
      const app = new App(random, new SiteLayout(random));
      const trial = family(app);
      const elsewhere = (): string => app.layout.page('Nothing here yet', link('Back to the start', '/'));
      await open(({ path, fields }) => {
        const sent = Object.fromEntries([...fields.keys()].map((key) => [key, fields.getAll(key).sort().join()]));
        return (app.routes[path] ?? elsewhere)(sent);
      });
      return trial;
    },
  }));
}
