// Whether a document is still as a walk found it. The browser counts its passes of style and layout, which covers rules,
// hovering, resizing and whatever loads. This file watches what can change without one.
import { stateOf } from './controls.ts';
import { isSame } from './facts.ts';
import { focused, shadowOf } from './flat-tree.ts';
import { Mutations } from './mutations.ts';
import { isNativeField, type NativeField } from './roles.ts';
import type { Visit } from './visit.ts';

/** Made as a walk ends, from the elements that it visited. */
export class Stillness {
  readonly mutations: Mutations;
  readonly #roots: Array<Document | ShadowRoot>;
  readonly #panes: Element[];
  readonly #fields: NativeField[];
  readonly #state: unknown[] | undefined;

  constructor(
    visits: Visit[],
    /** The browser's count of its passes, from before the walk. */
    private readonly passes: number,
  ) {
    this.#roots = [document, ...visits.flatMap(({ element }) => shadowOf(element) ?? [])];
    this.mutations = new Mutations(this.#roots);
    this.#panes = visits.flatMap(({ element, clip, innerClip }) => (clip === innerClip ? [] : element));
    // A hidden checkbox is shown through its label.
    this.#fields = visits
      .map(({ element }) => (element instanceof HTMLLabelElement && element.control) || element)
      .filter(isNativeField);
    // The compositor plays an animation without a pass.
    if (!this.#roots.some((root) => root.getAnimations().some(isPlaying))) this.#state = this.#read();
  }

  /** Reading the state brings any pass that is due, so a yes holds only if the count is still the same afterwards. */
  holds(passes: number): boolean {
    return (
      this.#state !== undefined &&
      passes === this.passes &&
      !this.mutations.count() &&
      isSame(this.#read(), this.#state)
    );
  }

  #read(): unknown[] {
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection() ?? {};
    const state: unknown[] = [location.href, focused(), document.designMode];
    state.push(scrollX, scrollY, innerWidth, innerHeight, document.documentElement?.scrollHeight);
    state.push(anchorNode, anchorOffset, focusNode, focusOffset);
    for (const { scrollLeft, scrollTop } of this.#panes) state.push(scrollLeft, scrollTop);
    // The pointer brings a pass only where a rule waits for it.
    for (const root of this.#roots) state.push(...root.querySelectorAll(':hover'));
    return state.concat(this.#fields.map(stateOf));
  }
}

function isPlaying({ playState }: Animation): boolean {
  return playState === 'running';
}
