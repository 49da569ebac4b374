// `slopdeck go` with real terminals, real window managers and real tmux.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { startSway, startX11 } from '../support/display.mjs';
import { until } from '../support/until.mjs';
import { useOffice } from './office.mjs';

const IDLE = ['sleep', '600'];

describe('under X11', () => {
  const office = useOffice(startX11);
  const inFront = () => office.run('sh', '-c', 'xdotool getactivewindow getwindowname || true');
  const comesUp = (title) => until(() => inFront() === title, { describe: () => `${title}, not ${inFront()}` });
  async function xterm(title, command, options) {
    const child = office.group.launch('xterm', ['-T', title, '-e', ...command], options);
    await comesUp(title);
    return child;
  }
  /** Attaches a new xterm to a tmux session. */
  async function attach(title, tmux, session) {
    const before = tmux('list-clients');
    const child = await xterm(title, [...tmux.line, 'attach', '-t', session]);
    await until(() => tmux('list-clients').length > before.length);
    return child;
  }
  const showing = (tmux) => tmux('list-clients', '-F', '#{session_name}:#{window_index}.#{pane_index}').split('\n');

  test('each xterm comes to the front for its own session, also from another desktop', async () => {
    await xterm('one', office.agent('heron'));
    await xterm('two', office.agent('otter'));
    await office.opened('heron', 'otter');
    office.run('xdotool', 'getactivewindow', 'set_desktop_for_window', '1');
    for (const [name, title] of [
      ['heron', 'one'],
      ['otter', 'two'],
      ['heron', 'one'],
    ]) {
      await office.goes(name);
      assert.equal(inFront(), title);
    }
  });

  test('a session whose xterm was closed never raises the one that took its id', async () => {
    const closed = await xterm('closed', office.agent('newt'));
    await office.opened('newt');
    closed.kill();
    await xterm('successor', IDLE);
    await xterm('bystander', IDLE);
    assert.equal((await office.station.run(['go', 'newt'])).code, 1);
    assert.equal(inFront(), 'bystander');
  });

  test('in tmux it says where a pane is until a client attaches, and then shows it from any window or session', async (t) => {
    const tmux = office.tmux(t);
    tmux('new-session', '-d', '-s', 'work', ...IDLE);
    tmux('new-window', '-d', '-t', 'work:2', ...IDLE);
    tmux('split-window', '-d', '-t', 'work:2', ...office.agent('ledger'));
    tmux('new-session', '-d', '-s', 'my $(side) job', ...office.agent('wren'));
    await office.opened('ledger', 'wren');
    await office.findsOnly('ledger', 'in tmux work:2, not attached');

    await attach('client', tmux, 'work:0');
    await xterm('bystander', IDLE);
    await office.goes('ledger');
    assert.deepEqual([inFront(), showing(tmux)], ['client', ['work:2.1']]);
    await office.goes('wren');
    assert.match(showing(tmux)[0], /job:0\.0$/);
  });

  test('of two tmux clients, the one that shows the session is taken and the other is left alone', async (t) => {
    const tmux = office.tmux(t);
    tmux('new-session', '-d', '-s', 'a', ...office.agent('crane'));
    tmux('new-session', '-d', '-s', 'b', ...IDLE);
    await attach('shows a', tmux, 'a');
    await attach('shows b', tmux, 'b');
    await office.opened('crane');
    await office.goes('crane');
    assert.deepEqual([inFront(), showing(tmux).sort()], ['shows a', ['a:0.0', 'b:0.0']]);
  });

  test('tmux inside tmux is followed outwards', async (t) => {
    const [inner, outer] = [office.tmux(t), office.tmux(t)];
    inner('new-session', '-d', '-s', 'inner', ...office.agent('mole'));
    outer('new-session', '-d', '-s', 'outer', ...IDLE);
    outer('new-window', '-d', '-t', 'outer:1', ...inner.line, 'attach');
    await Promise.all([office.opened('mole'), until(() => inner('list-clients'))]);
    await office.findsOnly('mole', 'in tmux inner:0, whose terminal is in tmux outer:1, not attached');
    await attach('outermost', outer, 'outer:0');
    await xterm('bystander', IDLE);
    await office.goes('mole');
    assert.deepEqual([inFront(), showing(outer)], ['outermost', ['outer:1.0']]);
  });

  test('an xterm that was started from a tmux pane is not taken for that pane', async (t) => {
    const tmux = office.tmux(t);
    tmux('new-session', '-d', 'xterm', '-T', 'child', '-e', ...office.agent('vole'));
    await Promise.all([comesUp('child'), office.opened('vole')]);
    await xterm('bystander', IDLE);
    await office.goes('vole');
    assert.equal(inFront(), 'child');
  });

  test("kitty's window is raised, and with remote control its tab is selected too, also around tmux", async (t) => {
    office.group.launch('kitty', ['--config', 'NONE', '--title', 'plain kitty', ...office.agent('lynx')]);
    await comesUp('plain kitty');
    const socket = `unix:${join(office.env.XDG_RUNTIME_DIR, 'kitty')}`;
    const listens = ['-o', 'allow_remote_control=socket-only', '--listen-on', socket];
    office.group.launch('kitty', ['--config', 'NONE', ...listens, '--title', 'tabs', ...office.agent('puma')]);
    await Promise.all([comesUp('tabs'), office.opened('lynx', 'puma')]);
    const kitty = (...args) => office.run('kitty', '@', '--to', socket, ...args);
    const tab = () => JSON.parse(kitty('ls'))[0].tabs.findIndex((tab) => tab.is_focused);
    const tmux = office.tmux(t);
    tmux('new-session', '-d', ...office.agent('ocelot'));
    kitty('launch', '--type', 'tab', ...tmux.line, 'attach');
    await Promise.all([office.opened('ocelot'), until(() => tmux('list-clients'))]);

    await office.goes('lynx');
    assert.equal(inFront(), 'plain kitty');
    for (const [name, place] of [
      ['puma', 0],
      ['ocelot', 1],
    ]) {
      await office.goes(name);
      await comesUp('tabs');
      await until(() => tab() === place);
    }
  });

  test('a session with no terminal says so, and raises nothing', async () => {
    const [command, ...args] = office.agent('cron');
    office.group.launch(command, args);
    await Promise.all([xterm('bystander', IDLE), office.opened('cron')]);
    await office.findsOnly('cron', 'not in a terminal');
    assert.equal(inFront(), 'bystander');
  });

  test('a name that fits several sessions, or none, goes nowhere', async () => {
    await office.station.refuses(['go', 'nobody'], /no session is called nobody\. These are on the deck:\n.*heron/s);
    await office.station.refuses(['go', 'er'], /er fits several sessions.*(heron.*otter|otter.*heron)/s);
    assert.equal(await office.station.ok(['go', 'HERO']), 'Went to heron.\n');
  });
});

describe('under sway', () => {
  const office = useOffice(startSway);
  const nodes = (node) => [node, ...node.nodes.flatMap(nodes)];
  const inFront = () => nodes(JSON.parse(office.run('swaymsg', '-t', 'get_tree'))).find((node) => node.focused).name;
  async function open(program, title, args) {
    office.group.launch(program, ['--title', title, ...args]);
    await until(() => inFront() === title, { describe: () => title });
  }

  test('a window is found by its process, also on another workspace and around tmux', async (t) => {
    const tmux = office.tmux(t);
    tmux('new-session', '-d', ...office.agent('tern'));
    await open('foot', 'first', office.agent('gull'));
    office.run('swaymsg', 'workspace', '2');
    await open('foot', 'second', [...tmux.line, 'attach']);
    await Promise.all([office.opened('gull', 'tern'), until(() => tmux('list-clients'))]);
    for (const [name, title] of [
      ['gull', 'first'],
      ['tern', 'second'],
    ]) {
      await office.goes(name);
      assert.equal(inFront(), title);
    }
  });

  test('if one process has several windows, none is raised', async () => {
    const socket = ['--server-socket', join(office.env.XDG_RUNTIME_DIR, 'foot')];
    await office.group.start('foot', [`--server=${socket[1]}`, '--print-pid=1']);
    await open('footclient', 'wanted', [...socket, ...office.agent('skua')]);
    await open('footclient', 'sibling', [...socket, ...IDLE]);
    await office.opened('skua');
    await office.findsOnly('skua', 'in foot, in one of several windows');
    assert.equal(inFront(), 'sibling');
  });
});
