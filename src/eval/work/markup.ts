// What the applications' pages are made of.
import { type Content, type Html, html } from '../../core/html.ts';

export function link(label: string, href: string): Html {
  return html`<a href="${href}">${label}</a>`;
}

export function paragraph(...content: Content[]): Html {
  return html`<p>${content}</p>`;
}

export function section(heading: string, ...content: Content[]): Html {
  return html`<section><h2>${heading}</h2>${content}</section>`;
}

export function badge(status: string): Html {
  return html`<span class="badge">${status}</span>`;
}

export function table(headings: string[], rows: Content[][]): Html {
  const body = rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}`)}`);
  return html`<table><thead><tr>${headings.map((heading) => html`<th>${heading}`)}<tbody>${body}</table>`;
}

/** A field that must be filled in. */
export function field(label: string, name: string, value = '', type = 'text'): Html {
  return html`<label>${label} <input name="${name}" type="${type}" value="${value}" autocomplete="off" required></label>`;
}

/** A list that starts blank, unless an option is `chosen`. */
export function choice(label: string, name: string, options: string[], chosen?: string): Html {
  const items = options.map((option) => html`<option${option === chosen && html` selected`}>${option}</option>`);
  return html`<label>${label} <select name="${name}" required>${!chosen && html`<option></option>`}${items}</select></label>`;
}

/** A button that opens a modal dialog. */
export function modal(button: string, title: string, content: Content): Html {
  return html`<button onclick="this.nextElementSibling.showModal()">${button}</button><dialog aria-label="${title}"><h2>${title}</h2>${content}<form method="dialog"><button>Cancel</button></form></dialog>`;
}

export const STYLE = `
body { margin: 0; min-height: 100vh; display: grid; grid-template: auto 1fr / 11rem 1fr; font: 14px/1.45 system-ui, sans-serif; color: #1d2430 }
header { grid-column: span 2; display: flex; gap: 2rem; padding: .6rem 1rem; background: hsl(var(--hue) 35% 22%); color: #fff }
header a { color: inherit } header span { margin-left: auto }
nav { padding: 1rem; background: #f3f4f6 } nav a { display: block; padding: .3rem 0; text-decoration: none }
main { padding: 0 1.5rem 2rem; max-width: 62rem } h1 { font-size: 1.35rem } h2 { font-size: 1.05rem }
a { color: hsl(var(--hue) 55% 32%) }
table { width: 100%; border-collapse: collapse } table.details { width: auto }
th, td { padding: .35rem .6rem; border-bottom: 1px solid #dde1e6; text-align: left }
dl { display: grid; grid-template-columns: 10rem 1fr; gap: .3rem } dt { font-weight: 600 } dd { margin: 0 }
form { margin: .8rem 0 } td > form { margin: 0 } label { display: grid; width: 18rem; margin-bottom: .6rem }
input, select, button { padding: .25rem .6rem; font: inherit } dialog { border: 1px solid #99a; border-radius: .4rem }
.badge { padding: .1rem .5rem; border-radius: 1rem; background: #e8eaee } .pager { display: flex; gap: 1rem }
[role=status], [role=alert] { padding: .5rem .8rem; background: #e3f4e6 } [role=alert] { background: #fbe4e4 }
[role=gridcell] input { width: 5rem; padding: 0 } [contenteditable] { margin: .5rem 0; padding: 0 1rem; border: 1px solid #99a }
`;
