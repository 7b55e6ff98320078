const ADDRESS_AFTER_TITLE = /(?<=^Title: .*)\nURL: .*/;
const BRACKET = /\[(?:(e\d+) ((?:new )?[\w-]+(?: "(?:[^"\\\n]|\\.)*")?))?/g;

/**
 * An observation's text for a small model: `[button "Pay" e2]`. Such a model copies what follows a phrase far more
 * readily than what precedes it, so the id comes after the name. No other bracket is left that could pass for a tag.
 */
export function compactPage(text: string): string {
  return text
    .replace(ADDRESS_AFTER_TITLE, '')
    .replace(BRACKET, (_, id?: string, label?: string) => (id ? `[${label} ${id}` : '('));
}
