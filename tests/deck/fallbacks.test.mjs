// A deck that must poll, and one behind a proxy that wants a sign-in.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { useDesk } from './desk.mjs';

/** Runs in the page, as early Safari 15 does. */
function forbidSockets() {
  window.WebSocket = class {
    constructor() {
      throw new DOMException('The operation is insecure.', 'SecurityError');
    }
  };
}

describe('fallbacks', () => {
  const desk = useDesk({ TRANSPORT: 'socket' });

  test("a proxy's sign-in page shows, and never takes the place of the kept deck", async (t) => {
    let status;
    const proxy = createServer((asked, reply) => {
      if (status) {
        reply.writeHead(status, { 'content-type': 'text/html' });
        return reply.end('<link rel="stylesheet" href="/assets/sign-in.css"><h1>Sign in</h1>');
      }
      const onward = request(desk.gateway.url + asked.url, { method: asked.method, headers: asked.headers }, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
      );
      asked.pipe(onward.on('error', () => reply.destroy()));
    });
    t.after(() => proxy.close().closeAllConnections());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const { page } = await desk.open(t, `http://127.0.0.1:${proxy.address().port}/`, {
      wait: false,
      serviceWorkers: 'allow',
    });
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    for (status of [200, 401, 511]) {
      await page.reload();
      assert.equal(await page.locator('h1').textContent(), 'Sign in', `${status}`);
    }
    status = 502;
    await page.reload();
    await page.getByText('Pair this deck').waitFor();
  });

  test('a browser whose sockets throw polls, and notices a deploy between two polls', async (t) => {
    const { station, deck } = await desk.dock(t, { before: (page) => page.addInitScript(forbidSockets) });
    await station.report('dialog', 'polled');
    await deck.waitForText('polled');

    // A deploy fails no request, so the polls wait while this gateway restarts.
    const { promise: deployed, resolve } = Promise.withResolvers();
    const { promise: isHeld, resolve: held } = Promise.withResolvers();
    await deck.page.route('**/api/poll', async (route) => {
      held();
      await deployed;
      await route.continue();
    });
    await isHeld;
    const [page, added] = ['index.html', 'assets/newer.css'].map((file) => join(desk.gateway.deckDir, file));
    writeFileSync(added, '');
    writeFileSync(
      page,
      readFileSync(page, 'utf8').replace('</head>', '<link rel="stylesheet" href="/assets/newer.css"></head>'),
    );
    await desk.gateway.restart();
    resolve();
    await deck.page.locator('link[href*=newer]').waitFor({ state: 'attached' });
  });
});
