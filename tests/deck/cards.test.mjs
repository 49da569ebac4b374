import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bashRequest, payload } from '../support/payloads.mjs';
import { onDesk } from './desk.mjs';
import { command, question } from './reporter.mjs';

const decided = async ({ decision }) => (await decision).hookSpecificOutput.decision;

onDesk('cards', (desk) => {
  test('every answer to a direct card reaches its hook as the decision', async (t) => {
    const { workspace, deck } = await desk.dock(t);
    const request = payload('PermissionRequest.Bash');
    const answer = async (act) => {
      const held = await workspace.hold(request);
      assert.equal(await deck.card('npm test'), held.id);
      await act();
      return held;
    };
    const allowed = await answer(async () => {
      assert.match(await deck.text(), /shop.*Unsealed/);
      await deck.allow();
    });
    assert.deepEqual(await decided(allowed), { behavior: 'allow' });
    const always = await answer(async () => {
      await deck.tap('More');
      await deck.waitForText('npm test *');
      await deck.hold('Always allow');
    });
    assert.deepEqual((await decided(always)).updatedPermissions, request.permission_suggestions);
    assert.equal((await decided(await answer(() => deck.deny()))).behavior, 'deny');
    assert.match((await decided(await answer(() => deck.deny('Use pnpm "now"')))).message, /Use pnpm "now"/);
    assert.equal((await decided(await answer(() => deck.denyAndStop()))).interrupt, true);
    assert.deepEqual(await (await answer(() => deck.ask())).decision, {});
    await deck.waitForText('Waiting in terminal');
  });

  test('a deck without the secret says to pair again, can send a card to the terminal, and takes the link', async (t) => {
    const { workspace, station } = await desk.station();
    const deck = await desk.open(t, `${workspace.link}&seal=${'A'.repeat(43)}`);
    const first = await station.hold(command('ls'));
    await deck.card(/pair again/i);
    assert.equal(await deck.button('Allow').count(), 0);
    await deck.ask();
    assert.equal(await first.answer, null);

    await deck.waitForText('lacks the key');
    const second = await station.hold(command('make'));
    await deck.card();
    await deck.tap('Pair again');
    await deck.waitForText('slopdeck qr');
    await deck.page.goto(station.link);
    await deck.card('make');
    await deck.allow();
    assert.deepEqual(await second.answer, { action: 'allow' });
  });

  test('cards come oldest first, with a count of the rest, the time left and whether the terminal has them', async (t) => {
    const { workspace, deck } = await desk.dock(t);
    const first = await workspace.hold(payload('PermissionRequest.Bash.subagent'));
    const second = await workspace.hold(bashRequest('git push --force', { session_id: 's2' }));
    await workspace.hold(bashRequest('third', { session_id: 's3' }));
    assert.equal(await deck.card('+2 waiting'), first.id);
    assert.match(await deck.text(), /Not in the terminal/);
    assert.match(await deck.page.getByRole('timer').textContent(), /^1:[0-3]\d$/);

    await workspace.answer(first.id, { action: 'deny' });
    assert.equal(await deck.card('+1 waiting'), second.id);
    assert.doesNotMatch(await deck.text(), /Not in the terminal/);
    assert.match(await deck.page.locator('.risk').textContent(), /^High risk \w+/);
    await deck.tap('Pause');
    await deck.waitForState('paused');
    assert.deepEqual(await second.decision, {});
  });

  test('questions step through, go back, toggle and take free text', async (t) => {
    const { workspace, deck } = await desk.dock(t);
    const held = await workspace.hold(payload('PermissionRequest.AskUserQuestion.multi'));
    await deck.button('SQLite A single file, no server').waitFor();
    await deck.choose('PostgreSQL');
    await deck.waitForText('2/3');
    assert.equal(await deck.button('Confirm').isEnabled(), false);
    await deck.tap('Back');
    await deck.choose('SQLite');
    await deck.choose('Lint', 'Unit tests', 'Lint', 'E2E, slow');
    await deck.waitForText('3/3');
    await deck.answer('till');
    const { answers } = (await decided(held)).updatedInput;
    assert.deepEqual(Object.keys(answers).length, 3);
    assert.match(Object.values(answers).join('|'), /^SQLite\|Unit tests, "?E2E, slow"?\|till$/);
  });

  test('one question is one tap, or goes to the terminal', async (t) => {
    const { station, deck } = await desk.dock(t);
    const body = { type: 'questions', questions: [question('Which?', { Red: 'Warm', Blue: 'Cold' })] };
    const chosen = await station.hold(body);
    await deck.choose('Blue');
    assert.deepEqual(await chosen.answer, { action: 'choose', answers: [['Blue']] });
    await deck.cardGone();
    const passed = await station.hold(body);
    await deck.ask();
    assert.equal(await passed.answer, null);
  });

  test('an answer that fails to send is shown as on its way, and is sent again', async (t) => {
    const { station, deck } = await desk.dock(t);
    const held = await station.hold(command('ls'));
    await deck.page.route('**/answer', (route) => route.abort());
    await deck.tap('Deny');
    await deck.waitForText('shop: your Deny is on its way');
    await deck.page.unroute('**/answer');
    assert.deepEqual(await held.answer, { action: 'deny' });
  });

  test('an answer that was refused leaves the ticks as they were, to change and send again', async (t) => {
    const { station, deck } = await desk.dock(t);
    const asked = question('Which?', { Red: '', Green: '', Blue: '' }, { multiSelect: true });
    const held = await station.hold({ type: 'questions', questions: [asked] });
    await deck.page.route('**/answer', (route) => route.fulfill({ status: 400, json: { error: 'No.' } }), { times: 1 });
    await deck.choose('Red', 'Green');
    await deck.waitForText('your answer was not sent: No.');
    for (const name of ['Red', 'Blue', 'Confirm']) await deck.tap(name);
    assert.deepEqual(await held.answer, { action: 'choose', answers: [['Green', 'Blue']] });
  });

  test('the red Deny sends a message that has been typed, and says that it will', async (t) => {
    const { station, deck } = await desk.dock(t);
    const held = await station.hold(command('npm test'));
    for (const name of ['More', 'Deny with a message']) await deck.tap(name);
    await deck.page.getByRole('textbox').fill('Use pnpm');
    await deck.tap('Deny with message');
    assert.deepEqual(await held.answer, { action: 'deny', message: 'Use pnpm' });
  });

  test('a plan is approved into a mode, and a plan whose agent has no modes offers none', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    const held = await workspace.hold(payload('PermissionRequest.ExitPlanMode'));
    await deck.tap('More');
    await deck.hold('Accept edits');
    const change = { type: 'setMode', mode: 'acceptEdits', destination: 'session' };
    assert.deepEqual((await decided(held)).updatedPermissions, [change]);
    await station.hold({ type: 'plan', plan: 'Do it' });
    await deck.tap('More');
    assert.equal(await deck.button('Auto mode').count(), 0);
  });

  test('an answer that came too late says so, and is not offered again', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    const held = await station.hold(command('ls'));
    await deck.page.route('**/answer', (route) =>
      workspace.answer(held.id, { action: 'ask' }).then(() => route.continue()),
    );
    await deck.tap('Deny');
    await deck.waitForText('shop: sent to the terminal by another deck. Your Deny had no effect.');
    assert.deepEqual([await held.answer, await deck.button('Deny').count()], [null, 0]);
  });
});
