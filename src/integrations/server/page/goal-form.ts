import type { Status } from '../schemas.ts';
import type { Api } from './api.ts';
import { button, errorLine, fill, h } from './dom.ts';

const MODES = { never: 'Never', risky: 'Risky actions', always: 'Every action' };
const NO_MODEL = 'This service has no model, so it cannot take a goal. Start it with --model provider/model-id.';

/** The form for a goal, or for the answer to the agent's question. */
export class GoalForm {
  readonly #prompt = h('span', {}, 'Goal');
  readonly #message = h('textarea', { rows: 2, required: true });
  readonly #field = h('label', {}, this.#prompt, this.#message);
  readonly #url = h('input', { inputMode: 'url', placeholder: 'Where the browser is' });
  readonly #confirm = h('select', {}, ...Object.entries(MODES).map(([value, label]) => h('option', { value }, label)));
  readonly #asking = h('label', {}, 'Ask me before', this.#confirm);
  readonly #settings = h('div', 'row fields', h('label', 'grow', 'Start at', this.#url), this.#asking);
  readonly #notice = h('p', { role: 'status' });
  readonly #start = h('button', { className: 'main', disabled: true }, 'Start');
  readonly #stop = button('Stop', () => this.#problem.attempt(() => this.#stopRun()), 'danger');
  readonly #problem = errorLine();
  readonly element = h(
    'form',
    'card stack',
    this.#notice,
    this.#field,
    this.#settings,
    this.#problem.line,
    h('div', 'row', this.#start, this.#stop),
  );
  #status: Status | undefined;
  #sent = { message: '', url: '' };

  /** `watched` gives the id of the run that is shown. */
  constructor(
    private readonly api: Api,
    private readonly watched: () => string | undefined,
  ) {
    this.#confirm.value = 'risky';
    this.element.onsubmit = (event) => {
      event.preventDefault();
      if (!this.#start.disabled) void this.#problem.attempt(() => this.#send());
    };
    this.#message.onkeydown = (event) => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.element.requestSubmit();
    };
  }

  show(status: Status): void {
    this.#status = status;
    const { model, question, runs, confirm } = status;
    const least = Object.keys(MODES).indexOf(confirm ?? 'never');
    for (const option of this.#confirm.options) option.disabled = option.index < least;
    this.#confirm.selectedIndex = Math.max(least, this.#confirm.selectedIndex);
    this.#asking.hidden = !confirm;

    const isBusy = runs.some(({ kind }) => kind === 'chat');
    const notice = model ? question && `The agent asks: ${question.text}` : NO_MODEL;
    fill(this.#notice, notice).hidden = !notice;
    fill(this.#prompt, question ? 'Answer' : 'Goal');
    fill(this.#start, question ? 'Send answer' : 'Start');
    this.#message.placeholder = question ? '' : 'What should be done?';
    this.element.classList.toggle('asking', Boolean(question));
    // The room is better spent on the run.
    this.#field.hidden = isBusy;
    this.#settings.hidden = isBusy || Boolean(question);
    this.#start.disabled = !model || isBusy;
    this.#stop.disabled = !runs.length && !question;
  }

  /** Puts back a goal that could not be started, so that it need not be typed again. */
  restore(): void {
    this.#message.value ||= this.#sent.message;
    this.#url.value ||= this.#sent.url;
  }

  async #send(): Promise<void> {
    const { question, confirm } = this.#status ?? {};
    const [message, url] = [this.#message.value, this.#url.value.trim()];
    const options = !question && { ...(url && { url }), ...(confirm && { confirm: this.#confirm.value }) };
    this.#sent = { message, url };
    this.#message.value = this.#url.value = '';
    await this.api.send('chat', { message, wait: false, ...options }).catch((error) => {
      this.restore();
      throw error;
    });
  }

  async #stopRun(): Promise<void> {
    const { runs = [] } = this.#status ?? {};
    const run = runs.find(({ id }) => id === this.watched()) ?? runs[0];
    await this.api.send('chat/stop', { runId: run?.id });
  }
}
