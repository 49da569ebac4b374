// What is in the zip, and how it draws in a real browser engine, which is what hosts use.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { WebSocketServer } from 'ws';
import { ART_FILE, exportArt } from '../../scripts/keypad-art.mjs';
import { launchChromium } from '../support/browser.mjs';
import { root, scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { ID, readManifest, startHost, unpack } from './host.mjs';

const browser = await launchChromium();
after(() => browser.close());

test("Elgato's validator accepts the bundle without a warning", () => {
  const args = [join(root, 'node_modules/@elgato/cli/bin/streamdeck.mjs'), 'validate', '--no-update-check', unpack()];
  const { status, stdout } = spawnSync(process.execPath, args, { env: { HOME: scratch('home') }, encoding: 'utf8' });
  assert.equal(status, 0, stdout);
  assert.doesNotMatch(stdout, /warning/i);
});

test("the keypad's mascot is the phone's", async () => {
  assert.ok(readFileSync(ART_FILE, 'utf8') === (await exportArt()), 'run `node scripts/keypad-art.mjs`');
});

test('every action of the manifest draws a picture that a browser decodes, whatever its label', async (t) => {
  const settings = { prompt: 'x', folder: '/', label: '</svg>\u0000&中\uffff', icon: '../"', colour: '"/>' };
  const names = readManifest(unpack()).Actions.map(({ UUID }) => UUID.split('.').pop());
  const host = await startHost({
    env: { HOME: scratch('home') },
    keys: Object.fromEntries(names.map((name) => [name, settings])),
  });
  t.after(host.close);
  await until(() => names.every(host.picture) && host.messages.some(({ event }) => event === 'setFeedback'));
  const urls = host.messages.flatMap(({ payload }) => payload?.image ?? payload?.face ?? []);
  const page = await browser.newPage();
  const sizes = await page.evaluate((urls) => {
    const load = (src) => Object.assign(new Image(), { src });
    return Promise.all(urls.map(load).map((image) => image.decode().then(() => `${image.width}x${image.height}`)));
  }, urls);
  assert.deepEqual(new Set(sizes), new Set(['144x144', '200x100']));
});

async function inspect(t, action, settings) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const page = await browser.newPage({ viewport: { width: 360, height: 640 } });
  t.after(() => page.close().then(() => server.close()));
  const { PropertyInspectorPath } = readManifest(unpack()).Actions.find(({ UUID }) => UUID === `${ID}.${action}`);
  await page.goto(pathToFileURL(join(unpack(), PropertyInspectorPath)).href);
  const messages = [];
  server.on('connection', (socket) => socket.on('message', (data) => messages.push(JSON.parse(data))));
  const info = JSON.stringify({ action: `${ID}.${action}`, context: 'key', payload: { settings } });
  const args = [server.address().port, 'key', 'registerPropertyInspector', '{}', info];
  await page.evaluate((args) => globalThis.connectElgatoStreamDeckSocket(...args), args);
  await until(() => messages.length);
  assert.deepEqual(messages[0], { event: 'registerPropertyInspector', uuid: 'key' });
  const saved = async (name, value) =>
    (await until(() => messages.find(({ payload }) => payload?.[name] === value))).payload;
  return { page, saved, messages, socket: [...server.clients][0] };
}

test("the inspector shows a Keycap's settings, and saves ones that the plugin draws", async (t) => {
  const { page, saved, socket } = await inspect(t, 'keycap', { prompt: '/review', icon: 'bug', later: 1 });
  assert.equal(await page.getByLabel('Prompt').inputValue(), '/review');
  assert.ok(await page.getByTitle('bug').isChecked());
  assert.ok(!(await page.getByLabel('Folder').isVisible()));
  assert.ok((await page.locator('#icons input').count()) >= 24);
  await page.getByLabel('Label').fill('Look');
  await page.getByTitle('search').click();
  const settings = await saved('icon', 'search');
  assert.deepEqual(settings, { prompt: '/review', icon: 'search', later: 1, label: 'Look' });
  socket.send(JSON.stringify({ event: 'sendToPropertyInspector', payload: { note: '<i>why</i>' } }));
  await page.getByText('<i>why</i>').waitFor();

  const host = await startHost({ env: { HOME: scratch('home') }, keys: { keycap: {} } });
  t.after(host.close);
  await host.addConfirmed('keycap', settings);
  await host.shows('keycap', /LOOK/);
});

test("the inspector saves a Choice's option as a number, and a dial's function", async (t) => {
  const choice = await inspect(t, 'choice', {});
  await choice.page.getByLabel('Option').fill('3');
  await choice.page.keyboard.press('Tab');
  assert.deepEqual(await choice.saved('option', 3), { option: 3 });
  const dial = await inspect(t, 'dial', {});
  await dial.page.getByLabel('Function').selectOption('effort');
  assert.deepEqual(await dial.saved('function', 'effort'), { function: 'effort' });
});

test('the inspector names a field whose value cannot work, and does not save it', async (t) => {
  for (const [action, label, name, bad, good] of [
    ['choice', 'Option', 'option', ['0', '33', '1.5', ''], 2],
    ['dispatch', 'Folder', 'folder', ['code/shop', '~shop'], '~/code/shop'],
    ['dispatch', 'Allowed tools', 'tools', ['read', 'Bash(npm test', '--help'], 'Read, Bash(npm test), mcp__db__*'],
    ['keycap', 'Prompt', 'prompt', ['é'.repeat(131_073)], '/review'],
  ]) {
    const { page, saved, messages } = await inspect(t, action, {});
    const fault = page.getByRole('alert').filter({ hasText: RegExp(`^${label} .* not saved`) });
    for (const value of bad) {
      await page.getByLabel(label).fill(value);
      await page.getByLabel(label).blur();
      assert.equal(await fault.count(), 1, value);
    }
    await page.getByLabel(label).fill(`${good}`);
    await page.getByLabel(label).blur();
    await saved(name, good);
    assert.deepEqual([await fault.count(), messages.length], [0, 2]);
  }
});

test('the inspector never saves the start of a value, and says when the host has gone', async (t) => {
  const { page, saved, messages, socket } = await inspect(t, 'dispatch', {});
  for (const [label, typed] of [
    ['Allowed tools', 'Bash (npm test)'],
    ['Folder', '~code/shop'],
    ['Label', 'Go'],
  ]) {
    await page.getByLabel(label).pressSequentially(typed);
    await page.getByLabel(label).blur();
  }
  assert.deepEqual([await saved('label', 'Go'), messages.length], [{ label: 'Go' }, 2]);

  socket.terminate();
  await page.getByLabel('Prompt').fill('Test it');
  await page.getByLabel('Prompt').blur();
  await page.getByRole('status').filter({ hasText: 'host has gone' }).waitFor();
  assert.equal(await page.getByLabel('Prompt').inputValue(), 'Test it');
});

test("all of a knob's picture is inside the circle to which OpenDeck cuts it", async (t) => {
  const functions = ['model', 'effort', 'session', 'mode', 'scroll'];
  const keys = Object.fromEntries(functions.map((name) => [`dial.${name}`, { function: name }]));
  const host = await startHost({ env: { HOME: scratch('home') }, keys });
  t.after(host.close);
  await until(() => Object.keys(keys).every(host.picture));
  const urls = host.messages.flatMap(({ payload }) => payload?.image ?? []);
  const page = await browser.newPage();
  const litOutside = await page.evaluate(async (urls) => {
    const context = new OffscreenCanvas(144, 144).getContext('2d');
    context.globalCompositeOperation = 'lighter';
    for (const image of urls.map((src) => Object.assign(new Image(), { src }))) {
      await image.decode().then(() => context.drawImage(image, 0, 0));
    }
    const pixels = new Uint32Array(context.getImageData(0, 0, 144, 144).data.buffer);
    return pixels.filter((pixel, at) => pixel & 0xffffff && Math.hypot((at % 144) - 71.5, ((at / 144) | 0) - 71.5) > 74)
      .length;
  }, urls);
  assert.equal(litOutside, 0);
});
