/** The source of a regular expression that matches just `text`, with or without the `u` flag. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
