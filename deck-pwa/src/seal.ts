// Opens what the workstation sealed, and seals answers to it. Plain http has no crypto.subtle, so this is all script.

import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { hkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import type { Go, Response, Sealed, SessionId, Stop } from './wire.ts';

const VERSION = 'v1.';
const NONCE_BYTES = 24;

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

export function toBase64Url(bytes: Iterable<number>): string {
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return text.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

function fromBase64Url(text: string): Uint8Array {
  return Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (letter) => letter.charCodeAt(0));
}

export const digest = (text: string): string => toBase64Url(sha256(utf8(text)));

export const isSealed = (value: unknown): value is Sealed => value instanceof Object && 'sealed' in value;

/** An installer tests a deck's secret by sending a sealed `true` as its handshake's id. Any other id needs no secret. */
export const opensHandshake = (seal: Seal | null, session: SessionId): boolean =>
  !session.startsWith(VERSION) || seal?.open({ sealed: session }) === true;

/** The keys that a pairing link's secret yields. */
export class Seal {
  private readonly content: Uint8Array;
  private readonly answer: Uint8Array;
  private readonly stop: Uint8Array;
  private readonly go: Uint8Array;

  constructor(secret: string) {
    const derive = (use: string): Uint8Array =>
      hkdf(sha256, fromBase64Url(secret), undefined, utf8(`slopdeck v1 ${use}`), 32);
    this.content = derive('content');
    this.answer = derive('answer');
    this.stop = derive('stop');
    this.go = derive('go');
  }

  /** Null if it was sealed with another secret, or altered on the way. */
  open<T>({ sealed }: Sealed): T | null {
    try {
      if (!sealed.startsWith(VERSION)) return null;
      const bytes = fromBase64Url(sealed.slice(VERSION.length));
      const cipher = xchacha20poly1305(this.content, bytes.subarray(0, NONCE_BYTES));
      return JSON.parse(new TextDecoder().decode(cipher.decrypt(bytes.subarray(NONCE_BYTES))));
    } catch {
      return null;
    }
  }

  close(response: Response): Sealed {
    return seal(this.answer, response);
  }

  closeOrder(order: Stop | Go): Sealed {
    return seal('stop' in order ? this.stop : this.go, order);
  }
}

function seal(key: Uint8Array, value: object): Sealed {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const bytes = xchacha20poly1305(key, nonce).encrypt(utf8(JSON.stringify(value)));
  return { sealed: VERSION + toBase64Url([...nonce, ...bytes]) };
}
