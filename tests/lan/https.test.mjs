// `serve --lan` between two machines: the guided trust, what crosses the cable, and what the certificates can vouch for.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { DeckPage } from '../deck/page.mjs';
import { faultySystem } from '../support/faulty-system.mjs';
import { program, scratch } from '../support/paths.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { until } from '../support/until.mjs';
import { createWorkstation, OPTIONS, PACKAGE } from '../support/workstation.mjs';
import { ADDRESS, NAME, startBrowser, startNetwork } from './network.mjs';

const PORT = 8484;
const ANDROID = {
  userAgent: 'Mozilla/5.0 (Linux; Android 13; Pixel 4a) Chrome/120 Mobile Safari/537.36',
  hasTouch: true,
};
const IPHONE = { userAgent: 'Mozilla/5.0 (iPhone; CPU iPhone OS 16_4 like Mac OS X) Safari/604.1', hasTouch: true };

const network = await startNetwork();
const station = createWorkstation({
  bin: network.computer.wrap(program('slopdeck')),
  relay: network.computer.wrap(program('slopdeck-relay')),
  env: PACKAGE,
});
const phone = await startBrowser(network, { [NAME]: ADDRESS, 'bank.example': ADDRESS });
let browser = await phone.launch();
after(async () => {
  await Promise.all([browser.close(), station.run(['uninstall'])]);
  await station.run(['serve', '--stop']);
  network.close();
});

const folder = scratch('certificates');
const authorityFile = join(dirname(station.configFile), 'authority-v1.json');
const authority = () => JSON.parse(readFileSync(authorityFile, 'utf8'));
const certificate = (base64) => new X509Certificate(Buffer.from(base64, 'base64'));

async function open(link, options) {
  const page = await (await browser.newContext({ viewport: { width: 390, height: 750 }, ...options })).newPage();
  const deck = new DeckPage(page);
  await page.goto(link);
  return deck;
}

async function approve(deck, from = station) {
  const decision = from.hook(bashRequest('make'), ['--hold']);
  await deck.card('make');
  await deck.allow();
  assert.equal((await decision).decision.behavior, 'allow');
}

function served() {
  const shown = network.phone.run('openssl', 's_client', '-connect', `${ADDRESS}:${PORT}`);
  return new X509Certificate(/-----BEGIN[\s\S]*?END CERTIFICATE-----/.exec(shown)[0]);
}

test('the guided install has a phone trust the computer before it shows a key, and no key crosses the cable', async (t) => {
  const terminal = await station.terminal(t, ['start'], /Where will the screen be/);
  terminal.press('Down', 'Enter');
  await terminal.accept(...OPTIONS);
  await terminal.waitFor(/Waiting for the phone/);
  assert.doesNotMatch(terminal.screen(), /deck-token/);
  const [address] = /http:\/\/192\S+/.exec(terminal.screen());

  const iphone = await open(address, IPHONE);
  assert.match(await iphone.page.locator('ol:visible').innerText(), /Certificate Trust Settings/);
  await iphone.page.context().close();
  const { page, errors } = await open(address, ANDROID);
  assert.match(await page.locator('ol:visible').innerText(), /CA certificate/);
  const [download] = await Promise.all([page.waitForEvent('download'), page.locator('a:visible').click()]);
  const root = new X509Certificate(readFileSync(await download.path()));
  const digits = (text) => text.replace(/[\s:]/g, '');
  assert.equal(digits(await page.locator('pre').textContent()), digits(root.fingerprint256));
  assert.ok(digits(terminal.screen()).includes(digits(root.fingerprint256)));
  assert.deepEqual([page.url(), errors], [address, []]);

  // Chromium on Linux reads its roots when it starts.
  phone.trust(await download.path());
  await browser.close();
  browser = await phone.launch();
  const deck = await open(address, ANDROID);
  await deck.page.waitForURL(`https://${NAME}:${PORT}/`);
  await deck.waitForText('Pair this deck');
  await terminal.waitFor(/Waiting for the deck/);
  const [link] = /https:\S+#deck-token=\S+/.exec(terminal.screen());
  assert.equal(new URL(link).host, `${NAME}:${PORT}`);
  await deck.page.goto(link);
  await terminal.waitFor(/You are set/);
  await approve(deck);

  await deck.page.waitForFunction(() => navigator.serviceWorker.controller);
  await deck.page.context().grantPermissions(['screen-wake-lock']);
  assert.equal(await deck.page.evaluate(async () => (await navigator.wakeLock.request()).released), false);
  const { hookKey, deckKey, secret } = station.config();
  assert.match(network.captured(), /Trust this computer/);
  for (const key of [hookKey, deckKey, secret]) assert.ok(!network.captured().includes(key));
  await deck.page.context().close();
});

test('plain http serves the network nothing else, even with a key', async () => {
  const script = `for (const path of ['/api/health', '/api/state', '/index.html', '/sw.js', '/trusted']) {
    const headers = { authorization: 'Bearer ' + process.argv[1], 'cf-connecting-ip': '127.0.0.1' };
    console.log((await fetch('http://${ADDRESS}:${PORT}' + path, { headers })).status);
  }`;
  assert.match(network.phone.run(process.execPath, '-e', script, station.config().deckKey), /^(403\n){5}$/);
});

test("the certificate keeps Apple's rules, and the root's key is stored nowhere", () => {
  const leaf = served();
  const days = (Date.parse(leaf.validTo) - Date.parse(leaf.validFrom)) / 86_400_000;
  assert.ok(days <= 825 && Date.parse(leaf.validFrom) < Date.now() - 86_400_000, `${days} days`);
  assert.equal(leaf.subjectAltName, `DNS:${NAME}, IP Address:${ADDRESS}`);
  assert.deepEqual([leaf.keyUsage, leaf.ca], [['1.3.6.1.5.5.7.3.1'], false]);
  assert.equal(leaf.publicKey.asymmetricKeyDetails.namedCurve, 'prime256v1');
  assert.match(execFileSync('openssl', ['x509', '-text'], { input: `${leaf}` }).toString(), /ecdsa-with-SHA256/);

  const { root, intermediate, key, ...rest } = authority();
  const stored = createPrivateKey({ key: Buffer.from(key, 'base64'), format: 'der', type: 'pkcs8' });
  assert.deepEqual(
    [root, intermediate].map((own) => certificate(own).checkPrivateKey(stored)),
    [false, true],
  );
  assert.deepEqual([Object.keys(rest), statSync(authorityFile).mode & 0o777], [['id', 'name'], 0o600]);
});

test("whoever steals the intermediate's key cannot pose as a public site", async (t) => {
  const { intermediate, key } = authority();
  const openssl = (...args) => execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' });
  const stolen = createPrivateKey({ key: Buffer.from(key, 'base64'), format: 'der', type: 'pkcs8' });
  writeFileSync(join(folder, 'stolen.key'), stolen.export({ format: 'pem', type: 'pkcs8' }));
  writeFileSync(join(folder, 'issuer.pem'), `${certificate(intermediate)}`);
  async function visit(name, port) {
    const extensions = [`subjectAltName=DNS:${name}`, 'extendedKeyUsage=serverAuth', 'basicConstraints=CA:FALSE'];
    const made =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /O=Thief -CA issuer.pem -CAkey stolen.key';
    openssl(
      ...made.split(' '),
      '-keyout',
      `${port}.key`,
      '-out',
      `${port}.pem`,
      ...extensions.flatMap((it) => ['-addext', it]),
    );
    const serve = `openssl s_server -www -accept ${port} -cert ${port}.pem -key ${port}.key -cert_chain issuer.pem`;
    const server = spawn('nsenter', [...network.computer.inside.slice(1), ...serve.split(' ')], { cwd: folder });
    t.after(() => server.kill());
    await until(() => network.computer.run('ss', '-ltn').includes(`:${port}`));
    return open(`https://${name}:${port}/`);
  }
  await visit(NAME, 9001);
  await assert.rejects(visit('bank.example', 9002), /ERR_CERT_(NAME_CONSTRAINT_VIOLATION|INVALID)/);
});

test('a second workstation joins with the root in its invitation', async (t) => {
  const other = createWorkstation({
    bin: network.phone.wrap(program('slopdeck')),
    relay: network.phone.wrap(program('slopdeck-relay')),
  });
  t.after(() => other.run(['uninstall']));
  const code = await station.ok(['invite', '--code']);
  await other.ok(['install', '--yes', '--join', '--gateway', `https://${ADDRESS}:${PORT}`], { input: code });
  const deck = await open(await station.pairingLink());
  t.after(() => deck.page.context().close());
  await deck.connected();
  await approve(deck, other);
  assert.equal((await other.status()).station.link, 'socket');
  assert.ok(!network.captured().includes(station.config().hookKey));
});

test('a phone that cannot find the name uses the address, and a new address needs only a new scan', async () => {
  const older = await startBrowser(network);
  writeFileSync(join(folder, 'root.der'), certificate(authority().root).raw);
  older.trust(join(folder, 'root.der'));
  await browser.close();
  browser = await older.launch();
  await (await open(`http://${ADDRESS}:${PORT}/`)).page.waitForURL(`https://${ADDRESS}:${PORT}/`);
  assert.equal(new URL(await station.pairingLink()).hostname, ADDRESS);
  assert.equal((await station.status()).check('address').level, 'ok');

  network.renumber('192.168.77.9');
  assert.match((await station.status()).check('address').fix, /scan the new code/);
  const link = await station.pairingLink();
  assert.equal(new URL(link).hostname, '192.168.77.9');
  const deck = await open(link);
  await deck.connected();
  await approve(deck);
  await deck.page.context().close();
  network.renumber(ADDRESS);
});

test('a gateway that runs for over a year always has a certificate that the same root vouches for', async (t) => {
  const env = { ...faultySystem(), CLOCK_SHIFT: join(folder, 'shift') };
  await station.serve(t, ['--lan'], { env });
  const { root, intermediate } = authority();
  const onDay = (day) => {
    writeFileSync(env.CLOCK_SHIFT, `${day * 86_400}`);
    const leaf = served();
    for (const [name, pem] of Object.entries({ root: certificate(root), issuer: certificate(intermediate), leaf })) {
      writeFileSync(join(folder, `${name}.pem`), `${pem}`);
    }
    const then = Math.round(Date.now() / 1000) + day * 86_400;
    const verify = `verify -attime ${then} -CAfile root.pem -untrusted issuer.pem leaf.pem`;
    execFileSync('openssl', verify.split(' '), { cwd: folder });
    return leaf.serialNumber;
  };
  const first = onDay(0);
  assert.equal(onDay(29), first);
  assert.notEqual(onDay(31), first);
  assert.notEqual(onDay(400), first);
});

test('--plain serves http, and a saved --lan becomes https and tells the phone at the old address', async () => {
  await station.ok(['serve', '--lan', '--plain', '--background']);
  const link = await station.pairingLink();
  assert.equal(new URL(link).origin, `http://${ADDRESS}:${PORT}`);
  const deck = await open(link, ANDROID);
  await deck.connected();

  const records = join(dirname(station.configFile), 'gateways');
  const file = join(records, readdirSync(records)[0]);
  const { plain: _, ...asReleased } = JSON.parse(readFileSync(file, 'utf8'));
  await station.ok(['serve', '--stop']);
  await deck.waitForState('offline');
  const before = network.captured().length;
  writeFileSync(file, JSON.stringify(asReleased));
  await station.ok(['serve', '--again', '--background']);
  await deck.waitForText(/Pair again.*slopdeck qr/);
  assert.ok(!network.captured().slice(before).includes(station.config().deckKey));

  await deck.page.route(/^https:/, (route) => route.abort());
  await deck.page.reload();
  await deck.page.getByText('Your deck has moved to https').waitFor();
  assert.doesNotMatch(await deck.page.evaluate(() => JSON.stringify(localStorage)), /sdd_/);
});
