// A stand-in for Cloudflare's API with just the calls that the real wrangler makes for `slopdeck deploy`.
// Its replies are shaped by what wrangler's source reads, not by Cloudflare.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** `onUpload(metadata)` runs for each upload of a Worker. `workers` and `databases` are by name. */
export async function startCloudflare(onUpload) {
  const cloudflare = { workers: {}, databases: {}, unknown: [], broken: undefined };
  const { workers, databases } = cloudflare;
  const NO_WORKER = { code: 10007 };
  const ifDeployed = (reply) => (name) => (workers[name] ? reply(workers[name]) : NO_WORKER);
  const secrets = ({ bindings }) => bindings.filter(({ type }) => type === 'secret_text');

  async function upload(name, request) {
    const metadata = JSON.parse((await request.formData()).get('metadata'));
    const before = workers[name]?.bindings ?? [];
    const named = (binding) => (other) => other.name === binding.name;
    const given = metadata.bindings.map((binding) =>
      binding.type === 'inherit' ? before.find(named(binding)) : binding,
    );
    const kept = before.filter(
      (binding) => metadata.keep_bindings?.includes(binding.type) && !given.some(named(binding)),
    );
    workers[name] = { ...metadata, bindings: [...given, ...kept], uploaded: given };
    await onUpload(workers[name]);
    return { id: name, deployment_id: 'version', startup_time_ms: 1 };
  }

  const routes = {
    'GET /user/tokens/verify': () => ({ id: 'token', status: 'active' }),
    'GET /user': () => ({ email: 'owner@example.com' }),
    'GET /accounts': () => [{ id: 'account', name: 'Personal' }],
    'GET /memberships': () => [{ account: { id: 'account', name: 'Personal' } }],
    'GET /workers/subdomain': () => ({ subdomain: 'owner' }),
    'GET /workers/scripts': () => Object.keys(workers).map((id) => ({ id, migration_tag: 'v1' })),
    'GET /workers/services/*': ifDeployed(() => ({
      default_environment: { environment: 'production', script: { tag: 'tag', last_deployed_from: 'wrangler' } },
    })),
    'GET /workers/scripts/*/secrets': ifDeployed((worker) => secrets(worker).map(({ name, type }) => ({ name, type }))),
    'GET /workers/scripts/*/settings': ifDeployed(({ bindings }) => ({
      bindings: bindings.map((binding) => ({ id: binding.database_id, ...binding })),
    })),
    'GET /workers/scripts/*/deployments': ifDeployed(() => ({ deployments: [] })),
    'GET /workers/workers/*': (name) => ({ subdomain: { enabled: true, url: `https://${name}.owner.workers.dev` } }),
    'PATCH /workers/scripts/*/script-settings': () => ({}),
    'POST /workers/scripts/*/subdomain': () => ({ enabled: true, previews_enabled: true }),
    'POST /workers/scripts/*/assets-upload-session': () => ({ jwt: 'jwt', buckets: [] }),
    'PUT /workers/scripts/*': upload,
    'GET /d1/database': () => Object.values(databases),
    'GET /d1/database/*': (key) =>
      Object.values(databases).find(({ name, uuid }) => [name, uuid].includes(key)) ?? { code: 7404 },
    'POST /d1/database': async (_, request) => {
      const { name } = await request.json();
      databases[name] = { name, uuid: crypto.randomUUID() };
      return databases[name];
    },
  };

  const server = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const call = `${method} ${incoming.url.replace(/\?.*/, '').replace('/accounts/account', '')}`;
    const body = new Response(Buffer.concat(await incoming.toArray()), { headers });
    const matches = Object.keys(routes).map((route) => [
      route,
      RegExp(`^${route.replace('*', '([^/]+)')}$`).exec(call),
    ]);
    const [route, match] = matches.find(([, match]) => match) ?? [];
    if (!route) cloudflare.unknown.push(call);
    const result = route && route !== cloudflare.broken ? await routes[route](match[1], body) : { code: 10013 };
    const errors = result.code ? [{ code: result.code, message: `refused ${call}` }] : [];
    response.writeHead(result.code ? 404 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ success: !result.code, errors, messages: [], result }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(cloudflare, { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() });
}
