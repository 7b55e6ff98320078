/** Whether each kind leaves the task's controls on the page, under the words that identified them. */
export const KEEPS_MEANING = {
  reordered: true,
  restyled: true,
  wrapped: true,
  'renamed around the target': true,
  'look-alike added': true,
  'three of those at once': true,
  'target renamed': false,
  'target removed': false,
  'look-alike in its place': false,
  'exact twin added': false,
};

export type Kind = keyof typeof KEEPS_MEANING;

/** Runs in the page, so it uses nothing from outside. `keys` are those of the controls that the task needs. */
export function mutate(kind: Kind, keys: string[], draws: number[]): void {
  const draw = () => draws[draws.push(draws.shift() as number) - 1] as number;
  const pick = <T>(items: T[]) => items[Math.floor(draw() * items.length)] as T;
  const some = <T>(items: T[], share: number) => items.filter(() => draw() < share);
  const all = (selector: string, root: ParentNode = document.body) => [...root.querySelectorAll<HTMLElement>(selector)];
  const word = () => `x${Math.floor(draw() * 1e9).toString(36)}`;

  const targets = all('[data-key]').filter(({ dataset }) => keys.includes(dataset.key as string));
  const target = pick(targets);
  const item = target.closest<HTMLElement>('[data-item]');
  const titleOf = (holder: HTMLElement) => all('[data-title]', holder)[0] as HTMLElement;
  /** The text that names a control: its own, or its label's. */
  const wordsOf = (control: HTMLElement) => {
    const walker = document.createTreeWalker(control.closest('label') ?? control, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (walker.currentNode.textContent?.trim()) return walker.currentNode;
    return control.getAttributeNode('aria-label') as Node;
  };
  const reword = (node: Node, change: (text: string) => string) => {
    node.textContent = change(node.textContent?.trim() ?? '');
  };
  const disown = (holder: HTMLElement) => {
    for (const { dataset } of [holder, ...all('*', holder)]) if (dataset.key) dataset.key = `not ${dataset.key}`;
  };
  const copyBeside = (original: HTMLElement) => {
    const copy = original.cloneNode(true) as HTMLElement;
    original[pick(['before', 'after'] as const)](copy);
    disown(copy);
    return copy;
  };
  /** Adds a row, or a control, whose name is nearly the target's. Returns what it resembles. */
  const addLookAlike = () => {
    if (item && (draw() < 0.7 || !target.matches('button,div'))) {
      const near = [
        (text) => `${text}wood`,
        (text) => `${text}0`,
        (text) => `Old ${text}`,
        (text) => `${text} (copy)`,
        (text) => text.slice(0, -1),
      ];
      const title = titleOf(copyBeside(item));
      reword(wordsOf(title), pick(near));
      return item;
    }
    reword(wordsOf(copyBeside(target)), pick([(text) => `${text} all`, (text) => `Never ${text.toLowerCase()}`]));
    return target;
  };

  const mutations: Record<Kind, () => void> = {
    reordered() {
      for (const list of all('[data-list]')) {
        const children = [...list.children].slice(list.matches('select') ? 1 : 0);
        while (children.length) list.append(...children.splice(Math.floor(draw() * children.length), 1), ' ');
      }
      const [from, to] = [pick([0, 1, 2, 3]), pick([0, 1, 2, 3])];
      for (const row of all('tr')) row.children[to]?.before(row.children[from] as Element);
    },
    restyled() {
      const rules = [
        'body { font: 22px/1.8 serif }',
        'body { direction: rtl }',
        'body { padding-top: 1500px }',
        'button, label, h1, h2, h3 { text-transform: uppercase }',
        'button { all: unset; padding: 1em; background: navy; color: white }',
        'button::before { content: "▸ " }',
        'div[data-list], ul { display: flex; flex-wrap: wrap-reverse; gap: 2em }',
        'div[data-list], ul { display: grid; grid-template-columns: 1fr 1fr }',
        'table, tbody, tr, td { display: block } thead { display: none }',
        '[data-item] { border: 1px solid; margin: 3em; box-shadow: 0 0 9px }',
        'h1 { position: sticky; top: 0; background: white }',
      ];
      document.head.append(
        Object.assign(document.createElement('style'), { textContent: [pick(rules), ...some(rules, 0.3)].join('\n') }),
      );
      for (const element of all('div,li,tr,button,input')) element.className = pick(['', 'ui', `css-${word()}`]);
    },
    wrapped() {
      const wrap = (node: ChildNode, tag: string) => {
        const wrapper = document.createElement(tag);
        node.replaceWith(wrapper);
        wrapper.append(node);
      };
      for (const control of [target, ...some(all('[data-key]'), 0.4)])
        wrap(control, control.closest('label') ? 'span' : pick(['span', 'div']));
      for (const holder of some(all('button,[data-title]'), 0.4))
        wrap(holder.firstChild as ChildNode, pick(['span', 'b']));
      for (const block of some(all('table,ul,form,section,h1,div[data-item],div[data-list]'), 0.4))
        wrap(block, pick(['div', 'div', 'section', 'main']));
    },
    'renamed around the target'() {
      for (const element of all('[data-key],[data-item]')) Object.assign(element, { id: word(), name: word() });
      document.title = word();
      const others = all('button,div[data-key]').filter((control) => !targets.includes(control));
      const names = targets.map((control) => wordsOf(control).textContent);
      const unrelated = others.filter((control) => !names.includes(wordsOf(control).textContent));
      for (const control of some(unrelated, 0.7)) reword(wordsOf(control), () => pick(['Details', 'More', 'Options']));
      for (const heading of some(all('th'), 0.5)) reword(heading, (text) => `${text} name`);
      const strangers = all('[data-item]').filter((each) => !targets.some((control) => each.contains(control)));
      for (const each of some(strangers, 0.5)) reword(wordsOf(titleOf(each)), () => `Item ${word()}`);
      const mark = pick([(text) => `${text}:`, (text) => `${text} *`, (text) => text.toUpperCase()]);
      for (const field of all('label input, label select')) reword(wordsOf(field), mark);
    },
    'look-alike added': addLookAlike,
    'three of those at once'() {
      const kinds: Kind[] = ['look-alike added', 'renamed around the target', 'reordered', 'wrapped', 'restyled'];
      while (kinds.length > 3) kinds.splice(Math.floor(draw() * kinds.length), 1);
      for (const each of kinds) mutations[each]();
    },

    'target renamed'() {
      const renamed = item && draw() < 0.4 ? titleOf(item) : target;
      reword(wordsOf(renamed), pick([(text) => `${text} everything`, (text) => `Un${text}`, () => 'Other']));
      disown(renamed === target ? target : (item as HTMLElement));
    },
    'target removed': () => pick([target, item ?? target]).remove(),
    'look-alike in its place': () => addLookAlike().remove(),
    'exact twin added'() {
      copyBeside(item ?? target);
      // To take either one is to guess.
      disown(target);
    },
  };
  mutations[kind]();
}
