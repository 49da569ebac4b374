// One request to the gateway.

import type { Answer, CardId, Left, NotTaken, Sealed } from '../wire.ts';

/** What the gateway says of an answer. */
export type Delivery = { stage: 'done' } | { stage: 'unconfirmed' } | { stage: 'lost'; left: Left };

const TIMEOUT_MS = 8000;
const LONGEST_RETRY_MS = 3_600_000;

/** How long each refusal asked to be left alone. A proxy may ask that too. */
const waits = new WeakMap<object, number>();
export const retryAfter = (error: unknown): number => waits.get(error as object) ?? 0;

/** The gateway said no, and why. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, cause: string) {
    super(cause);
    this.status = status;
  }
}

/** Whether the key itself is at fault. A 429, a 503 or a proxy's error page says nothing about it. */
export const refusesKey = (error: unknown): boolean => error instanceof Refusal && [401, 403].includes(error.status);

export async function refusal(response: Response): Promise<Error> {
  const cause: string | undefined = (await response.json().catch(() => null))?.error;
  // Only our gateway names a cause, and only it can judge a key.
  const error = cause ? new Refusal(response.status, cause) : new Error(`the gateway answered ${response.status}`);
  const wait = response.headers.get('retry-after') ?? '';
  waits.set(error, Math.min(Number(wait) * 1000 || Date.parse(wait) - Date.now() || 0, LONGEST_RETRY_MS));
  return error;
}

/** A GET, or a POST if there is a body. `read` is given the response, whatever its status. */
async function exchange<T>(
  path: string,
  key: string | undefined,
  body: object | undefined,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(`/api/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: key ? { authorization: `Bearer ${key}`, 'content-type': 'application/json' } : {},
      body: JSON.stringify(body),
      cache: 'no-store',
      signal: abort.signal,
    }).catch(() => Promise.reject(new Error('the gateway did not answer')));
    return await read(response);
  } finally {
    clearTimeout(timer);
  }
}

async function accepted<T>(response: Response): Promise<T> {
  if (!response.ok) throw await refusal(response);
  return response.json();
}

/** A GET, or a POST if there is a body. */
export const call = <T>(path: string, key?: string, body?: object): Promise<T> =>
  exchange(path, key, body, accepted<T>);

/** Sends an answer once. */
export const postAnswer = (key: string, id: CardId, body: Answer | Sealed): Promise<Delivery> =>
  exchange(`cards/${encodeURIComponent(id)}/answer`, key, body, async (response): Promise<Delivery> => {
    if (response.status !== 404) {
      await accepted(response);
      return { stage: response.status === 202 ? 'unconfirmed' : 'done' };
    }
    const { yours, left }: NotTaken = await response.json();
    if (yours) return { stage: 'done' };
    return left ? { stage: 'lost', left } : { stage: 'unconfirmed' };
  });
