// What the deck remembers. A browser may refuse storage altogether, and the deck then works until it is closed.

/** Session storage goes when the tab is closed. */
type Store = 'localStorage' | 'sessionStorage';

const item = (name: string): string => `slopdeck.v1.${name}`;

export function recall<T>(name: string, store: Store = 'localStorage'): T | null {
  try {
    return JSON.parse(window[store].getItem(item(name)) ?? 'null');
  } catch {
    return null;
  }
}

/** Null removes what was remembered. */
export function remember(name: string, value: unknown, store: Store = 'localStorage'): boolean {
  try {
    if (value === null) window[store].removeItem(item(name));
    else window[store].setItem(item(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Recalls something once. */
export function take<T>(name: string, store: Store): T | null {
  const value = recall<T>(name, store);
  remember(name, null, store);
  return value;
}

/** Calls `listener` when another tab changes what is remembered. */
export function watch<T>(name: string, listener: (value: T | null) => void): void {
  addEventListener('storage', ({ key }) => key === item(name) && listener(recall(name)));
}
