// Fields to fill with what the goal says.
import type { PageElement } from '../../../core/observation.ts';
import { clickButton, hasState, scrollToEnd, type } from '../../oracle-actions.ts';
import { notShown } from '../../oracle-view.ts';
import type { Oracle } from '../../task.ts';
import { quoted } from './goal.ts';

export const typing: Record<string, Oracle> = {
  *'enter-text enter-text-dynamic enter-password'(view) {
    yield [...view.all('textbox').map((field) => type(field, quoted(view))), clickButton(view)];
  },
  *'enter-text-2'(view) {
    const text = view.goal.includes('upper case') ? quoted(view).toUpperCase() : quoted(view).toLowerCase();
    yield [type(view.get('textbox'), text), clickButton(view)];
  },
  *'enter-date'(view) {
    const [month, day, year] = view.asked(/(\d+)\/(\d+)\/(\d+)/);
    yield [type(view.get('textbox'), `${year}-${month}-${day}`), clickButton(view)];
  },
  *'enter-time'(view) {
    const [hour, minute, half] = view.asked(/(\d+):(\d+) ([AP])M/);
    const ofDay = (Number(hour) % 12) + (half === 'P' ? 12 : 0);
    yield [type(view.get('textbox'), `${String(ofDay).padStart(2, '0')}:${minute}`), clickButton(view)];
  },
  *'login-user'(view) {
    const [user, password] = view.asked(/"(.*)" and the password "(.*)"/);
    yield [
      type(view.get('textbox', 'Username'), user),
      type(view.get('textbox', 'Password'), password),
      clickButton(view, 'Login'),
    ];
  },
  *'login-user-popup'(view) {
    const [Username, Password] = view.asked(/"(.*)" and the password "(.*)"/);
    for (const [name, text] of Object.entries({ Username, Password })) {
      yield type(view.get('textbox', name), text);
      if (hasState('disabled', view.get('textbox', name))) {
        yield clickButton(view, 'Cancel');
        yield type(view.get('textbox', name), text);
      }
    }
    yield clickButton(view, 'OK');
  },
  *'multi-layouts multi-orderings'(view) {
    const [genre, director, year] = view.asked(/for (.*) movies directed by (.*) from year (\d+)/);
    // A caption that follows its field is only in the field's row.
    const field = (caption: RegExp): PageElement =>
      view.find('textbox', caption) ??
      view.all('textbox').find(({ row = '' }) => caption.test(row)) ??
      notShown(`field for ${caption}`);
    yield [
      type(field(/Genre/), genre),
      type(field(/Director/), director),
      type(field(/Year|Date/), year),
      clickButton(view, /^(Submit|Search|Go!)$/),
    ];
  },
  *'sign-agreement'(view) {
    const [, name, button = 'Cancel'] = /"(.*)" then press "(.*)"/.exec(view.goal) ?? [];
    if (name) yield scrollToEnd(view.get('textbox', /agreement/), 'down');
    yield [...(name ? [type(view.get('textbox', 'Name'), name)] : []), clickButton(view, button)];
  },
};
