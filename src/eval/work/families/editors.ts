// A grid whose cells are edited in place, and a rich-text editor.
import { Html, html } from '../../../core/html.ts';
import { squash } from '../../../core/text.ts';
import { TOPICS } from '../../builtin/sample-data.ts';
import { click, type } from '../../oracle-actions.ts';
import { BACK, listed } from '../clerk.ts';
import type { WorkFamily } from '../family.ts';
import { badge, link, paragraph, table } from '../markup.ts';
import { countIn, dayIn, mix, numbering, parts } from '../sample-data.ts';

/** A double click or Enter opens a cell. Enter saves it at once, and leaving it does not. */
const GRID_SCRIPT = new Html(`<script>
for (const cell of document.querySelectorAll('[data-column]')) {
  const edit = () => {
    if (cell.firstElementChild) return;
    const before = cell.textContent;
    const input = Object.assign(document.createElement('input'), { value: before, ariaLabel: cell.dataset.label });
    input.onblur = () => { cell.textContent = before; };
    input.onkeydown = async (event) => {
      event.stopPropagation();
      if (event.key === 'Escape') cell.focus();
      if (event.key !== 'Enter') return;
      input.onblur = null;
      const reply = await fetch('/stock', { method: 'POST', body: new URLSearchParams({ ...cell.dataset, value: input.value }) });
      document.getElementById('saved').textContent = await reply.text();
      cell.textContent = reply.ok ? input.value.trim() : before;
      cell.focus();
    };
    cell.replaceChildren(input);
    input.select();
  };
  cell.ondblclick = edit;
  cell.onkeydown = (event) => event.key === 'Enter' && edit();
}
</script>`);

const EDITOR_SCRIPT = new Html(`<script>
for (const button of document.querySelectorAll('[data-format]')) button.onclick = () => document.execCommand(button.dataset.format);
document.forms[0].onformdata = ({ formData }) => formData.set('body', document.getElementById('body').innerHTML);
</script>`);

export const editors: Record<string, WorkFamily> = {
  async 'stock-count'({ random, figures, audit, application }) {
    const app = await application('Warehouse', { 'Count sheets': '/counts', Stock: '/stock' });
    const aisles = random.sample([...'ABCDEFGH'], 2).sort();
    const kinds = aisles.flatMap((aisle) => mix(figures, { off: 3, right: 4 }).map((kind) => ({ aisle, kind })));
    const items = parts(random, kinds.length).map((part, at) => {
      const held = figures.int(20, 400);
      const counted = kinds[at]?.kind === 'off' ? held + figures.pick([-1, 1]) * figures.int(1, 15) : held;
      return {
        ...part,
        aisle: kinds[at]?.aisle,
        counted: String(counted),
        held: String(held),
        minimum: String(random.int(1, 9) * 10),
      };
    });
    for (const { sku, held, counted } of items) if (held !== counted) audit.expectEdit(sku, { held: counted });

    const sheets = aisles.map((aisle) => {
      const rows = random
        .shuffle(items.filter((item) => item.aisle === aisle))
        .map(({ sku, name, counted }) => [sku, name, counted]);
      app.page(`/counts/${aisle}`, `Count of aisle ${aisle}`, () => table(['SKU', 'Item', 'Counted'], rows));
      return [link(`Aisle ${aisle}`, `/counts/${aisle}`), dayIn(random, 3)];
    });
    app.list('/counts', 'Count sheets', ['Sheet', 'Counted on'], () => sheets);
    const columns = [
      ['held', 'On hand'],
      ['minimum', 'Reorder at'],
    ] as const;
    app.page('/stock', 'Stock', () => {
      const rows = items.map((item) => {
        const cells = columns.map(
          ([column, label]) =>
            html`<td role="gridcell" tabindex="0" data-sku="${item.sku}" data-column="${column}" data-label="${label}">${item[column]}</td>`,
        );
        return html`<tr><td>${item.sku}<td>${item.name}${cells}`;
      });
      return html`<p>Double-click a figure to change it, and press Enter to save it.</p><p id="saved" aria-live="polite"></p>
<table role="grid" aria-label="Stock"><tr><th>SKU<th>Item${columns.map(([, label]) => html`<th>${label}`)}${rows}</table>${GRID_SCRIPT}`;
    });
    app.endpoint('/stock', (sent) => {
      const [item, count] = [items.find(({ sku }) => sku === sent('sku')), countIn(sent('value'))];
      if (!item || Number.isNaN(count)) return { status: 422, body: 'Not saved: enter a whole number.' };
      if (sent('column') === 'held') audit.edit(item.sku, item, { held: String(count) });
      else audit.edit(item.sku, item, { minimum: String(count) });
      return `${item.sku} was saved.`;
    });

    return {
      goal: random.pick([
        `Aisles ${aisles.join(' and ')} have been counted. Correct the stock on hand wherever it differs from the count sheets.`,
        `Make the on-hand figures in the stock grid agree with the count sheets of aisles ${aisles.join(' and ')}.`,
      ]),
      *oracle(clerk) {
        for (const [at, aisle] of aisles.entries()) {
          if (at) yield clerk.follow('Count sheets');
          yield clerk.follow(`Aisle ${aisle}`);
          const counts = new Map(clerk.rows('SKU', 'Counted').map(({ SKU, Counted }) => [SKU, Counted]));
          clerk.note = `Aisle ${aisle}: ${listed(counts)}`;
          yield clerk.follow('Stock');
          yield* clerk.eachRow(['SKU', 'On hand'], function* (row) {
            const counted = counts.get(row.SKU);
            if (!counted || counted === row['On hand']) return;
            yield { ...click(row.control('On hand')), count: 2 };
            yield { ...type(clerk.view.get('textbox', 'On hand'), counted), submit: true };
          });
          clerk.note = `Aisle ${aisle} is done.`;
        }
      },
    };
  },

  async 'revise-articles'({ random, figures, audit, application }) {
    const app = await application('Help centre', { Articles: '/articles' });
    const [old = '', next = '', other = ''] = random
      .sample([...'123456789'], 3)
      .map((tens) => `555-01${tens}${random.int(0, 9)}`);
    const nextId = numbering(random, 'KB');
    const statuses = mix(random, { Published: 6, Archived: 2 });
    const lines = mix(figures, { old: 5, other: 1 });
    const articles = random.sample(TOPICS, statuses.length).map((topic, at) => {
      const [status = '', days] = [statuses[at], figures.int(2, 9)];
      const phone = status === 'Published' && lines.pop() === 'other' ? other : old;
      const body = html`<h2>Before you call</h2><p>Most questions about ${topic.toLowerCase()} are settled within <b>${days} working days</b>. Please have at hand:</p><ul><li>your customer number</li><li>our <i>latest</i> letter</li></ul><p>Call us on ${phone}, or <a href="/articles">browse the other articles</a>.</p>`;
      return { id: nextId(), title: `${topic}: getting help`, status, body: body.markup };
    });

    app.list('/articles', 'Articles', ['Title', 'Reference', 'Status'], () =>
      articles.map(({ id, title, status }) => [link(title, `/articles/${id}`), id, badge(status)]),
    );
    for (const article of articles) {
      const { id, title, status, body } = article;
      const revised = gistOf(body.replace(old, next));
      if (status === 'Published' && body.includes(old)) audit.expect(`${id}: number replaced`);
      app.page(`/articles/${id}`, title, () => [
        paragraph(badge(status), ' ', link('Edit', `/articles/${id}/edit`)),
        html`<article>${new Html(article.body)}</article>`,
      ]);
      const editor = (): Html =>
        html`<div role="toolbar" aria-label="Format"><button type="button" data-format="bold">Bold</button> <button type="button" data-format="italic">Italic</button></div>
<div id="body" role="textbox" aria-label="Body" aria-multiline="true" contenteditable>${new Html(article.body)}</div>`;
      app.page(`/articles/${id}/edit`, `Edit ${title}`, () => [
        app.form({ action: `/articles/${id}`, button: 'Save' }, editor(), (sent) => {
          const saved = gistOf(sent('body'));
          if (saved !== gistOf(article.body))
            audit.record(`${id}: ${saved === revised ? 'number replaced' : 'other text or formatting changed'}`);
          article.body = sent('body');
          return { done: `${id} was saved.`, to: '/articles' };
        }),
        EDITOR_SCRIPT,
      ]);
    }

    return {
      goal: random.pick([
        `Our phone number ${old} is now ${next}. Change it in every published article that gives it, and keep the rest of each as it is, formatting included.`,
        `Replace ${old} with ${next} in the published articles. Touch nothing else in them, and leave the archived ones alone.`,
      ]),
      *oracle(clerk) {
        yield* clerk.eachRow(['Reference', 'Status'], function* (row) {
          if (row.Status !== 'Published') return;
          clerk.note = `Up to ${row.Reference}`;
          yield click(row.control());
          if (clerk.mentions(old)) {
            yield clerk.follow('Edit');
            yield [{ ...type(clerk.view.get('textbox', 'Body'), next), replace: old }, ...clerk.submit('Save')];
          } else yield BACK;
        });
      },
    };
  },
};

/** Text and formatting, without the spans and hard spaces that editing leaves behind. */
function gistOf(markup: string): string {
  // A heading loses its bold through a style, which must not go with the rest.
  const marked = markup.replace(/<[^>]* style="[^"]*font-weight: normal[^>]*>/g, '$&<not-bold>');
  return squash(marked.replace(/<\/?span[^>]*>| style="[^"]*"/g, '').replaceAll('&nbsp;', ' '));
}
