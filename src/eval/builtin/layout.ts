import { type Content, Html, html } from '../../core/html.ts';
import type { Random } from '../../core/random.ts';
import { ASIDES, BRANDS } from './sample-data.ts';

export type FormFields = Record<string, string | number | undefined>;

const FURNITURE = ['Home', 'About', 'Help', 'News', 'Terms', 'Sitemap'];
const STYLE =
  new Html(`body{font:15px/1.5 sans-serif;margin:1rem 2rem}nav a,footer a{margin-right:1em}td,th{padding:2px 8px;text-align:left}
.card{border:1px solid #bbb;margin:6px 0;padding:6px}.control{display:inline-block;border:1px solid #777;padding:1px 8px;cursor:pointer}
.inline{display:inline}[role=alert]{color:#b00}`);

/** The look of one seed's site. The same content is marked up in the different ways that real sites use. */
export class SiteLayout {
  /** What this site's forms are sent with. */
  readonly submitLabel: string;
  readonly #brand: string;
  readonly #links: string[];
  readonly #aside: string | false;
  readonly #linksFirst: boolean;
  readonly #labels: 'for' | 'around' | 'beside' | 'placeholder';
  readonly #records: 'table' | 'list' | 'cards';
  readonly #buttons: 'button' | 'input' | 'span';

  constructor(random: Random) {
    this.submitLabel = random.pick(['Submit', 'Save', 'Send', 'Continue', 'Confirm', 'Apply']);
    this.#brand = random.pick(BRANDS);
    this.#links = random.sample(FURNITURE, random.int(0, 3));
    this.#aside = random.chance() && random.pick(ASIDES);
    this.#linksFirst = random.chance();
    this.#labels = random.pick(['for', 'around', 'beside', 'placeholder'] as const);
    this.#records = random.pick(['table', 'list', 'cards'] as const);
    this.#buttons = random.pick(['button', 'button', 'input', 'span'] as const);
  }

  page(title: string, ...content: Content[]): string {
    const links = this.#links.map((name) => html`<a href="/${name === 'Home' ? '' : name.toLowerCase()}">${name}</a> `);
    return html`<!doctype html><html lang="en"><title>${title} · ${this.#brand}</title><link rel="icon" href="data:,"><style>${STYLE}</style>
${this.#linksFirst && links.length > 0 && html`<nav>${links}</nav>`}<main><h1>${title}</h1>${content}</main>
<footer>${this.#aside && html`<p>${this.#aside}</p>`}${!this.#linksFirst && links}</footer>`.markup;
  }

  form(action: string, content: Content, label = this.submitLabel): Html {
    return html`<form method="post" action="${action}">${content}<p><button>${label}</button></p></form>`;
  }

  /** A text field, unless `attributes` give it another type. */
  field(label: string, name: string, attributes: FormFields = {}): Html {
    const more = Object.entries(attributes).map(([key, value]) => html` ${key}="${value}"`);
    const hint = this.#labels === 'placeholder' && !attributes.type && html` placeholder="${label}"`;
    const input = html`<input id="${name}" name="${name}" autocomplete="off"${more}${hint}>`;
    return hint ? html`<p>${input}</p>` : this.#labelled(label, name, input);
  }

  list(label: string, name: string, options: string[], chosen?: string): Html {
    const items = options.map((option) => html`<option${option === chosen && html` selected`}>${option}</option>`);
    return this.#labelled(label, name, html`<select id="${name}" name="${name}">${items}</select>`);
  }

  ticks(kind: 'checkbox' | 'radio', legend: string, name: string, options: string[], checked: string[] = []): Html {
    const boxes = options.map((option) => {
      const box = html`<input type="${kind}" name="${name}" value="${option}"${checked.includes(option) && html` checked`}>`;
      return this.#labels === 'beside'
        ? html`<div>${box} ${option}</div>`
        : html`<div><label>${box} ${option}</label></div>`;
    });
    return html`<fieldset><legend>${legend}</legend>${boxes}</fieldset>`;
  }

  /** A control that posts `fields` to `action`. */
  button(label: string, action: string, fields: FormFields = {}): Html {
    const control = {
      button: html`<button>${label}</button>`,
      input: html`<input type="submit" value="${label}">`,
      span: html`<span class="control" onclick="this.parentNode.submit()">${label}</span>`,
    }[this.#buttons];
    return html`<form class="inline" method="post" action="${action}">${hidden(fields)}${control}</form> `;
  }

  /** Rows of cells. A column without a heading holds controls. */
  records(headings: string[], rows: Content[][]): Html {
    if (this.#records === 'table') {
      const body = rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`);
      return html`<table><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr>${body}</table>`;
    }
    const parts = (cells: Content[]): Html[] =>
      cells.map((cell, at) => html`<div>${at > 0 && !!headings[at] && `${headings[at]}: `}${cell}</div>`);
    return this.#records === 'list'
      ? html`<ul>${rows.map((cells) => html`<li>${parts(cells)}</li>`)}</ul>`
      : html`<div>${rows.map((cells) => html`<div class="card">${parts(cells)}</div>`)}</div>`;
  }

  #labelled(label: string, id: string, control: Html): Html {
    if (this.#labels === 'around') return html`<p><label>${label} ${control}</label></p>`;
    if (this.#labels === 'beside') return html`<div><span>${label}:</span> ${control}</div>`;
    return html`<p><label for="${id}">${label}</label><br>${control}</p>`;
  }
}

export function hidden(fields: FormFields): Html[] {
  return Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
}

export function link(label: string, path: string, query: FormFields = {}): Html {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  return html`<a href="${path}${search.size > 0 && `?${search}`}">${label}</a> `;
}

export function alert(message: string): Html {
  return html`<p role="alert">${message}</p>`;
}
