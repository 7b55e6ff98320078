import { messageOf } from '../../../core/errors.ts';

export type Child = Node | string | false | undefined | null;

/** Makes an element. Strings become text nodes, so nothing from a page or a model is ever parsed as markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  return fill(element, ...children);
}

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return parent;
}

export function tag(text: string, kind = text): HTMLElement {
  return h('span', `tag ${kind}`, text);
}

export function button(label: string, onclick: () => unknown, className = ''): HTMLButtonElement {
  // The second half of a double click could land on the next approval, unread.
  const once = ({ detail }: MouseEvent): void => void (detail > 1 || onclick());
  return h('button', { type: 'button', className, onclick: once }, label);
}

/** A line for errors, and `attempt`, which shows there whatever its work throws. */
export function errorLine(): { line: HTMLElement; attempt(work: () => unknown): Promise<void> } {
  const line = h('p', { className: 'problem', role: 'alert' });
  const attempt = async (work: () => unknown): Promise<void> => {
    fill(line);
    try {
      await work();
    } catch (error) {
      fill(line, messageOf(error));
    }
  };
  return { line, attempt };
}
