// Shows OpenCode's sessions on your deck. `slopdeck install` writes this file, and `slopdeck uninstall` removes it.
//
// It passes events to a `slopdeck` child process and carries out the child's orders, as one line of JSON each way. The child
// decides everything. OpenCode waits for it only while the gate is on, and then a call runs only if the child lets it.
// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

/** @type {{ program: string, version: string, plugin: string, gateRecords: string[], broken: string }} */
const INSTALL = JSON.parse('{}');
const RESTART_MS = 30_000;
/** The child gives up on a deck before this. */
const GATE_MS = 600_000;
/** A child that has left this much unread is stuck. */
const MOST_UNREAD = 64 * 1024 * 1024;

/** @typedef {{ id: string, tool: string, args: unknown }} Call */

/** The child process, which is started again if it ends. */
class Adapter {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  #startedAt = -RESTART_MS;
  /** The calls that wait for the gate, by their tickets. @type {Map<number, (refusal?: string) => void>} */
  #waiting = new Map();
  #tickets = 0;

  /**
   * @param {number} pid The process with which the sessions end.
   * @param {{ isShared?: boolean } & Record<string, unknown>} greeting What each child is told first.
   * @param {(order: any) => Promise<number>} carryOut Gives an HTTP status.
   */
  constructor(pid, greeting, carryOut) {
    this.pid = pid;
    this.greeting = greeting;
    this.carryOut = carryOut;
  }

  /** @param {string} type @param {object} properties */
  tell(type, properties) {
    try {
      if (!this.#child && performance.now() > this.#startedAt + RESTART_MS) this.#start();
      const input = this.#child?.stdin;
      if (input && input.writableLength > MOST_UNREAD) this.#child?.kill('SIGKILL');
      // Text that was cut in the middle of an emoji would make the whole line unreadable.
      input?.write(`${JSON.stringify({ type, properties }, (_, value) => value?.toWellFormed?.() ?? value)}\n`);
      return Boolean(input);
    } catch {
      return false;
    }
  }

  /** Tells of a call that is about to run, and gives the gate's refusal if it must not. @param {object} properties */
  async begin(properties) {
    if (!this.#hasGate()) return void this.tell('slopdeck.began', properties);
    this.#tickets += 1;
    const ticket = this.#tickets;
    // After a repair, the very next call must work.
    this.#startedAt = -RESTART_MS;
    if (!this.tell('slopdeck.began', { ...properties, ticket })) return INSTALL.broken;
    const timer = setTimeout(() => this.#waiting.get(ticket)?.(INSTALL.broken), GATE_MS);
    /** @type {string | undefined} */
    const refusal = await new Promise((resolve) => this.#waiting.set(ticket, resolve));
    clearTimeout(timer);
    this.#waiting.delete(ticket);
    return refusal;
  }

  end() {
    this.#child?.stdin?.end();
  }

  /** A shared service has the variables of whichever terminal started it, which must not open the gate for the others. */
  #hasGate() {
    if (process.env.SLOPDECK_GATE === 'off' && !this.greeting.isShared) return false;
    return INSTALL.gateRecords.some(existsSync) && existsSync(INSTALL.plugin);
  }

  #start() {
    this.#startedAt = performance.now();
    const child = spawn(INSTALL.program, ['hook', '--agent', 'opencode', `${this.pid}`], {
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
      detached: process.platform !== 'win32',
    });
    this.#child = child;
    for (const end of ['error', 'exit']) child.on(end, () => this.#lose(child));
    child.stdin?.on('error', () => {});
    if (child.stdout) createInterface(child.stdout).on('line', (line) => this.#obey(line).catch(() => {}));
    child.unref();
    this.tell('slopdeck.started', this.greeting);
  }

  /** @param {import('node:child_process').ChildProcess} child */
  #lose(child) {
    if (this.#child !== child) return;
    this.#child = undefined;
    for (const resolve of this.#waiting.values()) resolve(INSTALL.broken);
  }

  /** Carries out a list of orders, one after the other. @param {string} line */
  async #obey(line) {
    for (const order of JSON.parse(line)) {
      if (order.ticket) {
        this.#waiting.get(order.ticket)?.(order.refusal ?? undefined);
        continue;
      }
      const status = await this.carryOut(order).catch(() => 0);
      // An answer also fails if the terminal was quicker, and the event that says so must reach the child first.
      if (status < 200 || status >= 300) await sleep(500);
      this.tell('slopdeck.called', { request: order.request, status });
    }
  }
}

const EVENTS_1 = /^(session\.(created|updated|deleted|status|error)|(permission|question)\..*)$/;

/** @param {{ client: any, directory: string }} context */
async function server({ client, directory }) {
  /** The calls that have begun, by their ids. A request for permission does not always say what its call will do. */
  const calls = new Map();
  /** The names of the MCP servers. @type {string[]} */
  let servers = [];
  const api = client?._client;
  const canCall = typeof api?.post === 'function';
  const greeting = { directory, canCall, unattended: process.argv[2] === 'run' };
  const post = async (/** @type {any} */ { url, body }) => (await api.post({ url, body })).response.status;
  const adapter = new Adapter(process.pid, greeting, post);
  Promise.resolve()
    .then(() => api.get({ url: '/global/health' }))
    .then(({ data }) => adapter.tell('slopdeck.loaded', { version: data.version }))
    .catch(() => {});

  return {
    /** @param {{ mcp?: object }} config */
    async config({ mcp }) {
      servers = Object.keys(mcp ?? {});
    },
    /** @param {{ event: { type: string, properties?: any } }} received */
    async event({ event: { type, properties } }) {
      const { info, part, tool } = properties ?? {};
      // A turn that is interrupted before the model has been asked fires no error event. Only its message tells.
      if (type === 'message.updated' && info?.error) {
        adapter.tell('session.error', { sessionID: info.sessionID, error: info.error });
      }
      if (EVENTS_1.test(type)) adapter.tell(type, { ...properties, call: calls.get(tool?.callID) });
      if (part?.type !== 'tool' || !/^(completed|error)$/.test(part.state?.status)) return;
      const call = calls.get(part.callID);
      const ran = part.state.status === 'completed';
      if (calls.delete(part.callID)) adapter.tell('slopdeck.ended', { sessionID: part.sessionID, call, ran });
    },
    /** @param {{ tool: string, sessionID: string, callID: string }} input @param {{ args: object }} output */
    async 'tool.execute.before'({ tool, sessionID, callID }, output) {
      const call = { id: callID, tool, args: output?.args, servers };
      const isNested = calls.has(callID);
      if (!isNested) calls.set(callID, call);
      const refusal = await adapter.begin({ sessionID, call, isNested });
      if (refusal) throw new Error(refusal);
    },
  };
}

const EVENTS_2 =
  /^(session\.(created|renamed|moved|deleted|execution\..*|tool\.(success|failed))|(permission|form)\..*)$/;
/** How many events are remembered, so that each is passed on once. */
const MOST_SEEN = 1000;

/**
 * OpenCode 2 sets up one copy of the plugin for each project folder, and gives every copy every folder's events. A session
 * can move between folders, so all copies in a process share one of these.
 */
class Service {
  /** Each copy's context, by its folder. Only the copy of a request's folder can answer it. @type {Map<string, any>} */
  copies = new Map();
  /** @type {Set<string>} */
  #seen = new Set();
  /** @type {Map<string, Call>} */
  #calls = new Map();
  /** What is told to the child waits here for what came before it. @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {string} version */
  constructor(version) {
    // The private server of `--standalone` belongs to its terminal.
    const isPrivate = process.argv.includes('--stdio');
    const greeting = { api: 2, canCall: true, isShared: process.argv.includes('--service') };
    this.adapter = new Adapter(isPrivate ? process.ppid : process.pid, greeting, (order) => this.#carryOut(order));
    this.adapter.tell('slopdeck.loaded', { version });
  }

  /** @param {any} context @param {{ id: string, type: string, data: any, location?: { directory: string } }} event */
  hear(context, { id, type, data, location }) {
    if (!EVENTS_2.test(type) || this.#seen.has(id)) return;
    this.#seen.add(id);
    if (this.#seen.size > MOST_SEEN) this.#seen.delete(this.#seen.values().next().value ?? '');
    const { sessionID } = data.form ?? data;
    const call = this.#calls.get(data.source?.id ?? data.id);
    if (type.startsWith('session.tool.')) {
      this.#calls.delete(data.id);
      const ran = type === 'session.tool.success';
      if (call) this.#inTurn(() => this.adapter.tell('slopdeck.ended', { sessionID, call, ran }));
      return;
    }
    const hasApi = type === 'form.created' && Boolean(serviceRecord());
    this.#inTurn(async () => {
      if (/created|moved|started/.test(type)) await this.#describe(context, sessionID);
      this.adapter.tell(type, { ...data, call, hasApi, directory: location?.directory });
    });
  }

  /** @param {any} context @param {{ id: string, tool: string, sessionID: string, input: unknown }} input */
  async before(context, { id, tool, sessionID, input }) {
    // The calls that the `execute` tool makes all have its id.
    const isNested = this.#calls.has(id);
    const call = { id, tool, args: input, servers: /** @type {string[]} */ ([]) };
    if (!isNested) this.#calls.set(id, call);
    const { verdict } = await this.#inTurn(async () => {
      if (tool.includes('_')) call.servers = await mcpServers(context);
      await this.#describe(context, sessionID);
      // It is wrapped so that the queue does not wait for a person.
      return { verdict: this.adapter.begin({ sessionID, call, isNested }) };
    });
    const refusal = await verdict;
    if (refusal) throw new Error(refusal);
  }

  /** @template T @param {() => T | Promise<T>} step */
  #inTurn(step) {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }

  /**
   * A session may be older than the plugin or its child, so it is looked up, and the sessions above it first.
   * @param {any} context @param {string} sessionID
   */
  async #describe(context, sessionID) {
    try {
      const { parentID, title, agent, location } = await context.session.get({ sessionID });
      if (parentID) await this.#describe(context, parentID);
      this.adapter.tell('slopdeck.session', { sessionID, parentID, title, agent, directory: location.directory });
    } catch {}
  }

  /** @param {{ directory: string, reply?: object, interrupt?: object, url?: string, method?: string, body?: object }} order */
  async #carryOut({ directory, reply, interrupt, url, method, body }) {
    const context = this.copies.get(directory) ?? this.copies.values().next().value;
    if (!url) {
      await (reply ? context.permission.reply(reply) : context.session.interrupt(interrupt));
      return 200;
    }
    const service = serviceRecord();
    const headers = {
      authorization: `Basic ${btoa(`opencode:${service.password}`)}`,
      'content-type': 'application/json',
    };
    return (await fetch(service.url + url, { method, headers, body: JSON.stringify(body) })).status;
  }
}

/** @param {any} context @returns {Promise<string[]>} */
async function mcpServers(context) {
  try {
    return (await context.mcp.list()).data.map((/** @type {{ name: string }} */ server) => server.name);
  } catch {
    return [];
  }
}

/** The address and password of this process's HTTP API, which alone can answer a question. A private server records none. */
function serviceRecord() {
  try {
    const state = process.env.XDG_STATE_HOME || join(homedir(), '.local/state');
    const record = JSON.parse(readFileSync(join(state, 'opencode/service.json'), 'utf8'));
    return record.pid === process.pid ? record : undefined;
  } catch {}
}

/** @param {any} context */
async function setup(context) {
  const shared = /** @type {Record<symbol, Service | undefined>} */ (/** @type {unknown} */ (globalThis));
  const key = Symbol.for(JSON.stringify(INSTALL));
  const service = shared[key] ?? new Service(context.app.version);
  shared[key] = service;
  const { directory } = context.location;
  service.copies.set(directory, context);
  await context.tool.hook('execute.before', (/** @type {any} */ input) => service.before(context, input));

  const unloading = new AbortController();
  async function listen() {
    for await (const event of context.event.subscribe({ signal: unloading.signal })) service.hear(context, event);
  }
  listen().catch(() => {});
  return () => {
    unloading.abort();
    if (service.copies.get(directory) === context) service.copies.delete(directory);
    if (service.copies.size > 0) return;
    shared[key] = undefined;
    service.adapter.end();
  };
}

export default { id: 'slopdeck', setup, server };
