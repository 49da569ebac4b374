// A workstation with another agent connected, one session of it, and a bare deck that opens what it is shown.
import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { until } from '../support/until.mjs';
import { install } from '../support/workstation.mjs';
import { startMockModel } from './mock-model.mjs';

const FILES = { 'a.txt': 'one\ntwo\nthree\n', 'b.txt': 'bye\n', 'm.txt': 'x\n' };

/** Call it in a suite. `start(station, modelUrl)` resolves to the session's terminal. */
export function useDesk(agent, start, flags = []) {
  const scripts = {};
  let turns = 0;
  const desk = {
    agent,
    scripts,
    open: (sealed) => desk.station.sealer.open(sealed),
    lastResult: () => desk.model.toolResults().at(-1).content,

    /** Starts a turn of these steps, and waits until the deck knows of it. */
    async play(...steps) {
      const { active } = await desk.workspace.state();
      turns += 1;
      scripts[`turn${turns}`] = steps;
      await desk.tui.submit(`play:turn${turns}`);
      await desk.untilState((state) => state.active && state.active.startedAt !== active?.startedAt);
    },

    untilState: (check) =>
      desk.workspace
        .untilState(check)
        .catch((error) => assert.fail(`${error.message}\n${desk.tui.screen()}\n${desk.station.trace()}`)),

    /** Resolves to the session, with its content opened, once it is in `phase` and has no card. */
    async phase(phase) {
      const { active } = await desk.untilState(({ active, cards }) => active?.phase === phase && cards.length === 0);
      return { ...active, ...desk.open(active.content) };
    },

    /** Resolves to the card in front: its content, its `id` and `expiresAt`, and a function that answers it. */
    async card() {
      const [{ id, expiresAt }] = (await desk.untilState(({ cards }) => cards.length > 0)).cards;
      const card = await desk.deck.next('card', (card) => card.id === id);
      const answer = async (given) =>
        assert.equal((await desk.workspace.answer(id, desk.station.sealer.answer(card, given))).status, 200);
      return { ...desk.open(card.content), id, expiresAt, answer };
    },

    /** Stops the turn as a deck does. */
    async stop() {
      const { active } = await desk.untilState(({ active }) => desk.open(active.content).stop);
      const sealed = desk.station.sealer.seal({ stop: desk.open(active.content).stop }, 'stop');
      assert.equal((await desk.workspace.asDeck('POST', `/api/sessions/${active.session}/stop`, sealed)).status, 200);
    },

    /** Waits until the model has been asked for the latest turn's first step. */
    thinking: () =>
      until(() => desk.model.requests.some((request) => JSON.stringify(request).includes(`play:turn${turns}`))),

    async dock() {
      desk.deck?.close();
      desk.deck = await desk.workspace.connect();
    },
  };
  before(async () => {
    [desk.gateway, desk.model] = await Promise.all([startGateway(), startMockModel(scripts)]);
    desk.workspace = await desk.gateway.workspace();
    desk.station = await install(desk.workspace, {
      flags: ['--agent', agent, ...flags],
      files: FILES,
      env: { SLOPDECK_LOG: '1' },
    });
    desk.tui = await start(desk.station, desk.model.url);
    await desk.dock();
  });
  after(() => Promise.all([desk.tui?.close(), desk.deck?.close(), desk.model.close(), desk.gateway.stop()]));
  return desk;
}
