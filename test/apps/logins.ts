// How each application is signed in to, from its text.
import { createHmac } from 'node:crypto';
import { byHand } from './by-hand.ts';
import type { View } from './reader.ts';
import { PASSWORD, USER } from './servers.ts';

export const giteaLogin = (page: View, password = PASSWORD, user = USER) => [
  page.type('Username', user),
  page.type('Password', password),
  page.click('button', 'Sign In'),
];

export const wikiLogin = (page: View) => [
  page.type('Username', USER),
  page.type('Password', PASSWORD),
  page.click('button', 'Log In'),
];

export async function signedInToGitea(url: string) {
  const hand = await byHand(`${url}/user/login`);
  await hand.step(giteaLogin);
  return hand;
}

/** Turns two-factor login on, and gives the authenticator. */
export async function enrol(url: string) {
  const hand = await signedInToGitea(url);
  await hand.go(`${url}/user/settings/security`);
  await hand.step((page) => page.click('link', 'Enroll'));
  const nextCode = authenticator(/enter the secret: (\w+)/.exec((await hand.see()).text)[1]);
  const code = nextCode();
  await hand.step((page) => [page.type('Passcode', code), page.click('button', 'Verify')]);
  return nextCode;
}

const PERIOD_MS = 30_000;

/** RFC 6238. Gitea takes no code twice running, but does take the next period's. */
function authenticator(base32: string) {
  const bits = [...base32].map((letter) =>
    'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'),
  );
  const key = Buffer.from(
    bits
      .join('')
      .match(/.{8}/g)
      .map((byte) => Number.parseInt(byte, 2)),
  );
  let period = 0;
  return () => {
    const now = Math.floor(Date.now() / PERIOD_MS);
    period = period === now ? now + 1 : now;
    const counter = Buffer.alloc(8);
    counter.writeBigUInt64BE(BigInt(period));
    const hash = createHmac('sha1', key).update(counter).digest();
    return String((hash.readUInt32BE(hash[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
  };
}
