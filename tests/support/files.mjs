// Reads what slopdeck has written.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Every file under a folder, with what changes when it is written. */
export function snapshot(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, name))]);
  const files = entries.filter(([, stat]) => stat.isFile());
  return Object.fromEntries(files.map(([name, { size, mtimeMs, mode }]) => [name, { size, mtimeMs, mode }]));
}

/** The files under a folder that hold `text`. */
export const filesHolding = (folder, text) =>
  Object.keys(snapshot(folder)).filter((name) => readFileSync(join(folder, name)).includes(text));

/** Every hook in a settings object, with its `event` and `matcher`. */
export const hooksIn = ({ hooks = {} }) =>
  Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap(({ matcher, hooks }) => hooks.map((hook) => ({ event, matcher, ...hook }))),
  );
