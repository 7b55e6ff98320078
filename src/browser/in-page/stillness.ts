// Whether a document is still as a walk found it. The browser counts its passes of style and layout, which covers rules,
// hovering, resizing and whatever loads. This file watches what can change without one.
import { focused, shadowOf } from './flat-tree.ts';
import { registryVersion } from './registry.ts';
import { isNativeField, type NativeField } from './roles.ts';
import type { Visit } from './visit.ts';

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

/** Made as a walk ends, from the elements that it visited. */
export class Stillness {
  readonly #roots: Array<Document | ShadowRoot>;
  readonly #panes: Element[];
  readonly #fields: NativeField[];
  readonly #observer = new MutationObserver(() => this.end());
  #state: unknown[] | undefined;

  constructor(
    visits: Visit[],
    /** The browser's count of its passes, from before the walk. */
    private readonly passes: string,
  ) {
    this.#roots = [document, ...visits.flatMap(({ element }) => shadowOf(element) ?? [])];
    this.#panes = visits.flatMap(({ element, clip, innerClip }) => (clip === innerClip ? [] : element));
    // A hidden checkbox is shown through its label.
    this.#fields = visits
      .map(({ element }) => (element instanceof HTMLLabelElement && element.control) || element)
      .filter(isNativeField);
    // The compositor plays an animation without a pass.
    if (this.#roots.some((root) => root.getAnimations().some(isPlaying))) return;
    for (const root of this.#roots) this.#observer.observe(root, EVERYTHING);
    this.#state = this.#read();
  }

  /** Reading the state brings any pass that is due, so a yes holds only if the count is still the same afterwards. */
  holds(passes: string): boolean {
    const before = this.#state;
    if (!before || passes !== this.passes || this.#observer.takeRecords().length) return this.end();
    const now = this.#read();
    return (now.length === before.length && now.every((value, index) => value === before[index])) || this.end();
  }

  /** A page that has changed is watched no longer. */
  end(): false {
    this.#observer.disconnect();
    this.#state = undefined;
    return false;
  }

  #read(): unknown[] {
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection() ?? {};
    const state: unknown[] = [registryVersion(), location.href, focused(), document.designMode];
    state.push(scrollX, scrollY, innerWidth, innerHeight, document.documentElement?.scrollHeight);
    state.push(anchorNode, anchorOffset, focusNode, focusOffset);
    for (const { scrollLeft, scrollTop } of this.#panes) state.push(scrollLeft, scrollTop);
    return state.concat(this.#fields.map(stateOf));
  }
}

function isPlaying({ playState }: Animation): boolean {
  return playState === 'running';
}

/** A script sets these as properties, which no observer hears of. */
function stateOf(field: NativeField): string {
  const state: unknown[] = [field.value];
  if (field instanceof HTMLSelectElement) for (const { index } of field.selectedOptions) state.push(index);
  else state.push(field.selectionStart, field.selectionEnd);
  if (field instanceof HTMLInputElement)
    state.push(field.checked, field.indeterminate, ...[...(field.files ?? [])].map(({ name }) => name));
  if (!field.validity.valid) state.push(field.validationMessage, field.matches(':user-invalid'));
  return JSON.stringify(state);
}
