// `slopdeck console` in a real terminal, on both transports, and through a proxy and TLS.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { after, before, describe, test } from 'node:test';
import { startTui } from '../support/claude.mjs';
import { NO_CARD, openConsole } from '../support/console.mjs';
import { startGateway } from '../support/gateway.mjs';
import { startMockModel } from '../support/mock-model.mjs';
import { bashRequest, payload } from '../support/payloads.mjs';
import { listen, pipeTo, startRecorder, startTls } from '../support/proxy.mjs';
import { until } from '../support/until.mjs';
import { configure, install } from '../support/workstation.mjs';

for (const TRANSPORT of ['sse', 'socket']) {
  describe(`over ${TRANSPORT}`, () => {
    let gateway;
    before(async () => {
      gateway = await startGateway({ vars: { TRANSPORT, STREAM_LIFETIME_MS: 6000 } });
    });
    after(() => gateway.stop());

    test('it shows the turn, answers sealed cards, stays connected and pauses', async (context) => {
      const workspace = await gateway.workspace();
      const recorder = await startRecorder(gateway.port);
      context.after(recorder.close);
      const station = configure(recorder.url, workspace);
      const deck = await openConsole(context, station);
      const answer = async (hook, shown, keys) => {
        const decision = station.hook(hook, ['--hold']);
        await deck.waitFor(shown);
        await deck.pressUntil(keys, NO_CARD);
        return (await decision)?.decision;
      };

      await station.hook(payload('UserPromptSubmit'));
      await station.hook(payload('PostToolUse.Bash'));
      await deck.waitFor(/RUNNING[\s\S]*shop[\s\S]*ran npm test/);
      assert.deepEqual(await answer(bashRequest('npm test'), /│ npm test/, ['a']), { behavior: 'allow' });
      assert.equal((await answer(bashRequest('npm run x'), /npm run x/, ['d'])).behavior, 'deny');
      assert.equal(await answer(bashRequest('npm run y'), /npm run y/, ['t']), undefined);
      await deck.waitFor(/WAITING IN THE TERMINAL/);
      const question = payload('PermissionRequest.AskUserQuestion.single');
      const { answers } = (await answer(question, /1 of 1/, ['2'])).updatedInput;
      assert.deepEqual(Object.values(answers), [question.tool_input.questions[0].options[1].label]);
      assert.doesNotMatch(deck.screen(), /another deck/);

      const elsewhere = station.hook(question, ['--hold']);
      const [{ id, expiresAt }] = (await workspace.untilState(({ cards }) => cards.length === 1)).cards;
      await deck.waitFor(/1 of 1/);
      deck.press('Down');
      await workspace.untilState(({ cards }) => cards[0].expiresAt > expiresAt);
      await workspace.answer(id, { action: 'ask' });
      await Promise.all([elsewhere, deck.waitFor(/shop: sent to the terminal by another deck/)]);

      // A hold that lasts through a renewal, or a ping, and past the relay's patience for a reply's head.
      const risky = station.hook(bashRequest('sudo rm -rf /'), ['--hold']);
      await deck.waitFor(/High risk/);
      await deck.pressUntil(['a'], /Allow it\?/);
      const from = recorder.down.length;
      await until(() => recorder.down.slice(from).match(TRANSPORT === 'sse' ? /(event: renew[\s\S]*){3}/ : /pong/));
      assert.equal(recorder.up.match(/GET \/api\/health/g).length, 1, 'it never had to reconnect');
      deck.press('y');
      assert.equal((await risky).decision.behavior, 'allow');

      await deck.waitFor(NO_CARD);
      await deck.pressUntil(['p'], /PAUSED/);
      assert.match((await station.run(['console'])).stdout, /^PAUSED shop \d:\d\d, 1 running, 0 held\n$/);
      deck.press('q');
      await workspace.untilState(({ decks }) => decks === 0);
    });

    test("it and the relay use the environment's proxy and the system's certificates", async (context) => {
      const workspace = await gateway.workspace();
      const tls = await startTls(gateway.port);
      const asked = [];
      const tunnel = (request, client) => {
        asked.push(request.url);
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        pipeTo(tls.port, client);
      };
      const proxy = await listen(createServer().on('connect', tunnel));
      context.after(() => [tls, proxy].map((server) => server.close()));
      const station = configure('https://gateway.test', workspace);

      await station.hook(payload('Stop'), [], { HTTPS_PROXY: proxy.url });
      await until(() => /certificate/i.test(station.lastError()));
      const env = { https_proxy: proxy.url, SSL_CERT_FILE: tls.certificate };
      const deck = await openConsole(context, station, env);
      const decision = station.hook(bashRequest('ls'), ['--hold'], env);
      await deck.waitFor(/│ ls/);
      await deck.pressUntil(['a'], NO_CARD);
      assert.equal((await decision).decision.behavior, 'allow');
      assert.deepEqual(new Set(asked), new Set(['gateway.test:443']));

      const tunnels = asked.length;
      const local = configure(gateway.url, workspace);
      await local.hook(payload('Stop'), [], { HTTP_PROXY: proxy.url, ALL_PROXY: proxy.url });
      await until(async () => (await local.status()).station.link === 'socket');
      assert.deepEqual([local.lastError(), asked.length], [null, tunnels], 'loopback goes to no proxy');
    });

    test('it says when it is offline, comes back by itself, and says when its key is rotated', async (context) => {
      const workspace = await gateway.workspace();
      const deck = await openConsole(context, configure(gateway.url, workspace));
      await gateway.stop();
      await deck.waitFor(/OFFLINE[\s\S]*cannot reach/);
      await gateway.start();
      await deck.waitFor(/IDLE/);
      await workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey });
      await deck.waitFor(/UNPAIRED[\s\S]*slopdeck install/);
    });

    if (TRANSPORT === 'socket') return;

    test('control sequences stay text, a paste presses no key, and a direct card is marked', async (context) => {
      const workspace = await gateway.workspace();
      const deck = await openConsole(context, configure(gateway.url, workspace));
      const { decision } = await workspace.hold(bashRequest('echo \x1b[2J\x1b]0;x\x07\rsafe\u202e'));
      await deck.waitFor(/Unsealed[\s\S]*echo \\e\[2J\\e\]0;x<U\+0007>\\rsafe<U\+202E>/);
      await deck.pressUntil(['m'], /enter deny/);
      deck.press('Escape');
      await deck.waitFor(/a allow/);
      deck.press('-l', '\x1b[200~ay\x1b[201~');
      await deck.pressUntil(['d'], NO_CARD);
      assert.equal((await decision).hookSpecificOutput.decision.behavior, 'deny');
    });

    test('a paste that the terminal does not mark decides nothing either', async (context) => {
      const workspace = await gateway.workspace();
      const deck = await openConsole(context, configure(gateway.url, workspace));
      const { decision } = await workspace.hold(bashRequest('ls'));
      await deck.waitFor(/│ ls/);
      await deck.pressUntil(['m'], /enter deny/);
      deck.press('-l', 'not\rnow');
      await deck.waitFor(/now/);
      await deck.pressUntil(['Escape'], /a allow/);
      deck.press('-l', 'a day at sea\r');
      await deck.pressUntil(['d'], NO_CARD);
      const { behavior, message } = (await decision).hookSpecificOutput.decision;
      assert.equal(behavior, 'deny');
      assert.match(message, /not\nnow/);
    });

    test('i interrupts a real session', async (context) => {
      const workspace = await gateway.workspace();
      const model = await startMockModel({ think: [{ text: 'never', delayMs: 300_000 }] });
      context.after(model.close);
      const station = await install(workspace, { modelUrl: model.url });
      assert.equal((await station.run(['mod', 'install'])).code, 0);
      const [deck, tui] = await Promise.all([openConsole(context, station), startTui(station)]);
      context.after(tui.close);
      await tui.submit('play:think');
      await deck.waitFor(/RUNNING[\s\S]*i interrupt demo/);
      await until(() => model.requests.length);
      await deck.pressUntil(['i'], /INTERRUPTED/);
    });
  });
}
