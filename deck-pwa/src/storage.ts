// What the deck remembers. A browser may refuse storage altogether, and the deck then works until it is closed.

/** Session storage goes when the tab is closed. */
type Store = 'localStorage' | 'sessionStorage';

export function recall<T>(name: string, store: Store = 'localStorage'): T | null {
  try {
    return JSON.parse(window[store].getItem(`slopdeck.v1.${name}`) ?? 'null');
  } catch {
    return null;
  }
}

/** Null removes what was remembered. */
export function remember(name: string, value: unknown, store: Store = 'localStorage'): boolean {
  try {
    if (value === null) window[store].removeItem(`slopdeck.v1.${name}`);
    else window[store].setItem(`slopdeck.v1.${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
