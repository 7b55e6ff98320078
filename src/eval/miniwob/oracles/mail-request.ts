// Makes out what a request in a person's own words wants done with a mail.
import { notShown } from '../../oracle-view.ts';

export interface MailRequest {
  sender: string;
  /** Whom to forward it to. */
  recipient?: string;
  reply?: string;
  discards: boolean;
}

/** `senders` are the names in the inbox. A request that names two people is one to forward. */
export function requestIn(goal: string, senders: string[]): MailRequest {
  const [quotation = '', reply] = /"(.*)"/.exec(goal) ?? [];
  const words = goal.replace(quotation, '');
  const names = senders.filter((name) => new RegExp(`(?<![\\w-])${name}s?(?![\\w-])`).test(words));
  const says = (pattern: string): boolean => new RegExp(pattern, 'i').test(words);
  const authorship = (name: string): number =>
    Number(says(`\\b(from|by|of) ${name}\\b|\\b${name}(['’]?s\\b| (has |had |just )?(sent|wrote|e-?mailed|gave))`)) -
    Number(says(`\\b(to|for|with) ${name}\\b(?!['’])`));
  const [sender = notShown('mail from anyone that the goal names'), recipient] = names.sort(
    (a, b) => authorship(b) - authorship(a),
  );
  return { sender, recipient, reply, discards: says('delet|remov|trash|eras|discard|\\brid\\b|throw|\\bbin\\b') };
}
