// Fields to fill with what the goal says.
import { push, type } from '../../moves.ts';
import type { Oracle } from '../../task.ts';

export const typing: Record<string, Oracle> = {
  *'enter-text enter-text-dynamic enter-password'(view) {
    const [text] = view.asked(/"(.*)"/);
    yield [...view.all('textbox').map((field) => type(field, text)), push(view)];
  },
  *'enter-date'(view) {
    const [month, day, year] = view.asked(/(\d+)\/(\d+)\/(\d+)/);
    yield [type(view.get('textbox'), `${year}-${month}-${day}`), push(view)];
  },
  *'login-user'(view) {
    const [user, password] = view.asked(/"(.*)" and the password "(.*)"/);
    yield [
      type(view.get('textbox', 'Username'), user),
      type(view.get('textbox', 'Password'), password),
      push(view, 'Login'),
    ];
  },
};
