// Cards beside the real Claude Code: what the phone showed is what then happens.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launchChromium } from '../support/browser.mjs';
import { startTui } from '../support/claude.mjs';
import { startGateway } from '../support/gateway.mjs';
import { bash, startMockModel } from '../support/mock-model.mjs';
import { root } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { install } from '../support/workstation.mjs';
import { openDeck } from './page.mjs';

const scripts = {
  delegate: [
    { tool: 'Agent', input: { description: 'Tidy the logs', prompt: 'play:inner', subagent_type: 'general-purpose' } },
  ],
  inner: [bash('touch tidied')],
  mcp: ['plain', 'strict'].map((name) => ({ tool: `mcp__desk__${name}`, input: { note: 'one\ntwo' } })),
};
/** Claude Code tells the model where to write its plan. */
function onRequest(request) {
  const file_path = JSON.stringify(request).match(/\/[\w/.-]*plans\/[\w-]+\.md/)?.[0];
  scripts.plan = [{ tool: 'Write', input: { file_path, content: '# Ship it' } }, { tool: 'ExitPlanMode' }];
}
const files = {
  'cart.js': 'a\nb\nc\nd\nretries = 5;\ne\nf\ng\nh\n',
  'windows.txt': 'a\r\nb\r\nc\r\n',
  'marks.txt': 'x\naxb\ncx\nd\n',
  '.env': 'TOKEN=hunter2\nPORT=1\n',
  'mcp.json': { mcpServers: { desk: { command: process.execPath, args: [join(root, 'tests/deck/mcp-server.mjs')] } } },
};

const [gateway, model, browser] = await Promise.all([
  startGateway(),
  startMockModel(scripts, { onRequest }),
  launchChromium(),
]);
const machine = await install(await gateway.workspace(), {
  modelUrl: model.url,
  files,
  env: { ENABLE_TOOL_SEARCH: 'false' },
});
const [deck, tui] = await Promise.all([
  openDeck(browser, machine.link),
  startTui(machine, { args: ['--permission-mode', 'manual', '--mcp-config', 'mcp.json'] }),
]);
after(() => Promise.all([tui.close(), browser.close(), model.close(), gateway.stop()]));

let plays = 0;
/** Has Claude Code play these steps, runs `meanwhile`, and waits for the turn to end. */
async function play(steps, meanwhile) {
  const name = `turn-${++plays}`;
  scripts[name] = [...steps, { text: `${name} is over` }];
  await tui.submit(`play:${name}`);
  await meanwhile();
  await tui.waitFor(new RegExp(`${name} is over`));
}

/** Allows a change to a file. Resolves to the card's text and its diff's lines, and to what the file then holds. */
async function change(name, tool, input) {
  const file_path = join(machine.cwd, name);
  const seen = {};
  await play(
    [
      { tool: 'Read', input: { file_path } },
      { tool, input: { file_path, ...input } },
    ],
    async () => {
      await deck.card(name);
      seen.text = await deck.text();
      seen.lines = await deck.page
        .locator('.diff > div')
        .evaluateAll((all) => all.map((line) => line.dataset.mark + line.textContent));
      await deck.allow();
    },
  );
  return { ...seen, file: readFileSync(file_path, 'utf8') };
}

test("an edit has the lines and the numbers of the terminal's own dialog", async () => {
  const { lines } = await change('cart.js', 'Edit', { old_string: '5', new_string: '50' });
  assert.deepEqual(lines, ['2  b', '3  c', '4  d', '5 -retries = 5;', '5 +retries = 50;', '6  e', '7  f', '8  g']);
  for (const line of lines) assert.ok(tui.screen().includes(line), line);
});

test("the diff follows Claude Code's own ways with line ends", async () => {
  const windows = await change('windows.txt', 'Edit', { old_string: 'a\nb', new_string: 'a\nX' });
  assert.deepEqual([windows.lines, windows.file], [['1  a', '2 -b', '2 +X', '3  c'], 'a\r\nX\r\nc\r\n']);
  const deleted = await change('marks.txt', 'Edit', { old_string: 'x', new_string: '', replace_all: true });
  assert.deepEqual([deleted.lines, deleted.file], [['1 -x', '1  axb', '3 -cx', '4 -d', '2 +cd'], 'axb\ncd\n']);
  assert.match(deleted.text, /2 places/);
});

test('a Write says what it replaces, and a file of secrets lends no context', async () => {
  assert.match((await change('cart.js', 'Write', { content: 'a\nb\n' })).text, /\+0 −7 replaces 9 lines/);
  assert.match((await change('new.js', 'Write', { content: 'a\n' })).text, /\+1 +new file/);
  const { text, file } = await change('.env', 'Edit', { old_string: 'PORT=1', new_string: 'PORT=2' });
  assert.deepEqual(
    [/may hold secrets/.test(text), /hunter2/.test(text), file],
    [true, false, 'TOKEN=hunter2\nPORT=2\n'],
  );
});

test('an MCP tool that needs a person in the terminal offers no Allow, and any other does', async () => {
  await play(scripts.mcp, async () => {
    await deck.card('desk: plain');
    await deck.allow();
    await deck.card(/own dialog.*desk: strict/);
    assert.equal(await deck.button('Allow').count(), 0);
    await deck.deny();
  });
});

test("an MCP server's request for input shows as waiting until it is answered", async () => {
  await play([{ tool: 'mcp__desk__curious', input: {} }], async () => {
    await deck.card('desk: curious');
    await deck.allow();
    await tui.waitFor(/Which colour/);
    await deck.waitForState('attention');
    await tui.pressUntil('Escape', () => !/Which colour/.test(tui.screen()));
  });
  await deck.waitForState('done');
});

test('a subagent is named by its type and its task', async () => {
  await play(scripts.delegate, async () => {
    await deck.card('Subagent general-purpose: Tidy the logs');
    await deck.allow();
    await until(() => machine.has('tidied'));
  });
});

test('a plan is approved into each mode', async () => {
  const footer = () => tui.screen().split('\n').at(-1);
  for (const [key, shown] of [
    ['Accept edits', /accept edits on/],
    ['Manual approval', /manual mode on/],
    ['Auto mode', /auto mode on/],
  ]) {
    await tui.submit('/plan');
    await until(() => /plan mode on/.test(footer()), { describe: tui.screen });
    await tui.submit('play:plan');
    await deck.card('Ship it');
    await deck.tap('More');
    await deck.hold(key);
    await until(() => shown.test(footer()) && !/esc to interrupt/.test(footer()), { describe: tui.screen });
  }
});
