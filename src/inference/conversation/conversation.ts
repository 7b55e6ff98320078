// Asks a model that takes tools for the next step, in a conversation that only grows until it is compacted.
import { TabwrightError } from '../../core/errors.ts';
import type { Model, ModelReply } from '../../core/model.ts';
import type { Decision, Turn, TurnReply } from '../../core/step.ts';
import { clip } from '../../core/text.ts';
import { callsFor } from '../../providers/provider-error.ts';
import { checkEnded, LONGEST_ECHO, reasonToAskAgain } from '../ask-until-valid.ts';
import { BASIS_RULE } from '../basis.ts';
import { estimateInput } from '../budget.ts';
import { fence } from '../fence.ts';
import type { MeteredModels } from '../metered-models.ts';
import { paragraphs, rules, standingOrders } from '../prompt.ts';
import type { StepQuestion } from '../step-question.ts';
import { decisionIn, noteIn, toolsFor } from './tools.ts';
import { conversationStart, Transcript } from './transcript.ts';

const ROLE = `You operate a web browser to reach the user's goal, by calling tools. After your calls you get the page as text, with controls written as [id role "name"]: all of it when it is new, and otherwise the lines that changed. In a long task the early turns are dropped, but notes never are.`;

const WHEN_TO_SCRIPT =
  'For a loop over many rows, or a sum, write one script. Have it find its targets by name or query, not by id.';

const CLOSING =
  'This conversation is full. After this turn you will no longer see its pages and results, so beside your next command, note all that you still need and have not yet noted.';

const DEFAULT_COMPACT_AT = 80_000;
/** Of a model's context. The rest is for one more page and for the reply. */
const USABLE_CONTEXT = 0.6;
/** Every request counts in full toward `maxTokens`, so a conversation is kept short enough for this many more. */
const FEWEST_REQUESTS_LEFT = 8;
/** A call is made only if `maxCostUsd` would hold with nothing cached, so a long one would stop a run that has money left. */
const FEWEST_CACHE_MISSES_LEFT = 3;
/** A step may start with this many replies that hold only a note or a basis. */
const MOST_REMARKS = 5;

/** The conversations of one `Inference`. All their content is in the runs; this knows only how long they may get. */
export class Conversations {
  /** The size of a request that has overflowed a model's context. */
  readonly #overflowedAt = new Map<Model, number>();

  constructor(
    private readonly models: MeteredModels,
    private readonly compactAt = DEFAULT_COMPACT_AT,
  ) {}

  async decide(model: Model, question: StepQuestion, attempts: number): Promise<Decision> {
    const { history = [], notices = [], today, shown, share } = question;
    const system = systemFor(question);
    const tools = toolsFor(question);
    const transcriptOf = (turn: Turn): Transcript => new Transcript(system, tools, question, turn);
    const ask = (turn: Turn, transcript = transcriptOf(turn), replies: TurnReply[] = []): Promise<Decision> =>
      this.#ask(model, question, transcript, turn, attempts, replies);

    const turn: Turn = {
      today,
      ...(notices.length > 0 && { notices }),
      ...(shown && { screenshot: true }),
      replies: [],
    };
    const opening: Turn = { ...turn, opens: true, ...(share && { share }) };
    const last = history.slice(conversationStart(history)).findLast(({ decision }) => decision.turn)?.decision.turn;
    if (!history.length || share || last?.closes) return ask(opening);

    const transcript = transcriptOf(turn);
    const size = estimateInput(transcript);
    const isFull = size > (await this.#limit(model, question));
    // After a long replay the model has read nothing yet that it would need to note.
    if (isFull && !last) return ask(opening);
    const closing: Turn = { ...turn, closes: true, notices: [...notices, CLOSING] };
    const replies: TurnReply[] = [];
    try {
      return await (isFull ? ask(closing, undefined, replies) : ask(turn, transcript, replies));
    } catch (error) {
      // Whatever the API objects to, and however it says so, a new conversation is rid of it.
      if (!callsFor(error, 'shorten', 'simplify')) throw error;
      if (error.remedy === 'shorten') this.#overflowedAt.set(model, size);
      // A model that makes one call at a time may just have noted what the old conversation held.
      const note = noteIn(replies, question);
      if (!note) return ask(opening);
      const decision = await ask({ ...opening, notices: [...notices, fence('history', `Note: ${note}`)] });
      return { ...decision, note: [note, decision.note ?? []].flat().join('\n') };
    }
  }

  /** The size past which the model is warned, and the step after starts a new conversation. */
  async #limit(model: Model, { meter }: StepQuestion): Promise<number> {
    const context = this.#overflowedAt.get(model) ?? model.contextTokens ?? Number.POSITIVE_INFINITY;
    const tokensLeft = meter?.left.tokens ?? Number.POSITIVE_INFINITY;
    const affordable = await this.models.affordableInput(model, meter);
    return Math.min(
      this.compactAt,
      context * USABLE_CONTEXT,
      tokensLeft / FEWEST_REQUESTS_LEFT,
      affordable / FEWEST_CACHE_MISSES_LEFT,
    );
  }

  /** Adds each reply to `replies`. One that is not acted on stays in the conversation, since the reasoning of the next is bound to it. */
  async #ask(
    model: Model,
    question: StepQuestion,
    transcript: Transcript,
    turn: Turn,
    attempts: number,
    replies: TurnReply[],
  ): Promise<Decision> {
    const { system, tools } = transcript;
    for (;;) {
      const messages = [...transcript.messages, ...transcript.exchange(replies, false)];
      const answer = await this.models.generate(model, { system, tools, messages }, question);
      const reply = keptOf(answer);
      replies.push(reply);
      try {
        checkEnded(model, answer);
        const decision = decisionIn(replies, question);
        if (decision) {
          const digest = transcript.digestWith(transcript.exchange(replies, true));
          return { ...decision, turn: { ...turn, replies, digest } };
        }
        if (replies.length > MOST_REMARKS) throw new TabwrightError('invalid', 'Call a command beside a note.');
      } catch (error) {
        const attempt = replies.filter(({ rejection }) => rejection).length + 1;
        reply.rejection = reasonToAskAgain(model, error, attempt, attempts);
      }
    }
  }
}

function systemFor(question: StepQuestion): string {
  const { actions, strategy, maxActions, recording } = question;
  return paragraphs([
    ROLE,
    rules(maxActions),
    !strategy && actions.names.includes('script') && WHEN_TO_SCRIPT,
    recording && BASIS_RULE,
    standingOrders(question),
  ]);
}

/** No API takes back a reply that was cut off, or one that is reasoning alone. */
function keptOf({ text, calls = [], native, stop = 'end' }: ModelReply): TurnReply {
  if (stop !== 'end' || (!calls.length && !text.trim())) return { text: clip(text, LONGEST_ECHO) };
  return { text, ...(calls.length > 0 && { calls }), ...(native && { native }) };
}
