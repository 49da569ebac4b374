import { setTimeout as sleep } from 'node:timers/promises';

/** How long a test waits for anything. A short time makes a failing test fail sooner. */
export const PATIENCE_MS = Number(process.env.SLOPDECK_TEST_PATIENCE_MS ?? 60_000);

/** Polls until `check` returns something truthy, and returns that. */
export async function until(check, { timeoutMs = PATIENCE_MS, everyMs = 50, describe = () => String(check) } = {}) {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(everyMs);
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for ${describe()}`);
}
