// A workspace as its hooks and decks see it, over the public routes.
import assert from 'node:assert/strict';
import { connectDeck } from './stream.mjs';
import { until } from './until.mjs';

const send = (url, { method, key, body, headers, signal }) =>
  fetch(url, {
    method,
    signal,
    headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
    body: body?.constructor === Object ? JSON.stringify(body) : body,
    duplex: 'half',
  });

/** Resolves to `{ status, headers, text, json }`. */
export async function request(url, options) {
  const response = await send(url, options);
  const text = await response.text();
  const json = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
  return { status: response.status, headers: response.headers, text, json };
}

export class Workspace {
  constructor({ url, hookKey, deckKey, workspace }) {
    Object.assign(this, { url, hookKey, deckKey, id: workspace, link: `${url}/#deck-token=${deckKey}` });
  }

  asHook = (method, path, body) => request(this.url + path, { method, key: this.hookKey, body });
  asDeck = (method, path, body) => request(this.url + path, { method, key: this.deckKey, body });

  /** Posts a raw hook that waits for nothing. */
  async event(body) {
    const { status, text } = await this.asHook('POST', '/api/events', body);
    assert.deepEqual({ status, text }, { status: 200, text: '{}' });
  }

  /**
   * Posts a raw hook that waits. Resolves at once to `{ id, decision, hangUp }`: the card's id, or null if none went
   * up, and a promise of the reply (null if the connection broke).
   */
  async hold(body, path = '/api/permission') {
    const abort = new AbortController();
    const response = await send(this.url + path, { method: 'POST', key: this.hookKey, body, signal: abort.signal });
    if (response.status !== 200) assert.fail(`holding gave ${response.status}: ${await response.text()}`);
    const decision = response.json().catch(() => null);
    return { id: response.headers.get('slopdeck-card'), decision, hangUp: () => abort.abort() };
  }

  answer = (id, body) => this.asDeck('POST', `/api/cards/${id}/answer`, body);
  pause = (paused) => this.asDeck('POST', '/api/pause', { paused });

  async state() {
    const { status, json, text } = await this.asDeck('GET', '/api/state');
    assert.equal(status, 200, text);
    return json;
  }

  /** Resolves to the first state that passes `check`. */
  async untilState(check, options) {
    let state;
    const describe = () => `${check} in ${JSON.stringify(state)}`;
    const passes = async () => {
      state = await this.state();
      return check(state);
    };
    await until(passes, { describe, everyMs: 100, ...options });
    return state;
  }

  /** Connects a bare deck over the gateway's transport. See stream.mjs. */
  connect = (options) => connectDeck(this, options);
}
