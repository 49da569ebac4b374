// Looks at what a gateway has left on disk.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

function filesUnder(folder) {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

const databases = (gateway, kind) =>
  filesUnder(gateway.stateDir).filter((path) => path.includes(kind) && /[0-9a-f]{64}\.sqlite$/.test(path));

function query(path, sql) {
  const database = new DatabaseSync(path, { timeout: 10_000 });
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}

/** Runs SQL on D1's file, behind the gateway's back. */
export const d1 = (gateway, sql) => databases(gateway, 'D1').flatMap((path) => query(path, sql));

/** Makes every query of the keys fail, until the returned function is called. */
export function breakD1(gateway) {
  d1(gateway, 'ALTER TABLE keys RENAME TO broken');
  return () => d1(gateway, 'ALTER TABLE broken RENAME TO keys');
}

/** One file for each workspace object that ever existed. */
export const objectFiles = (gateway) => databases(gateway, 'WorkspaceObject');

/** Every value in the workspace objects' storage, as `{ key, value }`. */
export function stored(gateway) {
  const hasValues = (path) => query(path, "SELECT 1 FROM sqlite_master WHERE name = '_cf_KV'").length > 0;
  const rows = objectFiles(gateway)
    .filter(hasValues)
    .flatMap((path) => query(path, 'SELECT key, value FROM _cf_KV'));
  return rows.map(({ key, value }) => ({ key, value: Buffer.from(value).toString('latin1') }));
}

/** Which of `texts` are in the state folder, the log files or wrangler's output. */
export function leaked(gateway, texts) {
  const files = [gateway.stateDir, gateway.home].flatMap(filesUnder).map((path) => readFileSync(path));
  const all = [Buffer.from(gateway.output), ...files];
  return texts.filter((text) => all.some((bytes) => bytes.includes(text) || bytes.includes(text, 0, 'utf16le')));
}
