// A computer and a phone, each in a network namespace of its own, with a cable between them and nothing else.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findChromium } from '../../scripts/lib/test-tools.mjs';
import { launchChromium } from '../support/browser.mjs';
import { scratch } from '../support/paths.mjs';

export const ADDRESS = '192.168.77.1';
export const NAME = 'desk.local';

/** A machine whose namespaces last until `close`. `enter` is the start of a command that makes them. */
async function machine(enter) {
  const holder = spawn(enter[0], [...enter.slice(1), 'sh', '-c', 'ip link set lo up; echo; read _']);
  await once(holder.stdout, 'data');
  const inside = ['nsenter', `--target=${holder.pid}`, '--user', '--net', '--uts', '--preserve-credentials'];
  return {
    pid: holder.pid,
    inside,
    run: (...command) =>
      execFileSync(inside[0], [...inside.slice(1), ...command], { input: '', stdio: 'pipe' }).toString(),
    /** A program that runs `program` on this machine. */
    wrap(program) {
      const path = join(scratch('inside'), basename(program));
      writeFileSync(path, `#!/bin/sh\nexec ${inside.join(' ')} '${program}' "$@"\n`, { mode: 0o755 });
      return path;
    },
    close: () => holder.stdin.end(),
  };
}

export async function startNetwork() {
  const computer = await machine(['unshare', '--map-root-user', '--net', '--uts']);
  const phone = await machine([...computer.inside, 'unshare', '--net']);
  computer.run('sh', '-c', `echo ${NAME.split('.')[0]} > /proc/sys/kernel/hostname || hostname ${NAME.split('.')[0]}`);
  computer.run('ip', 'link', 'add', 'eth0', 'type', 'veth', 'peer', 'name', 'wlan0', 'netns', `${phone.pid}`);
  computer.run('sh', '-c', `ip address add ${ADDRESS}/24 dev eth0 && ip link set eth0 up`);
  phone.run('sh', '-c', 'ip address add 192.168.77.2/24 dev wlan0 && ip link set wlan0 up');

  const file = join(scratch('capture'), 'packets');
  const tap = [...computer.inside.slice(1), 'socat', '-b', '70000', '-u', 'INTERFACE:eth0', `CREATE:${file}`];
  const capture = spawn('nsenter', tap);
  return {
    computer,
    phone,
    /** Every packet that has crossed the cable so far. */
    captured: () => readFileSync(file, 'latin1'),
    /** Gives the computer another address. */
    renumber: (address) =>
      computer.run('sh', '-c', `ip address flush dev eth0 && ip address add ${address}/24 dev eth0`),
    close() {
      capture.kill();
      for (const part of [phone, computer]) part.close();
    },
  };
}

/** Chromium on the phone. It finds each of `names` at its address, as multicast DNS would. */
export async function startBrowser({ phone }, names = {}) {
  const HOME = scratch('phone');
  const store = join(HOME, '.pki/nssdb');
  mkdirSync(store, { recursive: true });
  const certutil = (...args) => execFileSync('certutil', ['-d', `sql:${store}`, ...args]);
  certutil('-N', '--empty-password');
  const rules = Object.entries(names).map(([name, address]) => `MAP ${name} ${address}`);
  const launch = () =>
    launchChromium({
      executablePath: phone.wrap(findChromium()),
      env: { PATH: process.env.PATH, HOME },
      args: [`--host-resolver-rules=${rules}`],
    });
  return { launch, trust: (file) => certutil('-A', '-n', 'slopdeck', '-t', 'C,,', '-i', file) };
}
