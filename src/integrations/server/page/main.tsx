// The page's start: the token, the connection, and which screen the address names.
import { render, type VNode } from 'preact';
import { useEffect, useReducer, useState } from 'preact/hooks';
import type { Status } from '../schemas.ts';
import { Api } from './api.ts';
import { Problem, submitting } from './controls.tsx';
import { HistoryScreen } from './history-screen.tsx';
import { ServiceProvider } from './hooks.ts';
import { LiveScreen } from './live-screen.tsx';
import { RecordScreen } from './record-screen.tsx';
import { RunView } from './run-view.tsx';
import { nextState } from './service-state.ts';
import { TestScreen } from './test-screen.tsx';
import { TestsScreen } from './tests-screen.tsx';

const TOKEN_KEY = 'tabwright-token';
const IS_TOKEN = /^[!-~]+$/;

/** Shows the screens for as long as the token is accepted, and asks for one whenever it is not. */
function Page(): VNode {
  const [token, setToken] = useState(() => tokenInLink() ?? sessionStorage.getItem(TOKEN_KEY));
  const [refused, setRefused] = useState<string>();
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    window.onhashchange = () => {
      // A link with a token, opened in a tab that already has the page, changes only the fragment.
      const given = tokenInLink();
      if (given !== undefined) setToken(given);
      setHash(location.hash);
    };
    setHash(location.hash);
  }, []);

  if (token && token !== refused && IS_TOKEN.test(token))
    return <Screens key={token} token={token} hash={hash} onRefused={() => setRefused(token)} />;
  const tryToken = (given: string): void => {
    setRefused(undefined);
    setToken(given);
  };
  return <TokenForm wasRefused={Boolean(token)} onToken={tryToken} />;
}

/** A fragment never reaches a server's log. It is taken out of the address so that it stays out of bookmarks too. */
function tokenInLink(): string | undefined {
  if (!location.hash.startsWith('#token=')) return undefined;
  const token = decoded(location.hash.slice('#token='.length));
  history.replaceState(null, '', '#/');
  return token;
}

/** Unlike `decodeURIComponent`, it lets a stray `%` stand. */
function decoded(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? '';
}

function TokenForm({ wasRefused, onToken }: { wasRefused: boolean; onToken(token: string): void }): VNode {
  const [token, setToken] = useState('');
  return (
    <main>
      <form class="card stack narrow" onSubmit={submitting(() => onToken(token.trim()))}>
        <h1>Tabwright</h1>
        <p class="quiet">Enter the token that the service printed when it started, or the value of TABWRIGHT_TOKEN.</p>
        <label>
          Token
          <input
            type="password"
            required
            autocomplete="off"
            ref={focus}
            value={token}
            onInput={({ currentTarget }) => setToken(currentTarget.value)}
          />
        </label>
        <Problem text={wasRefused && 'That token was not accepted.'} />
        <button type="submit" class="main">
          Open
        </button>
      </form>
    </main>
  );
}

function focus(field: HTMLInputElement | null): void {
  field?.focus();
}

function Screens({ token, hash, onRefused }: { token: string; hash: string; onRefused(): void }): VNode {
  const [api] = useState(() => new Api(token));
  const [state, hear] = useReducer(nextState, { revision: 0, runs: {} });
  useEffect(() => {
    sessionStorage.setItem(TOKEN_KEY, token);
    void api.follow(hear, () => hear({ type: 'lost' })).then(onRefused);
  }, []);

  const { status, isLost } = state;
  const waiting = waitingIn(status);
  useEffect(() => {
    document.title = waiting.length ? 'Waiting for you · Tabwright' : 'Tabwright';
  }, [waiting.length]);

  const [, section = '', ...rest] = hash.split('/').map(decoded);
  const link = (name: string, to: string): VNode => (
    <a href={`#/${to}`} aria-current={section === to ? 'page' : undefined}>
      {waiting.includes(to) ? `${name}: waiting for you` : name}
    </a>
  );
  const model = status?.model ? `Model: ${status.model}` : 'No model';
  return (
    <>
      <header>
        <h1>Tabwright</h1>
        <nav>
          {link('Live', '')}
          {link('Tests', 'tests')}
          {link('History', 'runs')}
        </nav>
        {isLost ? (
          <Problem text="The connection was lost. Trying again…" />
        ) : (
          <p class="quiet">{status ? model : 'Connecting…'}</p>
        )}
      </header>
      <main>
        {status && (
          <ServiceProvider.Provider value={{ ...state, status, api }}>
            {screenAt(section, rest)}
          </ServiceProvider.Provider>
        )}
      </main>
    </>
  );
}

function screenAt(section: string, [id, runId]: string[]): VNode {
  if (section === 'runs') return id ? <RunView key={id} id={id} /> : <HistoryScreen />;
  if (section !== 'tests') return <LiveScreen />;
  if (id === 'new') return <RecordScreen runId={runId} />;
  return id ? <TestScreen key={id} id={id} runId={runId} /> : <TestsScreen />;
}

/** The sections in which a person is needed. */
function waitingIn(status: Status | undefined): string[] {
  const { approvals = [], runs = [], question } = status ?? {};
  const sections = approvals.map(({ runId }) => (runs.find(({ id }) => id === runId)?.test ? 'tests' : ''));
  return question ? [...sections, ''] : sections;
}

render(<Page />, document.body.appendChild(document.createElement('div')));
