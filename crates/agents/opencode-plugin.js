// Shows OpenCode's sessions on your deck. `slopdeck install` writes this file, and `slopdeck uninstall` removes it.
//
// It passes events to a `slopdeck` child process and makes the calls that the child asks for, as one JSON object a line
// each way. The child decides everything. OpenCode never waits for it, and never hears of a failure.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const PROGRAM = 'slopdeck';
const EVENTS = /^(session\.(created|updated|deleted|status|error)|(permission|question)\..*)$/;
const RESTART_MS = 30_000;
/** A child that has left this much unread is stuck. */
const MOST_UNREAD = 64 * 1024 * 1024;

/** @typedef {{ type: string, properties?: any }} Event */

/** @param {{ client: any, directory: string }} context */
export const Slopdeck = async ({ client, directory }) => {
  /** The calls that have begun, by their ids. A request for permission does not always say what its call will do. */
  const calls = new Map();
  /** @type {import('node:child_process').ChildProcess | undefined} */
  let child;
  let startedAt = -RESTART_MS;

  function start() {
    startedAt = performance.now();
    const flags = ['hook', '--agent', 'opencode', `${process.pid}`];
    child = spawn(PROGRAM, flags, {
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
      detached: process.platform !== 'win32',
    });
    for (const end of ['error', 'exit']) child.on(end, () => (child = undefined));
    child.stdin?.on('error', () => {});
    if (child.stdout) createInterface(child.stdout).on('line', (line) => make(line).catch(() => {}));
    child.unref();
    const canCall = typeof client?._client?.post === 'function';
    tell({ type: 'slopdeck.started', properties: { directory, canCall, unattended: process.argv[2] === 'run' } });
  }

  /** @param {Event} event */
  function tell(event) {
    try {
      if (!child && performance.now() > startedAt + RESTART_MS) start();
      if (child?.stdin && child.stdin.writableLength > MOST_UNREAD) child.kill('SIGKILL');
      // Text that was cut in the middle of an emoji would make the whole line unreadable.
      child?.stdin?.write(`${JSON.stringify(event, (_, value) => value?.toWellFormed?.() ?? value)}\n`);
    } catch {}
  }

  /** Makes a list of calls in order. @param {string} line */
  async function make(line) {
    for (const { url, body, request } of JSON.parse(line)) {
      const reply = await client._client.post({ url, body }).catch(() => undefined);
      tell({ type: 'slopdeck.called', properties: { request, status: reply?.response?.status ?? 0 } });
    }
  }

  return {
    /** @param {{ event: Event }} received */
    async event({ event }) {
      const { info, part, tool } = event.properties ?? {};
      // A turn that is interrupted before the model has been asked fires no error event. Only its message tells.
      if (event.type === 'message.updated' && info?.error)
        tell({ type: 'session.error', properties: { sessionID: info.sessionID, error: info.error } });
      if (EVENTS.test(event.type))
        tell({ ...event, properties: { ...event.properties, call: calls.get(tool?.callID) } });
      if (part?.type !== 'tool' || !/^(completed|error)$/.test(part.state?.status)) return;
      const call = calls.get(part.callID);
      const ran = part.state.status === 'completed';
      if (calls.delete(part.callID))
        tell({ type: 'slopdeck.ended', properties: { sessionID: part.sessionID, call, ran } });
    },
    /** @param {{ tool: string, sessionID: string, callID: string }} input @param {{ args: object }} output */
    async 'tool.execute.before'({ tool, sessionID, callID }, output) {
      const call = { id: callID, tool, args: output?.args };
      calls.set(callID, call);
      tell({ type: 'slopdeck.began', properties: { sessionID, call } });
    },
  };
};
