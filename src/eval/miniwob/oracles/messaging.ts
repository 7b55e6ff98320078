// An inbox and a feed, whose controls are bare icons.
import type { PageElement } from '../../../core/observation.ts';
import { click, clickButton, type } from '../../oracle-actions.ts';
import { notShown, type View } from '../../oracle-view.ts';
import type { Moves, Oracle } from '../../task.ts';
import { quoted } from './goal.ts';
import { requestIn } from './mail-request.ts';

function inMail(view: View, sender: string, control: string): PageElement {
  const isFrom = ({ row = '' }: PageElement): boolean => row.split(' | ')[0] === sender;
  return view.all('clickable', control).find(isFrom) ?? notShown(`mail from ${sender}`);
}

function inPosts(view: View, control: string): PageElement[] {
  const [user] = view.asked(/(@[\w-]+)/);
  return view.all('clickable', control).filter(({ row = '' }) => row.split(' ').includes(user));
}

function* send(view: View, sender: string, how: 'Reply' | 'Forward', text: string): Moves {
  yield click(inMail(view, sender, ''));
  yield clickButton(view, how);
  yield [type(view.get('textbox'), text), clickButton(view, /^send/)];
}

export const messaging: Record<string, Oracle> = {
  *'email-inbox email-inbox-delete email-inbox-forward email-inbox-important email-inbox-noscroll email-inbox-reply email-inbox-star-reply'(
    view,
  ) {
    const [sender, wish] = view.asked(/^Find the email by (.*?) and (?:click the )?(\w+)/);
    if (wish === 'reply') yield* send(view, sender, 'Reply', quoted(view));
    else if (wish === 'forward') yield* send(view, sender, 'Forward', view.asked(/email to (.*)\./)[0]);
    else yield click(inMail(view, sender, wish));
  },
  *'email-inbox-forward-nl'(view) {
    const [sender] = view.asked(/((?<=(?:by|from) )[A-Z][\w-]*|[A-Z][\w-]*(?= sent| wants his))/);
    const [recipient] = view.asked(/((?<=\b(?:to|Send|Give|Forward) )[A-Z][\w-]*|^\S+(?= is waiting| wants the))/);
    yield* send(view, sender, 'Forward', recipient);
  },
  *'email-inbox-forward-nl-turk email-inbox-nl-turk'(view) {
    const senders = view.all('clickable', 'trash').map(({ row = '' }) => row.split(' | ')[0] ?? '');
    const { sender, recipient, reply, discards } = requestIn(view.goal, senders);
    if (reply) yield* send(view, sender, 'Reply', reply);
    else if (recipient) yield* send(view, sender, 'Forward', recipient);
    else yield click(inMail(view, sender, discards ? 'trash' : 'star'));
  },
  *'social-media'(view) {
    const wanted = quoted(view);
    const [icon] = inPosts(view, wanted.toLowerCase());
    yield click(icon ?? inPosts(view, 'more')[0] ?? notShown('such post'));
    if (!icon) yield click(view.get('clickable', new RegExp(`^${wanted}`)));
  },
  *'social-media-all social-media-some'(view) {
    const icons = inPosts(view, quoted(view).toLowerCase());
    const [, count = icons.length] = /on (\d+) post/.exec(view.goal) ?? [];
    yield [...icons.slice(0, Number(count)).map(click), clickButton(view)];
  },
};
