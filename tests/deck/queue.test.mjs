// A queue that can be worked: Next, drafts, more time, and why a card left.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { cableTo } from '../support/cable.mjs';
import { payload } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { onDesk, useDesk } from './desk.mjs';
import { injectable } from './inject.mjs';
import { command, question } from './reporter.mjs';

/** A direct hook's time-out runs wherever its card is in the queue. */
const DIRECT_QUESTION = payload('PermissionRequest.AskUserQuestion.single', { cwd: '/api' });
const QUESTIONS = {
  type: 'questions',
  questions: [
    question('Where?', { Here: '', There: '' }),
    question('What?', { Lint: '', Test: '' }, { multiSelect: true }),
  ],
};
const LONG_PLAN = { type: 'plan', plan: Array.from({ length: 80 }, (_, step) => `Step ${step}`).join('\n\n') };

/** Everything that the page has stored. */
const stored = ({ page }) => page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));

/** Answers the first question, and leaves the second with a tick and half a sentence. */
async function begin(deck) {
  await deck.choose('There');
  for (const name of ['Test', 'Other']) await deck.tap(name);
  await deck.page.getByRole('textbox').fill('and the docs');
}

async function finish(deck, held) {
  await deck.tap('Send');
  assert.deepEqual(await held.answer, { action: 'choose', answers: [['There'], ['Test', 'and the docs']] });
}

onDesk('the queue', (desk) => {
  test('Next shows the following card and decides nothing, and each card keeps its place', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    const plan = await station.hold(LONG_PLAN);
    const asked = await station.hold(QUESTIONS, { project: 'api' });
    const last = await station.hold(command('ls'), { project: 'docs' });
    await deck.card('+2 waiting');
    const scrolled = () => deck.page.getByRole('region').evaluate((box) => box.scrollTop);
    await deck.tap('Scroll down');
    const place = await until(scrolled);

    await deck.tap('Next');
    await begin(deck);
    await deck.tap('Next');
    assert.equal(await deck.card('docs'), last.id);
    await deck.tap('Next');
    assert.equal(await deck.card('Step 0'), plan.id);
    await until(async () => (await scrolled()) === place);
    assert.equal((await workspace.state()).cards.length, 3);
    await deck.tap('Next');
    await finish(deck, asked);
  });

  test('the badge warns when a card behind is about to expire', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    await station.hold(LONG_PLAN);
    await workspace.hold(DIRECT_QUESTION);
    await deck.card('+1 waiting');
    await deck.skip(46_000);
    await deck.card(/\+1 ends in \d+ s/);
  });

  test('a draft outlasts a lost connection and a reload, and is gone once it is sent', async (t) => {
    const { workspace, station } = await desk.station();
    // With no deck at all, the workspace would hand its cards to the terminal.
    const bystander = await workspace.connect();
    t.after(bystander.close);
    const cable = await cableTo(t, desk.gateway.port);
    const deck = await desk.open(t, cable.through(station.link));
    await station.hold(command('ls'), { project: 'api' });
    const held = await station.hold(QUESTIONS);
    await deck.tap('Next');
    await begin(deck);

    await deck.page.route('**/api/**', (route) => route.abort());
    cable.mend();
    await deck.waitForState('offline');
    await deck.page.unroute('**/api/**');
    assert.equal(await deck.page.getByRole('textbox').inputValue(), 'and the docs');
    await deck.page.reload();
    await finish(deck, held);
    await deck.cardGone(held.id);
    assert.doesNotMatch(await stored(deck), /drafts|docs/);
  });

  test('a card that leaves without this deck says why, and takes its draft with it', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    const other = await desk.open(t, station.link);
    await station.hold(command('ls'));
    for (const name of ['More', 'Deny with a message']) await deck.tap(name);
    await deck.page.getByRole('textbox').fill('half a thought');
    await other.deny();
    await deck.waitForText('shop: answered on another deck');
    assert.doesNotMatch(await stored(deck), /thought/);
    assert.doesNotMatch(await other.text(), /another deck/);

    const closed = await workspace.hold({
      session_id: 's',
      cwd: '/api',
      hook_event_name: 'PermissionRequest',
      tool_name: 'Bash',
      tool_input: { command: 'ls' },
    });
    await deck.card();
    closed.hangUp();
    await deck.waitForText('api: answered in the terminal');
  });

  test('a touch gives a question more time, and the one behind it loses none', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    await station.hold(QUESTIONS);
    await station.hold(QUESTIONS, { project: 'api' });
    const [touched, untouched] = (await workspace.state()).cards;
    await begin(deck);
    const { cards } = await workspace.untilState(({ cards }) => cards[0].expiresAt > touched.expiresAt);
    assert.equal(cards[1].expiresAt - cards[0].expiresAt, untouched.expiresAt - touched.expiresAt);
    assert.equal(await deck.page.getByRole('textbox').inputValue(), 'and the docs');
  });
});

describe('a card that times out', () => {
  const desk = useDesk({ QUESTION_TIMEOUT_MS: '4000' });

  test('says so, even from behind another card', async (t) => {
    const { workspace, station, deck } = await desk.dock(t);
    const front = await station.hold(command('ls'));
    await workspace.hold(DIRECT_QUESTION);
    assert.equal(await deck.card('api: timed out'), front.id);
  });
});

describe('a card that goes missing and comes back', { concurrency: 2 }, () => {
  const desk = useDesk();

  /** Docks a deck with a card up. `lose` and `restore` tell the deck what a restarted gateway would. */
  async function dock(t, body) {
    const { workspace, station, deck } = await desk.dock(t, { before: (page) => page.addInitScript(injectable) });
    const bare = await workspace.connect();
    t.after(bare.close);
    const held = await station.hold(body);
    const [card, state] = [await bare.next('card'), await bare.next('state', ({ cards }) => cards.length > 0)];
    await deck.card();
    const tell = (event, data) =>
      deck.page.evaluate((text) => window.inject(text), `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
    const lose = async () => {
      for (let count = 0; count < 3; count++) await tell('state', { ...state, cards: [] });
      await deck.cardGone();
    };
    const restore = async () => {
      await tell('card', { ...card, alert: false });
      await tell('state', state);
    };
    return { deck, held, state, tell, lose, restore };
  }

  test('keeps its draft', async (t) => {
    const { deck, held, tell, lose, restore } = await dock(t, QUESTIONS);
    await deck.page.route('**/extend', (route) => route.fulfill({ json: {} }));
    await begin(deck);
    await lose();
    await restore();
    await tell('left', { id: held.id, why: 'away' });
    await lose();
    await restore();
    await finish(deck, held);
  });

  test('loses its draft if it stays away', async (t) => {
    const { deck, state, tell, lose } = await dock(t, command('ls'));
    await deck.tap('More');
    assert.match(await stored(deck), /drafts/);
    await lose();
    await tell('state', { ...state, now: state.now + 100_000, cards: [] });
    await until(async () => !(await stored(deck)).includes('drafts'));
  });

  test('does not come back once it has been answered', async (t) => {
    const { deck, held, restore } = await dock(t, command('ls'));
    await deck.page.route('**/answer', (route) => route.abort());
    await deck.deny();
    await restore();
    await deck.waitForText('your Deny is on its way');
    assert.equal(await deck.button('Allow').count(), 0);
    await deck.page.unroute('**/answer');
    assert.deepEqual(await held.answer, { action: 'deny' });
  });
});
