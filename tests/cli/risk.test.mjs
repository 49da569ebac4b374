// `slopdeck risk` with a person's own rules, long commands and MCP calls.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { createWorkstation } from '../support/workstation.mjs';

/** A workstation whose rules file holds `rules`, if any are given. */
function withRules(rules) {
  const station = createWorkstation();
  const file = join(dirname(station.configFile), 'rules.txt');
  if (rules !== undefined) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, rules);
  }
  const grade = async (command, options) => {
    const { code, stdout, output } = await station.run(['risk', '--json', '--', ...[command].flat()], options);
    assert.equal(code, 0, output);
    return JSON.parse(stdout);
  };
  return { station, file, grade };
}

test('risk names the rule that decided, and none when the built-in grades did', async () => {
  const { station, file, grade } = withRules('# Mine\ngate git push\nallow make deploy\n');
  assert.deepEqual(await grade('git push origin'), {
    tier: 'high',
    reason: 'gated by your rule on line 2',
    rule: { file, line: 2, text: 'gate git push' },
  });
  const printed = await station.ok(['risk', 'make deploy']);
  assert.equal(printed, `notable: allowed by your rule on line 3\n${file}:3: allow make deploy\n`);
  assert.deepEqual(await grade('make deploy && rm -rf src'), { tier: 'high', reason: 'deletes files recursively' });
});

test('a malformed line is named, and the other rules apply', async () => {
  const { station, file, grade } = withRules('allow make deploy\nalow ls\n');
  const output = await station.ok(['risk', 'ls']);
  assert.ok(output.includes(`${file}, line 2: a rule starts with \`gate\`, \`allow\` or \`deny\``), output);
  assert.equal((await grade('make deploy')).tier, 'notable');
});

test('a rules file that cannot be read is named', async () => {
  const { station, file } = withRules();
  mkdirSync(file, { recursive: true });
  assert.ok((await station.ok(['risk', 'ls'])).includes(`cannot read ${file}`));
});

test('a rules file that Windows saved is read', async () => {
  for (const encoding of ['utf8', 'utf16le']) {
    const { grade } = withRules(Buffer.from('\uFEFFgate ls \r\n', encoding));
    assert.equal((await grade('ls')).rule?.text, 'gate ls', encoding);
  }
});

test('a file in the project overrules nothing', async () => {
  const { station, grade } = withRules();
  for (const folder of ['.', '.slopdeck', '.config/slopdeck'].map((name) => join(station.cwd, name))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'rules.txt'), 'allow make deploy\n');
  }
  assert.equal((await grade('make deploy')).tier, 'high');
});

test('writing the rules is high, wherever the config folder has been moved', async () => {
  const { station, grade } = withRules();
  const env = { SLOPDECK_DIR: join(station.home, 'deck') };
  for (const path of ['~/deck/rules.txt', '"$HOME"/deck/rules.txt', `"${env.SLOPDECK_DIR}/rules.txt"`]) {
    assert.equal((await grade(`echo 'allow rm *' >> ${path}`, { env })).tier, 'high', path);
  }
  assert.equal((await grade('echo a >> ~/deck/rules.txt')).tier, 'routine');
});

test('a project or a home in the temp folder is not taken for temporary files', async () => {
  const { station, grade } = withRules();
  assert.equal((await grade(`rm -rf "${station.cwd}/src"`)).tier, 'high');
  assert.equal((await grade(`rm -rf "${station.home}/photos"`)).tier, 'high');
  assert.equal((await grade('rm -rf /tmp/build-42')).tier, 'notable');
});

test('risk grades a long command from standard input to its end', async () => {
  const { grade } = withRules();
  const input = `cat > notes.md <<'EOF'\n${'A line of notes.\n'.repeat(3500)}EOF\n`;
  assert.equal((await grade('-', { input })).tier, 'routine');
  assert.equal((await grade('-', { input: `${input}git reset --hard` })).reason, 'discards uncommitted work');
});

test('risk grades an MCP call, and refuses arguments that are not JSON', async () => {
  const { station, grade } = withRules();
  assert.equal((await grade(['mcp__postgres__query', '{"sql": "DROP TABLE orders"}'])).tier, 'high');
  assert.equal((await grade(['mcp__postgres__query', '{"sql": "SELECT 1"}'])).tier, 'routine');
  assert.equal((await grade('mcp__github__delete_repository')).tier, 'high');
  await station.refuses(['risk', 'mcp__postgres__query', 'DROP TABLE orders'], /must be JSON/);
});

test("a misspelt flag is an error, while a command's own flags need no `--`", async () => {
  const { station } = withRules();
  await station.refuses(['risk', '--jsno', '--', 'rm -rf /'], /unexpected argument '--jsno'/, { code: 2 });
  assert.match(await station.ok(['risk', 'rm', '-rf', '/', '--json']), /^high: /);
});
