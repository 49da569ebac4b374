// What the deck remembers. A browser may refuse storage altogether, and the deck then works until it is closed.

export function recall<T>(name: string): T | null {
  try {
    return JSON.parse(localStorage.getItem(`slopdeck.v1.${name}`) ?? 'null');
  } catch {
    return null;
  }
}

export function remember(name: string, value: unknown): boolean {
  try {
    localStorage.setItem(`slopdeck.v1.${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
