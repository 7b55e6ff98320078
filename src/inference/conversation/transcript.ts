// The messages of a conversation, made from a run's steps. The same steps always give the same messages, so each request
// extends the one before, in this process or in another that resumes the run.
import { createHash, type Hash } from 'node:crypto';
import type { ActionResult } from '../../core/action.ts';
import type { Message, Tool, ToolCall, ToolCallResult } from '../../core/model.ts';
import type { Observation, Screenshot } from '../../core/observation.ts';
import type { Step, Turn, TurnReply } from '../../core/step.ts';
import { clip } from '../../core/text.ts';
import { fence } from '../fence.ts';
import { describeStep, type HistoryBounds, LONGEST_LAST_RESULTS } from '../history.ts';
import { pictureParts, said, screenshotParts } from '../messages.ts';
import { inModelUnits, lastScreenshot, requestedScreenshot } from '../points.ts';
import { paragraphs, situation } from '../prompt.ts';
import { type StepQuestion, shortened } from '../step-question.ts';
import { describePage } from './page-changes.ts';
import { isRemark, remarkName } from './tools.ts';

/** A summary is sent once and then read from the cache, so it can tell more than the history of a single prompt. */
const SUMMARY: HistoryBounds = { steps: 60, tokens: 3_000 };
const COMPACTED = 'The earlier turns were dropped to make room. Your notes and latest steps are above.';
const NOTED = 'Noted.';

/** The index of the step at which the current conversation began. */
export function conversationStart(history: Step[]): number {
  return Math.max(
    0,
    history.findLastIndex(({ decision }) => decision.turn?.opens),
  );
}

export class Transcript {
  readonly messages: Message[] = [];
  readonly #hash: Hash;
  readonly #history: Step[];
  readonly #start: number;
  #today: string | undefined;

  /** The conversation up to the question of the step that is being decided, whose turn has no replies yet. */
  constructor(
    readonly system: string,
    readonly tools: Tool[],
    private readonly question: StepQuestion,
    turn: Turn,
  ) {
    const { history = [], observation, shown } = question;
    this.#hash = createHash('sha256').update(JSON.stringify([system, tools]));
    this.#history = history;
    this.#start = turn.opens ? history.length : conversationStart(history);
    for (const [index, step] of history.entries()) if (index >= this.#start) this.#addStep(step, index);
    this.#add([this.#ask(history.length, observation, turn, shown)]);
  }

  /** A turn's replies, with the answer to each that was not acted on. The last is answered by the next step's question. */
  exchange(replies: TurnReply[], isDecided: boolean): Message[] {
    return replies.flatMap((reply, index) => {
      const { text, calls, native } = reply;
      const content = text.trim() || !calls ? said('assistant', text.trim() || '(nothing)').content : [];
      const own: Message = { role: 'assistant', content, calls, native };
      return isDecided && index === replies.length - 1 ? [own] : [own, this.#askAgain(reply)];
    });
  }

  /** Stands for the conversation as it would be with `messages` added. */
  digestWith(messages: Message[]): string {
    return this.#hash.copy().update(JSON.stringify(messages)).digest('hex').slice(0, 16);
  }

  #add(messages: Message[]): void {
    this.messages.push(...messages);
    this.#hash.update(JSON.stringify(messages));
  }

  #addStep(step: Step, index: number): void {
    const { turn } = step.decision;
    const screenshot = step.observation.screenshot ?? requestedScreenshot(this.#history[index - 1]);
    this.#add([this.#ask(index, step.observation, turn, turn?.screenshot && screenshot)]);
    const exchange = this.exchange(this.#repliesOf(step, index), true);
    // APIs bind reasoning to all that came before it. That changes if a run is resumed with other instructions, say.
    const isIntact = turn?.digest === this.digestWith(exchange);
    this.#add(isIntact ? exchange : exchange.map(({ native: _, ...message }) => message));
  }

  /** A step that this model did not decide, such as a replayed one, appears as the calls that would have made it. */
  #repliesOf({ decision }: Step, index: number): TurnReply[] {
    if (decision.turn) return decision.turn.replies;
    const { actions, note } = decision;
    const made = [
      ...(note ? [{ name: remarkName('note', this.question.actions), input: { text: note } }] : []),
      ...actions.map(({ command, ...input }) => ({ name: String(command), input })),
    ];
    const padded = (number: number, digits: number): string => String(number).padStart(digits, '0');
    const calls = made.map((call, position) => ({ id: `s${padded(index, 4)}c${padded(position, 3)}`, ...call }));
    return [{ text: '', ...(calls.length > 0 && { calls }) }];
  }

  /** The user's message of a step: what came of the step before, the page, and what else the model is to know. */
  #ask(index: number, observation: Observation, turn: Turn | undefined, screenshot: Screenshot | undefined): Message {
    const { takesImages, points } = this.question;
    const previous = this.#history[index - 1];
    const { text, results } =
      previous && index > this.#start
        ? this.#report(previous, index - 1, observation)
        : { text: this.#opening(index, observation, turn), results: undefined };
    const date = turn && turn.today !== this.#today && `Today is ${turn.today}.`;
    this.#today = turn?.today ?? this.#today;
    const told = paragraphs([text, date, ...(turn?.notices ?? [])]);
    const images = [...pictureParts(previous), ...(screenshot ? screenshotParts(screenshot, points) : [])];
    const content = [...(told ? said('user', told).content : []), ...(takesImages ? images : [])];
    return { role: 'user', content, results };
  }

  #opening(index: number, observation: Observation, turn: Turn | undefined): string {
    // The schema of the output is in the tool that takes it.
    const then = { ...this.question, observation, history: this.#history.slice(0, index), output: undefined };
    const bounds = turn?.share ? undefined : SUMMARY;
    return paragraphs([...situation(shortened(then, turn?.share), bounds), index > 0 && COMPACTED]);
  }

  /** The page goes in the last result: there it is plainly not the user speaking, and the model's train of thought is kept. */
  #report(step: Step, index: number, observation: Observation): { text?: string; results?: ToolCallResult[] } {
    const { actions, points } = this.question;
    const { decision } = step;
    const page = fence('page', describePage(observation, decision.turn?.share ? undefined : step.observation));
    const calls = this.#repliesOf(step, index).at(-1)?.calls ?? [];
    const commands = calls.filter((call) => !isRemark(call, actions));
    // A hook may have put other actions in their place, or the reply may have been JSON in text.
    const isAsCalled = decision.actions.every(({ command }, position) => commands[position]?.name === command);
    const news = paragraphs([!isAsCalled && fence('history', describeStep(this.#history, index + 1, points)), page]);
    if (!calls.length) return { text: news };

    const results = calls.map((call) => {
      if (!commands.includes(call)) return resultOf(call, NOTED);
      if (!isAsCalled) return resultOf(call, "The user's program changed this step. What was done instead follows.");
      return this.#resultAt(step, index, commands.indexOf(call), call);
    });
    return {
      results: results.map((each) => (each === results.at(-1) ? { ...each, text: `${each.text}\n\n${news}` } : each)),
    };
  }

  #resultAt({ decision, results }: Step, index: number, position: number, call: ToolCall): ToolCallResult {
    const result = results[position];
    if (!result) return resultOf(call, `Not run${whyStopped(results)}.`, true);
    const message = inModelUnits(
      result.message,
      decision.actions[position],
      lastScreenshot(this.#history.slice(0, index + 1)).screenshot,
      this.question.points,
    );
    const by = decision.source ? `This call was made for you (${decision.source}).\n` : '';
    const text = `${by}${result.ok ? '' : 'FAILED\n'}${fence('history', clip(message, LONGEST_LAST_RESULTS))}`;
    return resultOf(call, text, !result.ok);
  }

  #askAgain({ calls, rejection }: TurnReply): Message {
    const complaint = `Nothing was done. ${rejection}`;
    if (!calls) return said('user', complaint);
    const results = calls.map((call) => {
      if (!rejection) return resultOf(call, `${NOTED} Now call a command.`);
      return call === calls.at(-1) ? resultOf(call, complaint, true) : resultOf(call, 'Not run.', true);
    });
    return { role: 'user', content: [], results };
  }
}

function resultOf({ id, name }: ToolCall, text: string, failed = false): ToolCallResult {
  return { id, name, text, ...(failed && { failed }) };
}

function whyStopped(results: ActionResult[]): string {
  if (results.at(-1)?.ok === false) return ', since a call before it failed';
  return results.some(({ navigated }) => navigated)
    ? ', since the page was replaced'
    : '. Call it again if the results bear it out';
}
