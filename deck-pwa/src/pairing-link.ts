// The pairing link: `<gateway>/#deck-token=KEY&seal=SECRET`.

export type Pairing = { key: string; seal?: string };

const CUT_SHORT = 'That link is cut short. Scan the code, or copy all of the link.';

const START = '#deck-token=';
const MINTED_KEY = /^sdd_[\w-]{43}(?![a-z\d])/i;
const SECRET = /^[\w-]{43}(?![a-z\d])/i;
/** What a sentence puts after a link. An address bar writes quotes and angle brackets as escapes. */
const PUNCTUATION = /(?:["'`”’»>)\]}.,;!]|%22|%3E|%60|%E2%80%9[9D])+$/;

/** Whether an address's fragment is a pairing link, or what is left of one. */
export const isLink = (hash: string): boolean => hash.includes(START.slice(1)) || (!!hash && START.startsWith(hash));

/** Throws an error for a person to read if `text` holds no pairing. */
export function readLink(text: string): Pairing & { origin?: string } {
  // A link copied from a terminal may be wrapped over lines.
  const link = text.replace(/\s/g, '');
  const field = (name: string): string | undefined => link.match(`(?:^|[#&;])${name}=([^&]*)`)?.[1];
  const [token, secret] = [field('deck-token'), field('seal')];
  if (token === undefined && !isLink(link.slice(link.indexOf('#')))) {
    throw new Error(`That is not a pairing link: it has no ${START} part.`);
  }
  const seal = secret?.match(SECRET)?.[0];
  const written = seal ? token : (token?.match(MINTED_KEY)?.[0] ?? token?.replace(PUNCTUATION, ''));
  const key = written?.replace(/%[0-7][\da-f]/gi, decodeURIComponent) ?? '';
  const endsInSecret = secret !== undefined || /&(s|se|sea|seal)?\W*$/.test(link);
  if (!/^[ -~]+$/.test(key) || (endsInSecret && !seal)) throw new Error(CUT_SHORT);
  return { key, seal, origin: link.match(/https?:\/\/[^/#?]+/i)?.[0].toLowerCase() };
}

/** A minted key has one length. Any other is known to be whole only by the secret that follows it. */
export const hasWholeKey = ({ key, seal }: Pairing): boolean =>
  key.startsWith('sdd_') ? MINTED_KEY.test(key) : !!seal;

export function whyRefused(pairing: Pairing): string {
  const cause = hasWholeKey(pairing) ? 'It expired or was rotated.' : 'It looks cut short.';
  return `That link was refused, so it was not used. ${cause}`;
}

export function fragment({ key, seal }: Pairing): string {
  return `${START}${encodeURIComponent(key)}${seal ? `&seal=${seal}` : ''}`;
}
