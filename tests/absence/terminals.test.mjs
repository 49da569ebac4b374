// Dialogs that come from elsewhere: a second terminal on one conversation, and the sandbox.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bash, runUntil } from '../support/mock-model.mjs';
import { until } from '../support/until.mjs';
import { openOffice } from './office.mjs';

const DIALOG = /Allow sandboxed\.test in the sandbox/;

test('after --continue in a second terminal, both are followed', async () => {
  const scripts = { work: [bash(runUntil('work')), bash('mkdir made')] };
  const allow = ['Bash(touch *)', 'Bash(sleep *)', 'Bash([ *)'];
  const office = await openOffice({ scripts, settings: { permissions: { allow } } });
  const { station, pc } = office;
  const [deck, first] = await Promise.all([office.dock(), station.open()]);
  await first.submit('play:work');
  await until(
    async () => pc.has('started-work') || ((await deck.button('Allow').count()) > 0 && deck.allow().then(() => false)),
  );
  const second = await station.open('demo', { args: ['--continue'] });
  await second.submit('hello');
  await office.session(({ phase }) => phase === 'done');
  assert.deepEqual((await office.sessions()).map(({ phase }) => phase).sort(), ['done', 'running']);
  pc.touch('work');
  await deck.card('mkdir made');
  await deck.allow();
  await until(() => pc.has('made'));
});

test("the sandbox's dialog is a wait, also when it comes after the turn has ended", async () => {
  const command = `${runUntil('fetch')}; curl -s -m 60 http://sandboxed.test/`;
  const scripts = { fetch: [{ tool: 'Bash', input: { command, run_in_background: true } }] };
  const settings = { permissions: { allow: ['Bash'] }, sandbox: { enabled: true, enableWeakerNestedSandbox: true } };
  const office = await openOffice({ scripts, settings });
  const tui = await office.station.open();
  await tui.submit('play:fetch');
  await office.session(({ phase }) => phase === 'done');
  office.pc.touch('fetch');
  await tui.waitFor(DIALOG);
  await office.session(({ phase }) => phase === 'waiting');
  tui.press('C-x', 'd');
  await office.session(({ phase }) => phase === 'done');
});
