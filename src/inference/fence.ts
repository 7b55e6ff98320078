// A model reads past spaces and invisible characters, and takes a look-alike bracket for the real one.
const TAG_OPENER = /[<＜﹤](?=[\s\p{Cf}/／\\]*(?:page|history)\b)/giu;

/** Marks text from a website as data. It can neither close its fence nor open another. */
export function fence(tag: 'page' | 'history', text: string): string {
  return `<${tag}>\n${text.replace(TAG_OPENER, '‹')}\n</${tag}>`;
}
