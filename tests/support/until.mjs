import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `check` returns something truthy, and returns that. */
export async function until(check, { timeoutMs = 60_000, everyMs = 50, describe = () => String(check) } = {}) {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(everyMs);
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for ${describe()}`);
}
