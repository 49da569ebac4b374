// Every screen of the deck, reached through a real workspace, and the sizes that it is designed for.
import { command, question, Reporter } from './reporter.mjs';

export const SIZES = {
  phone: { width: 740, height: 360 },
  small: { width: 568, height: 320 },
  notched: { width: 844, height: 390, insets: { left: 47, right: 47, bottom: 21 } },
  portrait: { width: 360, height: 740 },
  short: { width: 360, height: 640 },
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
const DIFF = ` import { taxRate } from './rates';
 
 export function total(items, customer) {
-  return sum(items) * 1.19;
+  return sum(items) * taxRate(customer);
 }
@ 96 unchanged lines
 export const limits = {
-  retries: 5,
+  retries: 50,
 };`;
const CHANGE = {
  added: 2,
  removed: 2,
  scope: 'replaces 240 lines',
  caveat: null,
  numbers: [2, 3, 4, 5, 5, 6, 0, 103, 104, 104, 105],
  words: [
    [3, 22, 26],
    [4, 22, 39],
    [8, 11, 12],
    [9, 11, 13],
  ],
};
const PLAN = `# Move orders to the new schema
1. Add \`orders_v2\` beside the old table, and write to **both** for a day
2. Clear build/**/cache, as [the guide](https://docs.example) says

| Table | Rows | Kept when |
| --- | --: | --- |
| \`orders\` | 1,250,000 | \`paid \\| shipped\` |
| \`order_lines_by_warehouse\` | 9,400,000 | ~~always~~ for a year |

## Checks
- [x] Back up
- [ ] Compare the counts
  - on the replica first

\`\`\`\`sql
select count(*) from orders where state != 'new'; -- expect 0
\`\`\`\`

> Nothing is dropped until the counts agree.`;
const HEBREW = `# תוכנית העבודה
1. להוסיף את \`orders_v2\` ליד הטבלה הישנה.
2. هل نحذف الجدول القديم؟

你好\u3000世界 ❤️ 👨‍👩‍👧`;
const WORDY = 'It goes on for long enough to need a second line, and then a third one on a small phone.';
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
    await deck.card();
    await deck.armed('Pause');
  };

/** A card as core makes it from a hook's payload. */
const hooked = (tool_name, tool_input, rest) => async (desk) => {
  const request = { session_id: '7c41e9d2', cwd: '/home/dev/shop', hook_event_name: 'PermissionRequest' };
  const content = await desk.station.cardOf({ ...request, tool_name, tool_input });
  await card(content.body, { ...content, ...rest })(desk);
};

const plan = hooked('ExitPlanMode', { plan: PLAN });

const tests = card(command('npm test -- checkout', 'Run the checkout tests'), {
  suggestions: ['Bash(npm test *) in this project'],
});

const way = { token: 'token' };

const limit = (kind, percent, hours) => ({
  kind,
  percent,
  resetsAt: new Date(Date.now() + hours * 3_600_000).toISOString(),
});
const gauge = (percent) => ({
  model: 'claude-opus-5-6',
  context: 42,
  limits: [limit('five_hour', percent, 2.2), limit('seven_day', 34, 76.5)],
});
const runs = (text) => ({ tool: 'Bash', activity: { verb: 'run', text, tier: 'routine' }, since: Date.now() - 72_000 });

/** One session with this content, among others that run or have finished. */
const among =
  (content, { kind = 'activity', percent = 41, others = 2 } = {}) =>
  async ({ station, deck }) => {
    await station.report('progress', 'docs');
    await station.report('finish', 'docs');
    for (let other = 1; other <= others; other++) await station.report('progress', `other-${other}`);
    const own = { project: 'shop', activity: null, stop: kind === 'fail' ? undefined : 'token', way, ...content };
    await station.report(kind, 'shop', { age: 154_000, content: own });
    await station.report('gauge', 'shop', { content: gauge(percent) });
    await deck.waitForText('Week');
    if (kind !== 'fail') await deck.armed('Stop');
  };

const PUSH = {
  topic: 'run',
  text: 'git push --force origin main',
  tier: 'high',
  reason: 'overwrites remote history',
  since: Date.now(),
};

/** A card that nobody has touched, half an hour after it was asked. */
const folded =
  (project, asking) =>
  async ({ station, deck }) => {
    await station.report('finish', 'docs');
    await station.report('progress', 'api');
    await station.hold(command(asking.text), { project, asking: { ...asking, since: Date.now() - 1_800_000 } });
    await deck.card();
    await deck.skip(61_000);
    await deck.armed('Review');
  };

/** A session whose turn stands so. */
const told =
  (kind, content, word, turn) =>
  async ({ station, deck }) => {
    await station.report(kind, 'shop', {
      age: 754_000,
      content: { project: 'shop', activity: null, way, ...content },
      turn,
    });
    await deck.waitForText(word);
  };
const refusals = { count: 3, first: { ...PUSH, text: 'terraform destroy -auto-approve' } };

const LONG_TITLE = 'Move the orders to the new schema in batches, part';
const OFFICE = [
  ['progress', { repository: 'shop', branch: 'main' }],
  ['finish', { repository: 'docs', title: 'Rewrite the guide' }],
  ['progress', { repository: 'ledger', branch: 'worktree-otter', agent: 'Codex' }],
  ['interrupt', { repository: 'site', branch: 'main' }],
  ['dialog', { repository: 'payments-gateway', title: `${LONG_TITLE} 1` }],
  ['fail', { repository: 'infra', branch: 'main' }],
  ['progress', { repository: 'חנות', title: 'תיקון המס בכל המדינות והאזורים' }],
  ['dialog', { repository: LONG_NAME, title: `${LONG_TITLE} 2` }],
  ...[1, 2, 3].map((number) => ['progress', { repository: `job-${number}` }]),
  ['dialog', { repository: 'late', branch: 'main' }],
];

/** So many sessions in all kinds of states, of which `s4` has waited longest. */
export async function office({ station, deck }, count) {
  for (const [at, [kind, who]] of OFFICE.slice(0, count).entries()) {
    const asking = { topic: 'run', text: 'touch notes.txt', tier: 'routine', since: Date.now() - 754_000 };
    const content = {
      project: 'folder',
      activity: null,
      who,
      way,
      ...(kind === 'dialog' && { asking, stop: 'token' }),
    };
    await station.report(kind, `s${at}`, { age: 954_000, content });
    await deck.page.locator(at < 8 ? `.seat:nth-child(${at + 1})` : `.rest:has-text("+${at - 7}")`).waitFor();
  }
  await deck.armed('Go to terminal');
}

const amid = (count, body, rest) => async (desk) => {
  await office(desk, count);
  await card(body, rest)(desk);
};
const LOSES = {
  risk: {
    tier: 'high',
    reason: 'loses work',
    effects: [
      'discards your changes to 3 files (+120 −14), which are in no commit',
      'deletes data/orders.sqlite3, which is in no commit',
      'Makefile: rm -rf build data',
    ],
  },
  lessons: [
    { scope: 'session', lines: ['allow make clean', 'allow git reset --hard'] },
    { scope: 'repository', lines: ['in ~/code/shop allow make clean', 'in ~/code/shop allow git reset --hard'] },
  ],
};
const FORCE = { risk: { tier: 'high', reason: 'overwrites remote history' } };

export const SCENES = {
  effects: amid(5, command('make clean && git reset --hard'), { project: 's4', ...LOSES }),
  async lessons(desk) {
    await card(command('make clean && git reset --hard'), LOSES)(desk);
    await desk.deck.tap('More');
    await desk.deck.armed('For this session');
  },
  one: (desk) => office(desk, 1),
  five: (desk) => office(desk, 5),
  twelve: (desk) => office(desk, 12),
  'five-touch': amid(5, command('touch notes.txt'), { project: 's0' }),
  'five-question': amid(5, { type: 'questions', questions: [STORAGE] }, { project: 's2', agent: 'Codex' }),
  'twelve-push': amid(12, command('git push --force origin main'), { project: 's7', ...FORCE }),
  async 'five-more'(desk) {
    await amid(5, command('npm test'), { project: 's4', suggestions: ['Bash(npm test *) in this project'] })(desk);
    await desk.deck.tap('More');
  },
  folded: folded('shop', PUSH),
  'folded-question': folded(LONG_NAME, { topic: 'question', text: `Which way? ${WORDY}`, tier: 'routine' }),
  async reviewed(desk) {
    await folded('shop', PUSH)(desk);
    await desk.deck.tap('Review');
    await desk.deck.armed('Deny');
  },
  asks: told('finish', { repliedWithQuestion: true, background: 1 }, 'Asks you something'),
  background: told('finish', { background: 2 }, 'still running'),
  quiet: told('progress', { refusals, stop: 'token' }, 'Quiet for', { movedAt: Date.now() - 540_000 }),
  barring: told('finish', { refusals }, 'Dismiss', { refused: true, unattended: true }),
  many: among({ who: { title: 'Fix the tax rates' }, work: runs('npm test -- checkout') }),
  thinking: among({}),
  company: among({ subagents: 3, work: { ...runs(''), tool: 'WebSearch', activity: null } }, { percent: 86 }),
  compacting: among({ work: { ...runs(''), tool: null, activity: null } }),
  limited: among({ failure: 'rate_limit' }, { kind: 'fail', percent: 100 }),
  async thronged(desk) {
    const who = { title: `A title made from a prompt, ${WORDY}`.slice(0, 64), branch: LONG_NAME, pane: '%12' };
    const content = { project: LONG_NAME, who, subagents: 12, work: runs(WORDY) };
    await desk.station.report('progress', 'twin', { content: { project: LONG_NAME, who: { title: who.title } } });
    await desk.station.report('progress', 'broken');
    await desk.station.report('fail', 'broken');
    await desk.deck.waitForText('Failed');
    await desk.deck.tap('Dismiss');
    for (let done = 0; done < 12; done++) await desk.station.report('finish', `done-${done}`);
    await desk.deck.page.reload();
    await among(content, { percent: 100, others: 40 })(desk);
  },
  async settings({ deck }) {
    await deck.tap('Settings');
    await deck.armed('Done');
  },
  async idle({ station, deck }) {
    await station.report('progress', 'shop', { age: 154_000 });
    await station.report('gauge', 'shop', { content: gauge(41) });
    await station.report('finish');
    await deck.waitForState('done');
    await deck.skip(120_000);
    await deck.waitForState('idle');
  },
  async running(desk) {
    await turn(null, 'Opus')(desk);
    await desk.station.report('progress', 'api', { age: 1000 });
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
  async switching({ workspace, deck }) {
    await deck.page.goto(new Reporter(workspace).link);
    await deck.armed('Switch');
  },
  async 'cut-link'({ station, deck }) {
    await deck.page.evaluate(() => localStorage.clear());
    await deck.page.reload();
    await deck.page.goto(station.link.slice(0, -60));
    await deck.waitForText('cut short');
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
  diff: card({ type: 'diff', path: '/home/dev/shop/src/cart.ts', diff: DIFF }, { tool: 'Write', change: CHANGE }),
  fragment: hooked(
    'Edit',
    { file_path: '/home/dev/shop/a.ts', old_string: 'retries != 5', new_string: 'retries != 50', replace_all: true },
    { subagent: 'general-purpose', task: 'Find out why the checkout tests fail on a slow network', terminal: 'later' },
  ),
  cut: card(
    { type: 'write', path: 'src/rates.ts', content: 'export const RATES = {\n  de: 0.19,' },
    { tool: 'Write', cut: true, terminal: 'never' },
  ),
  mcp: hooked('mcp__tracker__create_issue', {
    title: 'Tax rate is out of date',
    labels: ['bug', 'billing'],
    body: 'cart.ts uses 19%.\nIt should ask the rates table.',
    draft: false,
  }),
  barred: hooked('mcp__bank__transfer', { amount: 120 }, { terminalOnly: true }),
  plan,
  async table(desk) {
    await plan(desk);
    await desk.deck.page.locator('table').evaluate((table) => table.scrollIntoView());
  },
  async modes(desk) {
    await plan(desk);
    await desk.deck.tap('More');
  },
  scripts: hooked('ExitPlanMode', { plan: HEBREW }),
  options: card({
    type: 'questions',
    questions: [
      question(
        'איזו דרך עדיפה עבור orders_v2?',
        { ראשונה: 'מהירה, אבל יקרה.', Two: WORDY, Three: WORDY, Four: WORDY, Five: WORDY },
        { header: 'דרך' },
      ),
    ],
  }),
  previews: hooked('AskUserQuestion', {
    questions: [
      {
        question: 'Which layout?',
        options: [
          {
            label: 'Sidebar',
            description: 'Links on the left',
            preview:
              '+------+----------------------------------------+\n| menu | orders                                 |\n+------+----------------------------------------+',
          },
          { label: 'Tabs', description: 'Links on top', preview: '[ Orders ] [ Rates ]' },
        ],
      },
    ],
  }),
  question: card({ type: 'questions', questions: [STORAGE] }),
  async several(desk) {
    await card({ type: 'questions', questions: [STORAGE, CHECKS] })(desk);
    for (const name of ['SQLite', 'Lint', 'Types']) await desk.deck.tap(name);
  },
  async more(desk) {
    await tests(desk);
    await desk.deck.tap('More');
  },
  async rules(desk) {
    const suggestions = [1, 2, 3, 4].map((count) => `Bash(${'npm run build && '.repeat(count)}ls) in this project`);
    await card(command('npm run build'), { suggestions })(desk);
    await desk.deck.tap('More');
  },
  async message(desk) {
    await tests(desk);
    for (const name of ['More', 'Deny with a message']) await desk.deck.tap(name);
    await desk.deck.page.getByRole('textbox').fill('Use pnpm');
  },
  async noted(desk) {
    await card(command('echo again\n'.repeat(60)))(desk);
    for (const name of ['More', 'Deny with a message']) await desk.deck.tap(name);
    await desk.deck.page.getByRole('textbox').fill('Use a loop');
    for (const name of ['Back', 'Back']) await desk.deck.tap(name);
    await desk.deck.waitForText('scroll to end');
  },
  async unsent(desk) {
    await tests(desk);
    const refusal = { status: 400, json: { error: 'That answer does not fit this card.' } };
    await desk.deck.page.route('**/answer', (route) => route.fulfill(refusal));
    await desk.deck.tap('Deny');
    await desk.deck.waitForText('was not sent');
  },
  async sending(desk) {
    await card(command('ls'), { project: LONG_NAME })(desk);
    await desk.deck.page.route('**/answer', (route) => route.abort());
    await desk.deck.tap('Deny');
    await desk.deck.waitForText('on its way');
  },
  async overtaken({ workspace, station, deck }) {
    const held = await station.hold(command('ls'), { project: LONG_NAME });
    await station.hold(command('npm test'));
    const overtake = (route) => workspace.answer(held.id, { action: 'ask' }).then(() => route.continue());
    await deck.page.route('**/answer', overtake);
    await deck.tap('Deny');
    await deck.waitForText('had no effect');
  },
  async left(desk) {
    const first = await desk.station.hold(command('ls'), { project: LONG_NAME });
    await tests(desk);
    await desk.workspace.answer(first.id, { action: 'ask' });
    await desk.deck.card('another deck');
  },
  async emptied({ workspace, station, deck }) {
    const only = await station.hold(command('ls'), { project: LONG_NAME });
    await deck.card();
    await workspace.answer(only.id, { action: 'ask' });
    await deck.cardGone();
  },
  async locked(desk) {
    desk.station.secret.reverse();
    await tests(desk);
  },
};
