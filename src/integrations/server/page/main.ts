import type { Run } from '../../../core/run.ts';
import { Api } from './api.ts';
import { errorLine, fill, h } from './dom.ts';
import { History } from './history.ts';
import { LiveView } from './live-view.ts';
import { RunState } from './run-state.ts';
import { RunView } from './run-view.ts';

const TOKEN_KEY = 'tabwright-token';

/** Shows the page for as long as its token is accepted, and asks for one whenever it is not. */
export async function start(): Promise<void> {
  const given = /^#token=(.+)/.exec(location.hash)?.[1];
  // A fragment never reaches a server's log. It is taken out of the address so that it stays out of bookmarks too.
  if (given) history.replaceState(null, '', '#/');
  let token = given ? decodeURIComponent(given) : sessionStorage.getItem(TOKEN_KEY);
  for (;;) {
    if (token) {
      sessionStorage.setItem(TOKEN_KEY, token);
      await show(new Api(token));
      sessionStorage.removeItem(TOKEN_KEY);
    }
    token = await askForToken(Boolean(token));
  }
}

function askForToken(wasRefused: boolean): Promise<string> {
  const field = h('input', { type: 'password', required: true, autocomplete: 'off', pattern: '\\s*[!-~]+\\s*' });
  const form = h(
    'form',
    'card stack narrow',
    h('h1', {}, 'Tabwright'),
    h('p', 'quiet', 'Enter the token that the service printed when it started, or the value of TABWRIGHT_TOKEN.'),
    h('label', {}, 'Token', field),
    wasRefused && h('p', { className: 'problem', role: 'alert' }, 'That token was not accepted.'),
    h('button', 'main', 'Open'),
  );
  fill(document.body, h('main', {}, form));
  field.focus();
  window.onhashchange = reloadForToken;
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(field.value.trim());
    };
  });
}

/** A link with a token, opened in a tab that already has the page, changes only the fragment. */
function reloadForToken(): void {
  if (location.hash.startsWith('#token=')) location.reload();
}

/** Resolves when the token is refused. */
function show(api: Api): Promise<void> {
  const [live, past] = [new LiveView(api), new History(api)];
  const links = { live: h('a', { href: '#/' }, 'Live'), past: h('a', { href: '#/runs' }, 'History') };
  const state = h('p', 'quiet', 'Connecting…');
  const main = h('main');
  fill(document.body, h('header', {}, h('h1', {}, 'Tabwright'), h('nav', {}, links.live, links.past), state), main);

  const turn = (): void => {
    reloadForToken();
    const [, section, id] = location.hash.split('/');
    const isPast = section === 'runs';
    links.live.ariaCurrent = isPast ? null : 'page';
    links.past.ariaCurrent = isPast ? 'page' : null;
    fill(main, !isPast ? live.element : id ? pastRun(api, id) : past.element);
    if (past.element.isConnected) void past.load();
  };
  window.onhashchange = turn;
  turn();

  return api.follow(
    (event) => {
      live.onEvent(event);
      if (event.type !== 'status') return;
      const { model, approvals, question } = event.status;
      const needsPerson = approvals.length > 0 || question !== undefined;
      fill(state, model ? `Model: ${model}` : 'No model').className = 'quiet';
      fill(links.live, needsPerson ? 'Live: waiting for you' : 'Live');
      document.title = needsPerson ? 'Waiting for you · Tabwright' : 'Tabwright';
      if (past.element.isConnected) void past.load();
    },
    () => {
      fill(state, 'The connection was lost. Trying again…').className = 'problem';
    },
  );
}

function pastRun(api: Api, encodedId: string): HTMLElement {
  const { line, attempt } = errorLine();
  const holder = h('div', 'stack', line);
  void attempt(async () => {
    const run = await api.json<Run>(`runs/${encodedId}`);
    const view = new RunView(api);
    view.show(new RunState(run.id).end(run));
    holder.append(view.element);
  });
  return holder;
}
