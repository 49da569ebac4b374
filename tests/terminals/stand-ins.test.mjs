// The terminals that cannot run here. A program under each one's name owns the session's terminal and sets its documented
// variables, and the commands that would reach it only note their arguments.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { onPath } from '../../scripts/lib/test-tools.mjs';
import { scratch } from '../support/paths.mjs';
import { useOffice } from './office.mjs';

const MAC = { __CFBundleIdentifier: 'some.terminal' };
const WINDOWS = { SystemRoot: 'C:\\Windows' };
const TTY = /^\/dev\/pts\/\d+$/;
const UUID = '0b1f6c52-9d3e-4a77-8c10-5e2f7a9b4d61';
const busCall = (to, path, method) => [
  'gdbus',
  'call',
  '--session',
  '--dest',
  to,
  '--object-path',
  path,
  '--method',
  method,
];

/** The name of the terminal's process, its variables, and each command that going there must run. */
const TERMINALS = {
  iterm: [
    'iTermServer-3.5',
    { ...MAC, ITERM_SESSION_ID: `w0t1p0:${UUID}` },
    [['open', `iterm2:///reveal?sessionid=w0t1p0:${UUID}`]],
  ],
  apple: ['Terminal', MAC, [['osascript', '-e', /tell application "Terminal".*tty of pane/s, TTY]]],
  'ghostty-mac': [
    'ghostty',
    MAC,
    [['osascript', '-e', /tell application "Ghostty".*focus/s, TTY, /projects\/ghostty-mac$/]],
  ],
  'ghostty-linux': [
    'ghostty',
    { GHOSTTY_SURFACE_ID: '0x00c0ffee' },
    [
      [
        ...busCall('com.mitchellh.ghostty', '/com/mitchellh/ghostty', 'org.gtk.Actions.Activate'),
        'present-surface',
        '[<uint64 0x00c0ffee>]',
        '{}',
      ],
    ],
  ],
  gnome: [
    'gnome-terminal-server',
    { GNOME_TERMINAL_SCREEN: `/org/gnome/Terminal/screen/${UUID.replaceAll('-', '_')}` },
    [
      [
        ...busCall(
          'org.gnome.Terminal',
          '/org/gnome/Terminal/SearchProvider',
          'org.gnome.Shell.SearchProvider2.ActivateResult',
        ),
        `'${UUID}'`,
        '[]',
        '0',
      ],
    ],
  ],
  wezterm: [
    'wezterm-gui',
    { ...MAC, WEZTERM_PANE: '7' },
    [
      ['wezterm', 'cli', 'activate-pane', '--pane-id', '7'],
      ['osascript', '-e', /System Events/, /^\d+$/],
    ],
  ],
  warp: ['stable', { ...MAC, WARP_FOCUS_URL: `warp://session/${UUID}` }, [['open', `warp://session/${UUID}`]]],
  vscode: ['Code Helper', MAC, [['code', /O'Neil; \$\(x\)$/]]],
  cursor: ['cursor', {}, [['cursor', /O'Neil; \$\(x\)$/]]],
  windows: [
    'WindowsTerminal',
    WINDOWS,
    [['powershell.exe', '-NoProfile', '-NonInteractive', '-Command', /^\$terminal = \d+\n.*AppActivate/s]],
  ],
};

describe('stand-ins for other terminals', { concurrency: 2 }, () => {
  const office = useOffice();

  /** Opens a session, and gives a function that lists the commands run since. Each of them ends with `does`. */
  async function open(name, owner, variables, does = 'echo 1') {
    const folder = scratch('terminal');
    const log = join(folder, 'log');
    for (const command of ['open', 'osascript', 'gdbus', 'wezterm', 'code', 'cursor', 'powershell.exe']) {
      writeFileSync(join(folder, command), `#!/bin/sh\nprintf '%s\\0' ${command} "$@" END >> '${log}'\n${does}\n`, {
        mode: 0o755,
      });
    }
    // The shell stands in a folder of a project whose name would be dangerous in a shell.
    const project = join(folder, "O'Neil; $(x)");
    for (const inside of ['.git', 'src']) mkdirSync(join(project, inside), { recursive: true });
    mkdirSync(join(folder, 'app'));
    symlinkSync(onPath('script'), join(folder, 'app', owner));
    const line = office
      .agent(name)
      .map((word) => `'${word}'`)
      .join(' ');
    office.group.launch(join(folder, 'app', owner), ['--quiet', '--command', `${line}; exit`, '/dev/null'], {
      cwd: join(project, 'src'),
      env: { ...office.env, ...variables, PATH: `${folder}:${office.env.PATH}` },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    await office.opened(name);
    const text = () => (existsSync(log) ? readFileSync(log, 'utf8') : '');
    return () =>
      text()
        .split('\0END\0')
        .slice(0, -1)
        .map((command) => command.split('\0'));
  }

  for (const [name, [owner, variables, expected]] of Object.entries(TERMINALS)) {
    test(`${name} is told to show its pane`, async () => {
      const commands = await open(name, owner, variables);
      await office.goes(name);
      const matched = (word, wanted) => (wanted instanceof RegExp && wanted.test(word) ? wanted : word);
      assert.deepEqual(
        commands().map((words, at) => words.map((word, place) => matched(word, expected[at]?.[place]))),
        expected,
      );
    });
  }

  test("another terminal's variables, which were only inherited, are not believed", async () => {
    const commands = await open('heir', 'unheard-of', { ITERM_SESSION_ID: UUID, WEZTERM_PANE: '1', TMUX_PANE: '%0' });
    await office.findsOnly('heir', 'in unheard-of, whose window could not be raised');
    assert.deepEqual(commands(), []);
  });

  test('it says where the session is if the terminal has several windows, refuses or hangs', async () => {
    await open('crowded', 'WindowsTerminal', WINDOWS, 'echo 2');
    await office.findsOnly('crowded', 'in Windows Terminal, in one of several windows');
    await open('refusing', 'Terminal', MAC, 'exit 1');
    await office.findsOnly('refusing', 'in Terminal, whose window could not be raised');
    await open('hanging', 'Terminal', MAC, 'exec sleep 60');
    await office.findsOnly('hanging', 'in Terminal, whose window could not be raised');
  });

  test('over ssh there is nothing to raise', async () => {
    await open('remote', 'sshd', {});
    await office.findsOnly('remote', 'at the other end of an ssh connection');
  });
});
