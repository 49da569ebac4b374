// Which of two real Claude Code sessions is steered.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { runHeadless } from '../support/claude.mjs';
import { startWorkstation } from './sessions.mjs';

let station;
let alpha;
let beta;
before(async () => {
  station = await startWorkstation({ projects: ['alpha', 'beta'] });
  alpha = await station.open('alpha');
  beta = await station.open('beta');
});
after(() => station.close());

test('until one is prompted, neither is guessed at', async () => {
  assert.match(await station.fails('send', 'hello'), /several sessions are open and none has been prompted/);
});

test('the session last prompted is steered, not the one that reported last', async () => {
  await alpha.submit('play:ask');
  await alpha.waitFor(/Do you want to proceed/);
  await beta.submit('play:slow');
  await station.heard('play:slow');
  await alpha.closeDialog('Enter');
  await station.session('alpha', ({ busy }) => !busy);
  assert.equal(await station.ok('stop'), 'Stopped beta.');
  await station.session('beta', ({ busy }) => !busy);
});

test('dialling picks another, and prompts go only there', async () => {
  assert.match(await station.ok('sessions', 'alpha'), /^\* \w{8} {2}idle {2}alpha: .*\n {2}\w{8} {2}idle {2}beta: /);
  assert.equal(await station.ok('send', 'For alpha alone'), 'Sent to alpha.');
  await alpha.waitFor(/For alpha alone/);
  assert.doesNotMatch(beta.screen(), /For alpha alone/);
  assert.match(await station.fails('sessions', 'gamma'), /no session is called gamma/);
});

test('a headless run is never steered', async () => {
  await station.ok('sessions', 'alpha');
  const running = runHeadless(station.sandbox, 'play:brief');
  await station.heard('play:brief');
  const seen = await station.sessions();
  await running;
  assert.deepEqual(
    seen.map(({ project, target }) => [project, target]),
    [
      ['alpha', true],
      ['beta', false],
    ],
  );
});

test('a session stays steerable through /clear, under its new id', async () => {
  const { id } = await station.session('beta');
  await beta.submit('/clear');
  await station.session('beta', (session) => session.id !== id && session.target && !session.busy);
  await station.ok('send', 'After the clear');
  await beta.waitFor(/After the clear/);
});

test('a killed session leaves the list, and the other is steered', async () => {
  process.kill(beta.pid, 'SIGKILL');
  await station.session('alpha', (session) => session.target);
  assert.equal((await station.sessions()).length, 1);
});
