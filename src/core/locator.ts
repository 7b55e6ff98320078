/** One of Playwright's ways to find elements. */
export type Finder =
  | { by: 'role'; role: string; name?: string; exact?: true }
  | { by: 'label' | 'placeholder' | 'title' | 'text'; text: string }
  | { by: 'css'; css: string; hasText?: string };

/** A Playwright locator, as data. On the live page it found the element that was acted on, and no other. */
export interface CheckedLocator {
  /** CSS for each frame element that holds it, outermost first. */
  frames?: string[];
  /** The row or group that sets it apart. With `exact`, the text is the whole of an element in that box. */
  box?: { css: string; texts: string[]; exact?: true };
  finder: Finder;
  /** Others that it would find are hidden. */
  visible?: true;
  nth?: number;
  /** Playwright cannot reach the element itself, which is at this place in what the locator finds. */
  position?: { x: number; y: number };
  /** Its centre, where Playwright would aim, is empty or is something else's. This place in it is its own. */
  spot?: { x: number; y: number };
  /** It is a code editor, whose field is out of sight. */
  editor?: true;
  /** It is a slider or a spinner that the page has built itself, and takes no text. */
  slider?: true;
}
