// A deck's part of sealing, written apart from ours.
import { hkdfSync } from 'node:crypto';
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { managedNonce } from '@noble/ciphers/utils.js';

/** `secret` is the sealing secret's bytes. */
export function sealer(secret) {
  const cipher = (purpose) =>
    managedNonce(xchacha20poly1305)(new Uint8Array(hkdfSync('sha256', secret, '', `slopdeck v1 ${purpose}`, 32)));
  const open = ({ sealed }, purpose = 'content') =>
    JSON.parse(Buffer.from(cipher(purpose).decrypt(Buffer.from(sealed.slice('v1.'.length), 'base64url'))));
  const seal = (value, purpose = 'answer') => ({
    sealed: `v1.${Buffer.from(cipher(purpose).encrypt(Buffer.from(JSON.stringify(value)))).toString('base64url')}`,
  });
  /** The sealed answer to a card that has `content`. */
  const answer = ({ content }, given = { action: 'allow' }) =>
    seal({ challenge: open(content).challenge, answer: given });
  return { open, seal, answer };
}

/** The same, from a pairing link. */
export const sealerOf = (link) =>
  sealer(Buffer.from(new URLSearchParams(new URL(link).hash.slice(1)).get('seal'), 'base64url'));
