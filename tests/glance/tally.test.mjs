// The row of crabs, the names and the mascot's bearing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { onDesk } from '../deck/desk.mjs';
import { command, question } from '../deck/reporter.mjs';
import { office, SCENES, SIZES } from '../deck/scenes.mjs';
import { until } from '../support/until.mjs';
import { counts, pose, shown } from './phone.mjs';

const crabs = (deck) =>
  deck.page.locator('.seat').evaluateAll((seats) => seats.map((seat) => seat.getAttribute('aria-label')));
const hat = (deck, name) => deck.page.locator(`.mascot[data-hat="${name}"]`).waitFor();

onDesk('the tally', (desk) => {
  test('each crab keeps its place and its hat through changes, a leaver and a reload, and a tap shows it', async (t) => {
    const { station, deck } = await desk.dock(t);
    for (const name of ['heron', 'otter', 'wren']) await station.report('prompt', name);
    await counts(deck, 3, 0, 0);
    await station.report('dialog', 'wren');
    await station.report('interrupt', 'heron', { turn: { closed: true } });
    await station.report('finish', 'otter');
    const expected = [null, 'Show otter, finished, crown', 'Show wren, waiting, sprout'];
    for (const _ of ['at once', 'after a reload']) {
      await counts(deck, 0, 1, 1);
      assert.deepEqual(await crabs(deck), expected);
      await deck.page.reload();
    }
    await hat(deck, 'sprout');
    await deck.tap('Show otter');
    await hat(deck, 'crown');
    assert.equal(await shown(deck), 'otter');
  });

  test('no two states have the same outline, and each crab has its own hat', async (t) => {
    const docked = await desk.dock(t);
    await office(docked, 8);
    const marks = (crab) => [crab.dataset.hat, crab.querySelector('[fill=currentColor]').getAttribute('d')];
    const drawn = await Promise.all(
      (await docked.deck.page.locator('.crab').all()).map((crab) => crab.evaluate(marks)),
    );
    assert.deepEqual(
      [0, 1].map((at) => new Set(drawn.map((crab) => crab[at])).size),
      [8, 5],
    );
  });

  test('past eight the rest are counted, and a session that rests gives up its place first', async (t) => {
    const docked = await desk.dock(t);
    await office(docked, 12);
    const { deck } = docked;
    await deck.button('Sessions: 6 running, 3 waiting, 1 finished, 1 failed').waitFor();
    assert.equal(await deck.page.locator('.rest').textContent(), '+4');
    assert.equal((await crabs(deck))[3], 'Show job-1, running, party hat');
  });

  test("a card wears its session's hat, and hides no session that waits", async (t) => {
    const { station, deck } = await desk.dock(t);
    for (const name of ['heron', 'otter']) await station.report('dialog', name);
    await station.hold(command('touch a'));
    await hat(deck, 'sprout');
    await deck.page.getByRole('img', { name: 'Sessions: 0 running, 3 waiting, 0 finished' }).waitFor();
  });

  test('Clawd is attentive to a chore, curious about a question and alarmed only by high risk', async (t) => {
    const { station, deck } = await desk.dock(t);
    const cards = {
      attentive: [command('touch a')],
      curious: [{ type: 'questions', questions: [question('Tea?', { Yes: '' })] }],
      alarmed: [command('git push --force'), { risk: { tier: 'high', reason: 'overwrites remote history' } }],
    };
    for (const [bearing, card] of Object.entries(cards)) {
      const held = await station.hold(...card);
      await deck.page.getByRole('img', { name: `Clawd, ${bearing}` }).waitFor();
      await held.hangUp();
    }
    await station.report('interrupt');
    await pose(deck, 'resting');
  });

  test('a repository and the end of a long title are never cut, on a card or off it', async (t) => {
    const { station, deck } = await desk.dock(t);
    const who = {
      repository: 'payments-gateway',
      title: 'Move all of the orders to the new schema in batches, part 2',
    };
    await station.report('progress', 'shop', { content: { project: 'folder', activity: null, who } });
    const isWhole = (parts) => parts.length > 0 && parts.every((part) => part.scrollWidth <= part.clientWidth);
    const check = async (heading) => {
      for (const { width, height } of Object.values(SIZES)) {
        await deck.page.setViewportSize({ width, height });
        await deck.page.evaluate(() => document.fonts.ready);
        assert.ok(await deck.page.locator(`${heading} .clip, .details .tail`).evaluateAll(isWhole), `at ${width}`);
      }
      assert.match(await deck.page.locator('.details .tail').textContent(), /part 2$/);
    };
    await deck.waitForText('payments-gateway');
    await check('.project');
    const held = await station.hold(command('git push --force'), { risk: { tier: 'high', reason: 'overwrites' } });
    await station.hold(command('ls'), { project: 'api' });
    await deck.card('+1 waiting');
    await check('h1');
    await held.hangUp();
    await deck.waitForText(/payments-gateway · Move all of …hes, part 2: answered in the terminal/);
  });

  test('a failure has no timer, and a wait for a risky call says why it is risky', async (t) => {
    const docked = await desk.dock(t);
    await docked.station.report('fail', 'broken');
    await docked.deck.waitForText('Failed');
    assert.equal(await docked.deck.page.getByRole('timer').count(), 0);
    await SCENES.folded(docked);
    assert.match(await docked.deck.page.locator('.bubble').textContent(), /overwrites remote history/);
  });

  test('the line about the last turn goes when that session runs again, and has a date the next day', async (t) => {
    const { station, deck } = await desk.dock(t);
    await station.report('dialog', 'otter', { turn: { since: 1 } });
    await station.report('finish', 'heron');
    await deck.waitForText('heron done');
    await station.report('prompt', 'heron');
    await counts(deck, 1, 1, 0);
    assert.doesNotMatch(await deck.text(), /heron done/);

    for (const name of ['otter', 'heron']) await station.report('finish', name, { turn: { closed: true } });
    await counts(deck, 0, 0, 2);
    await deck.skip(86_400_000);
    await deck.waitForText(/heron done.* · yesterday \d+:\d\d/);
  });

  test('settings that are left open close after a minute with no touch', async (t) => {
    const { deck, pass } = await desk.dockFrozen(t);
    await deck.tap('Settings');
    await pass(50_000);
    await deck.page.mouse.click(5, 5);
    await pass(50_000);
    assert.equal(await deck.button('Done').count(), 1);
    await pass(11_000);
    await until(async () => (await deck.button('Settings').count()) === 1);
  });
});
