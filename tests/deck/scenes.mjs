// Every screen of the deck, reached through a real workspace, and the sizes that it is designed for.
import { command, question } from './workstation.mjs';

export const SIZES = {
  phone: { width: 740, height: 360 },
  small: { width: 568, height: 320 },
  notched: { width: 844, height: 390, insets: { left: 47, right: 47, bottom: 21 } },
  portrait: { width: 360, height: 740 },
  tablet: { width: 1024, height: 768 },
};

export async function resize(page, cdp, { width, height, insets }) {
  await page.setViewportSize({ width, height });
  await cdp.send('Emulation.setSafeAreaInsetsOverride', {
    insets: { top: 0, left: 0, right: 0, bottom: 0, ...insets },
  });
  await page.evaluate(() => new Promise(requestAnimationFrame));
}

const LONG_NAME = 'a-project-with-a-name-that-goes-on-and-on-and-on';
const DIFF = ` export function total(items) {
-  return sum(items) * 1.19;
+  const rate = taxRate(customer.country);
+  return sum(items) * (1 + rate);
 }`;
const PLAN = `# Move orders to the new schema
1. Add \`orders_v2\` beside the old table
2. Write to **both** for a day
3. Copy the history across in batches
4. Switch reads over, then drop the old table`;
const STORAGE = question(
  'Where should orders live?',
  { PostgreSQL: 'Scales up, and needs a server', SQLite: 'One file, nothing to run' },
  { header: 'Storage' },
);
const CHECKS = question(
  'Which checks should run in CI?',
  { Lint: 'On every push', 'Unit tests': 'The fast suite', Browser: 'About ten minutes', Types: 'Strict mode' },
  { header: 'CI', multiSelect: true },
);

const turn =
  (end, word) =>
  async ({ station, deck }) => {
    await station.report('activity', 'shop', {
      age: 154_000,
      activity: { verb: 'edit', text: 'checkout.ts', tier: 'routine' },
    });
    await station.report('gauge', 'shop', { content: { model: 'claude-opus-5-6', context: 42 } });
    if (end) await station.report(end);
    await deck.waitForText(word);
  };

const card =
  (body, rest) =>
  async ({ station, deck }) => {
    await station.hold(body, rest);
    await deck.armed('Ask in terminal');
  };

const tests = card(command('npm test -- checkout', 'Run the checkout tests'), {
  suggestions: ['Bash(npm test *) in this project'],
});

export const SCENES = {
  async idle({ station, deck }) {
    await station.report('progress', 'shop', { age: 154_000 });
    await station.report('finish');
    await deck.waitForState('done');
    await deck.page.evaluate(() => {
      const now = performance.now.bind(performance);
      performance.now = () => now() + 120_000;
    });
    await deck.waitForState('idle');
  },
  async running(desk) {
    await turn(null, 'Opus')(desk);
    await desk.station.report('alive', 'api', { age: 1000 });
    await desk.deck.page.getByLabel('2 running').waitFor();
  },
  async crowded({ station, deck }) {
    const activity = {
      verb: 'run',
      text: 'git push --force origin main && rm -rf node_modules dist cache',
      tier: 'high',
    };
    await station.report('activity', LONG_NAME, { age: 36_500_000, activity });
    await station.report('gauge', LONG_NAME, { content: { model: `us.${LONG_NAME}`, context: 100 } });
    await deck.waitForText('100%');
  },
  done: turn('finish', 'Done'),
  waiting: turn('dialog', 'Waiting in terminal'),
  interrupted: turn('interrupt', 'Interrupted'),
  failed: turn('fail', 'Failed'),
  async paused({ deck }) {
    await deck.tap('Pause');
    await deck.waitForState('paused');
  },
  async offline({ deck }) {
    await deck.page.route('**/api/**', (route) => route.abort());
    await deck.page.reload();
    await deck.waitForText('OFFLINE');
  },
  async keyless({ station, deck }) {
    station.secret.reverse();
    await station.report('prompt');
    await deck.waitForText('Pair again');
  },
  async unpaired({ deck }) {
    await deck.page.evaluate(() => localStorage.clear());
    await deck.page.reload();
    await deck.waitForState('unpaired');
  },
  async refused({ workspace, deck }) {
    await workspace.asDeck('POST', '/api/rotate', { hookKey: workspace.hookKey });
    await deck.waitForState('unpaired');
  },
  command: tests,
  async risky(desk) {
    const risk = { tier: 'high', reason: 'overwrites remote history' };
    await card(command('git push --force origin main', 'Publish the tidied history'), { project: 'api', risk })(desk);
    await desk.station.hold(command('ls'));
    await desk.deck.card('+1 waiting');
  },
  async busy({ workspace, deck }) {
    const lines = Array.from({ length: 30 }, (_, step) => `curl -fsS https://example.test/step/${step}\u200b -o out`);
    const hook = { hook_event_name: 'PermissionRequest', tool_name: 'Bash', tool_input: { command: lines.join('\n') } };
    for (const agent_id of ['one', 'two']) {
      await workspace.hold({
        ...hook,
        session_id: 'ff2c19b3',
        cwd: `/home/dev/${LONG_NAME}`,
        agent_id,
        agent_type: 'general-purpose',
      });
    }
    await deck.card('+1 waiting');
    await deck.armed('Deny');
  },
  diff: card({ type: 'diff', path: 'src/cart.ts', diff: DIFF }, { tool: 'Edit' }),
  cut: card(
    { type: 'write', path: 'src/rates.ts', content: 'export const RATES = {\n  de: 0.19,' },
    { tool: 'Write', cut: true, terminal: 'never' },
  ),
  mcp: card({ type: 'mcp', server: 'tracker', tool: 'close_ticket', arguments: '{\n  "id": 412\n}' }),
  plan: card({ type: 'plan', plan: PLAN }),
  question: card({ type: 'questions', questions: [STORAGE] }),
  async several(desk) {
    await card({ type: 'questions', questions: [STORAGE, CHECKS] })(desk);
    for (const name of ['SQLite', 'Lint', 'Types']) await desk.deck.tap(name);
  },
  async more(desk) {
    await tests(desk);
    await desk.deck.tap('More');
  },
  async unsent(desk) {
    await tests(desk);
    await desk.deck.page.route('**/answer', (route) => route.abort());
    await desk.deck.tap('Deny');
    await desk.deck.waitForText('Not sent');
  },
  async locked(desk) {
    desk.station.secret.reverse();
    await tests(desk);
  },
};
