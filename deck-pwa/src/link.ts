// The pairing link: `<gateway>/#deck-token=KEY&seal=SECRET`.

export type Pairing = { key: string; seal?: string };

/** Throws an error for a person to read if `text` holds no whole pairing. */
export function readLink(text: string): Pairing & { origin?: string } {
  // A link copied from a terminal may be wrapped over lines, or sit between quotes.
  const link = text.replace(/\s/g, '').replace(/^["'`<](.*)["'`>]$/, '$1');
  const field = (name: string): string | undefined =>
    link.match(`(?:^|[#&])${name}=([^&]*)`)?.[1]?.replace(/%[0-7][\da-f]/gi, decodeURIComponent);
  const key = field('deck-token');
  const seal = field('seal');
  if (key === undefined) throw new Error('That is not a pairing link: it has no #deck-token= part.');
  if (!/^[ -~]+$/.test(key) || (seal !== undefined && !/^[\w-]{43}$/.test(seal))) {
    throw new Error('That link is damaged or cut short. Copy all of it.');
  }
  return { key, seal, origin: link.match(/https?:\/\/[^/#?]+/i)?.[0].toLowerCase() };
}

export function fragment({ key, seal }: Pairing): string {
  return `#deck-token=${encodeURIComponent(key)}${seal ? `&seal=${seal}` : ''}`;
}
