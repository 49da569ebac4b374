// Real Claude Code sessions on one workstation with the hooks, the gate and the mod, and a phone that can be docked.
import { after } from 'node:test';
import { openDeck } from '../deck/page.mjs';
import { startWorkstation } from '../steering/sessions.mjs';
import { launchChromium } from '../support/browser.mjs';
import { startGateway } from '../support/gateway.mjs';
import { sealerOf } from '../support/seal.mjs';

/** The options are `startWorkstation`'s. Everything is closed when the file's tests are over. */
export async function openOffice(options) {
  const [gateway, browser, station] = await Promise.all([startGateway(), launchChromium(), startWorkstation(options)]);
  after(() => Promise.all([station.close(), browser.close(), gateway.stop()]));
  const workspace = await gateway.workspace();
  const env = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
  await station.sandbox.ok(['install', '--yes', '--gateway', gateway.url, '--gate', 'high'], { env });
  const link = await station.sandbox.pairingLink();
  const sealer = sealerOf(link);
  const opened = (state) => state.sessions.map((session) => ({ ...session, ...sealer.open(session.content) }));
  return {
    gateway,
    workspace,
    station,
    pc: station.sandbox,
    dock: () => openDeck(browser, link),
    /** Resolves to the first session that passes `check`, with its content opened and spread into it. */
    session: async (check) => opened(await workspace.untilState((state) => opened(state).some(check))).find(check),
    sessions: async () => opened(await workspace.state()),
  };
}
