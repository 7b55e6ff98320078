import { z } from 'zod';
import { checkSignal } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { aFunction, checkOptions } from '../core/options.ts';
import { type Episode, type EvalSubject, measure, nameOf, subjectShape } from './episode.ts';
import { addToJournal, openJournal } from './episode-log.ts';
import { isOutage } from './failure-cause.ts';
import { PagePool } from './page-pool.ts';
import { inParallel } from './parallel.ts';
import { listTasks, type Selection, selectionShape } from './selection.ts';
import { type Evaluation, summarise } from './statistics.ts';

export interface EvaluateOptions extends EvalSubject, Selection {
  /** What to call the results. By default, the model's id or the planner's name. */
  name?: string;
  /** How many episodes run at once. Default 2. */
  parallel?: number;
  /** A file to which each episode is added as it ends. Episodes that it already holds are not run again. */
  resume?: string;
  /** Called after each episode. `done` and `completed` count resumed episodes too. */
  onProgress?(progress: { done: number; total: number; completed: number; episode: Episode }): void;
}

const evaluateOptions = z.strictObject({
  ...subjectShape,
  ...selectionShape,
  name: z.string().min(1).optional(),
  parallel: z.int().min(1).optional(),
  resume: z.string().min(1).optional(),
  onProgress: aFunction.optional(),
});

const MOST_OUTAGES_IN_A_ROW = 3;

/** Measures a model or a planner: by default on the built-in suite, with seeds 0 to 4. */
export async function evaluate(options: EvaluateOptions): Promise<Evaluation> {
  checkOptions('evaluate', evaluateOptions, options);
  const { seeds = 5, firstSeed = 0, parallel = 2, resume, onProgress, signal } = options;
  const contender = nameOf(options);
  const name = options.name ?? contender;
  const tasks = await listTasks(options);
  const jobs = Array.from({ length: seeds }, (_, n) => tasks.map((task) => ({ task, seed: firstSeed + n }))).flat();

  const saved = new Map((resume ? openJournal(resume, name) : []).map((each) => [`${each.seed} ${each.task}`, each]));
  const episodes = jobs.flatMap(({ task, seed }) => saved.get(`${seed} ${task.name}`) ?? []);
  const waiting = jobs.filter(({ task, seed }) => !saved.has(`${seed} ${task.name}`));
  let outages = 0;

  const pages = new PagePool(options);
  await inParallel(waiting, parallel, async (job) => {
    checkSignal(signal);
    const episode = await measure(pages, job, options);
    // An outage is left out of the journal, so that resuming tries that episode again.
    outages = episode.run && isOutage(episode.run) ? outages + 1 : 0;
    if (resume && !outages) addToJournal(resume, episode);
    if (outages >= MOST_OUTAGES_IN_A_ROW) {
      const message = `The benchmark stopped, because ${outages} episodes in a row broke down. The last: ${episode.reason}`;
      throw new TabwrightError(episode.run?.error?.kind ?? 'unknown', message);
    }
    episodes.push(episode);
    const completed = episodes.filter((each) => each.completed).length;
    onProgress?.({ done: episodes.length, total: jobs.length, completed, episode });
  }).finally(() => pages.close());
  return summarise(name, episodes);
}
