/** Marks text from a website as data. It can neither close its fence nor open another. */
export function fence(tag: 'page' | 'history', text: string): string {
  return `<${tag}>\n${text.replace(/<(?=\s*\/?\s*(page|history)\b)/gi, '‹')}\n</${tag}>`;
}
