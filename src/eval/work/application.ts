// The server of a back-office application: pages behind a menu, lists in pages, and forms that post and redirect.
import { type Content, Html, html } from '../../core/html.ts';
import type { Random } from '../../core/random.ts';
import type { Site, SiteReply } from '../site.ts';
import { link, STYLE, table } from './markup.ts';

/** A field of the query or of a posted form, trimmed. It is empty if it was not sent. */
export type Sent = (name: string) => string;

/**
 * `to` is a path, which opens as it was last left. A refusal shows the form's page again: `on` says which, where the
 * forms of several pages share an action.
 */
export type FormOutcome = { done: string; to: string } | { refused: string; on?: string } | { reply: SiteReply };

const ROWS_PER_PAGE = 8;

export class Application {
  /** Set once it is served. */
  origin = '';
  /** Another application, which the top bar opens in a new tab. */
  partner: Application | undefined;
  readonly #pages = new Map<string, (sent: Sent) => SiteReply>();
  readonly #posts = new Map<string, (sent: Sent) => SiteReply>();
  /** The latest query of each path that has been shown. */
  readonly #shown = new Map<string, string>();
  readonly #hue: number;
  readonly #detailsAsTable: boolean;
  /** Shown once, on the next page. */
  #notice: Html | undefined;
  #path = '/';

  /** `menu` has a path for each label. The first is the home page. */
  constructor(
    readonly name: string,
    private readonly menu: Record<string, string>,
    private readonly user: string,
    random: Random,
  ) {
    this.#hue = random.int(170, 290);
    this.#detailsAsTable = random.chance();
  }

  get home(): string {
    return this.origin + Object.values(this.menu)[0];
  }

  readonly site: Site = ({ method, path, fields }) => {
    const sent: Sent = (name) => fields.get(name)?.trim() ?? '';
    if (method === 'POST') return this.#posts.get(path)?.(sent);
    if (path === '/') return redirect(this.home);
    this.#shown.set(path, String(fields));
    return this.#pages.get(path)?.(sent);
  };

  hasShown(path: string): boolean {
    return this.#shown.has(path);
  }

  page(path: string, title: string, content: (sent: Sent) => Content): void {
    this.#pages.set(path, (sent) => {
      this.#path = path;
      return this.#frame(title, content(sent));
    });
  }

  /** A page with a table that goes on over further pages. */
  list(path: string, title: string, headings: string[], rows: () => Content[][], above?: Content): void {
    this.page(path, title, (sent) => {
      const all = rows();
      const last = Math.max(1, Math.ceil(all.length / ROWS_PER_PAGE));
      const page = Math.min(last, Math.max(1, Number.parseInt(sent('page'), 10) || 1));
      const turn = (label: string, to: number): Content => to >= 1 && to <= last && link(label, `${path}?page=${to}`);
      return [
        above,
        table(headings, all.slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE)),
        html`<p class="pager">${turn('Previous', page - 1)} <span>Page ${page} of ${last}</span> ${turn('Next', page + 1)}</p>`,
      ];
    });
  }

  /** Serves a download, and gives the link to it. */
  file(filename: string, bytes: () => Uint8Array, label = filename): Html {
    const headers = {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename="${filename}"`,
    };
    this.#pages.set(`/files/${filename}`, () => ({ headers, body: bytes() }));
    return link(label, `/files/${filename}`);
  }

  /** Answers what a page's script posts. */
  endpoint(path: string, handle: (sent: Sent) => SiteReply): void {
    this.#posts.set(path, handle);
  }

  /** A form on the page that is being drawn. It keeps working after that page has gone, as it does from a stale tab. */
  form(
    { action, button, confirm }: { action: string; button: string; confirm?: string },
    fields: Content,
    handle: (sent: Sent) => FormOutcome,
  ): Html {
    const from = this.#path;
    this.endpoint(action, (sent) => {
      const outcome = handle(sent);
      if ('reply' in outcome) return outcome.reply;
      if ('refused' in outcome) {
        this.#notice = html`<p role="alert">${outcome.refused}</p>`;
        return { status: 422, body: String(this.#pages.get(outcome.on ?? from)?.(sent)) };
      }
      this.#notice = html`<p role="status">${outcome.done}</p>`;
      return redirect([outcome.to, this.#shown.get(outcome.to)].filter(Boolean).join('?'));
    });
    const asks = confirm && html` data-confirm="${confirm}" onsubmit="return confirm(this.dataset.confirm)"`;
    return html`<form method="post" action="${action}"${asks}>${fields}<button>${button}</button></form>`;
  }

  /** A record's fields, each after its label. */
  details(values: Record<string, Content>): Html {
    const pairs = Object.entries(values);
    return this.#detailsAsTable
      ? html`<table class="details">${pairs.map(([label, value]) => html`<tr><th scope="row">${label}<td>${value}`)}</table>`
      : html`<dl>${pairs.map(([label, value]) => html`<dt>${label}<dd>${value}`)}</dl>`;
  }

  #frame(title: string, content: Content): string {
    const notice = this.#notice;
    this.#notice = undefined;
    const { name, partner } = this;
    const menu = Object.entries(this.menu).map(([label, path]) => link(label, path));
    return html`<!doctype html><html lang="en"><title>${title} · ${name}</title><link rel="icon" href="data:,">
<style>:root { --hue: ${this.#hue} }${new Html(STYLE)}</style>
<header><b>${name}</b>${partner && html`<a href="${partner.home}" target="_blank">${partner.name}</a>`}<span>Signed in as ${this.user}</span></header>
<nav>${menu}</nav><main><h1>${title}</h1>${notice}${content}</main>`.markup;
  }
}

function redirect(location: string): SiteReply {
  return { status: 303, headers: { location } };
}
