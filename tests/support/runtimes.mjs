// The two ways in which a test's gateway can run. Each sets up `folder`, and gives the command and its environment.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root } from './paths.mjs';

const read = (...path) => readFileSync(join(...path), 'utf8');

/** The variables of one of wrangler.toml's environments. */
function variablesOf(toml, env) {
  const table = toml.split(`[env.${env}.vars]`)[1].split('\n[')[0];
  return Object.fromEntries([...table.matchAll(/^(\w+) = "(.*)"$/gm)].map(([, name, value]) => [name, value]));
}

/** workerd alone, with the config of `slopdeck serve`. It starts in a fraction of wrangler's time. */
export function workerd({ folder, stateDir, port, env, variables }) {
  const toml = read(folder, 'wrangler.toml');
  const all = { ...(env && variablesOf(toml, env)), ...variables };
  const blanks = {
    ASSETS: JSON.stringify(JSON.stringify({ headers: read(folder, 'dist/deck/_headers') })),
    COMPATIBILITY_DATE: /compatibility_date = (.+)/.exec(toml)[1],
    VARIABLES: Object.keys(all)
      .map((name) => `(name = "${name}", fromEnvironment = "${name}"),`)
      .join(''),
  };
  const config = read(root, 'crates/cli/src/serve/workerd.capnp').replace(/\$([A-Z_]+)/g, (_, name) => blanks[name]);
  writeFileSync(join(folder, 'workerd.capnp'), config);
  const disks = ['do', 'd1'].map((name) => {
    mkdirSync(join(stateDir, 'v3', name), { recursive: true });
    return `--directory-path=${name}=${join(stateDir, 'v3', name)}`;
  });
  const program = createRequire(import.meta.url)('workerd').default;
  return {
    command: [program, 'serve', 'workerd.capnp', '--experimental', `--socket-addr=http=127.0.0.1:${port}`, ...disks],
    env: all,
  };
}

/** `wrangler dev`, which reads wrangler.toml as a deploy does. */
export function wrangler({ folder, stateDir, port, env, variables }) {
  // wrangler runs the build script, and this copy is built already.
  mkdirSync(join(folder, 'scripts'), { recursive: true });
  writeFileSync(join(folder, 'scripts/build.mjs'), '');
  const lines = Object.entries(variables).map(([name, value]) => `${name}="${value}"\n`);
  writeFileSync(join(folder, '.dev.vars'), lines.join(''));
  const script = join(root, 'node_modules/wrangler/wrangler-dist/cli.js');
  const args = ['dev', '--ip', '127.0.0.1', '--port', `${port}`, '--inspector-port', '0', '--env', env ?? ''];
  return {
    command: [process.execPath, script, ...args, '--persist-to', stateDir],
    env: {
      WRANGLER_SEND_METRICS: 'false',
      WRANGLER_HIDE_BANNER: 'true',
      CLOUDFLARE_CF_FETCH_ENABLED: 'false',
      X_LOCAL_OBSERVABILITY: 'false',
      X_LOCAL_EXPLORER: 'false',
    },
    readyText: 'Ready on',
  };
}
