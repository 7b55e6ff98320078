// Text to highlight, and to give a style.
import { piecesOf } from '../../../core/page-text.ts';
import { click, clickButton } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { position } from './goal.ts';

export const editing: Record<string, Oracle> = {
  *'highlight-text highlight-text-2'(view) {
    const paragraphs = piecesOf(view.observation).filter(({ role }) => role === 'text');
    const { text } = paragraphs[/\d/.test(view.goal) ? position(view, 'paragraph') : 0] ?? notShown('such paragraph');
    yield [{ command: 'select_text', target: text }, clickButton(view)];
  },
  *'text-editor'(view) {
    const [, text] = /the text (?!editor)(\S+) the/.exec(view.goal) ?? [];
    const [kind, style] = view.asked(/the (style|color) (\w+)/);
    const selecting = { command: 'select_text', target: view.get('textbox').id, ...(text && { text }) };
    if (kind === 'style') {
      yield [selecting, clickButton(view, new RegExp(style.slice(0, 4))), clickButton(view)];
      return;
    }
    yield [selecting, click(view.get('clickable', /picker/))];
    yield [click(view.get('clickable', `${style} square`)), clickButton(view)];
  },
};
