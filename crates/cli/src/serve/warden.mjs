// Runs wrangler for `slopdeck serve`, prints its port, and ends it and all it started when standard input closes.
// That happens however `serve` ends, even by SIGKILL.
import { spawn, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const windows = process.platform === 'win32';
const wrangler = spawn(process.execPath, process.argv.slice(2), { stdio: ['ignore', 2, 2, 'ipc'], detached: !windows });

/**
 * @param {NodeJS.Signals | 0} signal
 * @returns {boolean} whether any process of wrangler's group was there to get it
 */
function signalGroup(signal) {
  try {
    return process.kill(-Number(wrangler.pid), signal);
  } catch {
    return false;
  }
}

async function end() {
  if (windows) {
    spawnSync('taskkill', ['/pid', String(wrangler.pid), '/t', '/f']);
  } else {
    signalGroup('SIGTERM');
    for (let waits = 0; waits < 40 && signalGroup(0); waits++) await sleep(50);
    signalGroup('SIGKILL');
  }
  process.exit();
}

wrangler.on('message', (message) => {
  const { event, port } = JSON.parse(String(message));
  if (event === 'DEV_SERVER_READY') console.log(port);
});
wrangler.on('exit', end).on('error', end);
process.stdin.on('close', end).resume();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, end);
