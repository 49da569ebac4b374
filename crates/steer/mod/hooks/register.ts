// Runs inside Claude Code. It tells the bridge, a `slopdeck` child process, what the session does, and makes the calls
// that the bridge asks for: one JSON object a line each way (src/bridge/calls.rs). The bridge decides everything.
import type { Child, EngineInterface, Register } from 'claude-code';
import { BRIDGE } from './bridge.ts';

type Call = { id: number; deadline: number; call: string; text: string; args: string };

let bridge: Child | undefined;
let turnId = 'none';

async function tell($: EngineInterface, message: object): Promise<void> {
  // A bridge that has died must not disturb the session.
  if (bridge) await $.process.send({ token: bridge, text: `${JSON.stringify(message)}\n` }).catch(() => {});
}

/** Waits for an event to take effect, then says that the session may have changed. */
function thenTell<T>($: EngineInterface, effect: Promise<T>): Promise<T> {
  return effect.finally(() => void tell($, { event: 'changed' }));
}

async function describe($: EngineInterface): Promise<void> {
  const [id, folder, model, usage] = await Promise.all([
    $.session.id(),
    $.session.root(),
    $.session.model(),
    $.session.usage(),
  ]);
  await tell($, { event: 'session', id, folder, model, usage });
}

/** Makes one call, and resolves to what Claude Code returned. */
async function make($: EngineInterface, { deadline, call, text, args }: Call): Promise<unknown> {
  // A suspended session reads its calls when it resumes, long after the caller was told that they failed.
  if (Date.now() > deadline) throw new Error('the call came too late');
  switch (call) {
    case 'describe':
      return describe($);
    case 'abort':
      return $.turn.abort({ turnId });
    case 'prompt':
      return $.prompt.submit({ text, asUser: true });
    case 'command':
      return $.command.run({ command: text, args });
    case 'model':
      return $.config.set({ key: 'model', value: text });
    case 'read':
      return $.prompt.read();
    case 'append':
    case 'replace':
      return $.prompt.fill({ text, mode: call });
    case 'status':
      return $.ui.status(text || undefined);
    default:
      throw new Error('the mod is older than slopdeck: run `slopdeck mod install`');
  }
}

async function serve($: EngineInterface): Promise<void> {
  const { token } = await $.process.open({ argv: BRIDGE });
  bridge = token;
  await describe($);
  let unfinished = '';
  for (let piece = await $.process.read({ token }); 'text' in piece; piece = await $.process.read({ token })) {
    if (piece.stream === 'stderr') {
      $.ui.log(piece.text);
      continue;
    }
    const lines = (unfinished + piece.text).split('\n');
    unfinished = lines.pop() ?? '';
    for (const call of lines.map((line): Call => JSON.parse(line))) {
      make($, call).then(
        (result) => tell($, { event: 'returned', id: call.id, result }),
        (error) => tell($, { event: 'returned', id: call.id, result: { deny: String(error?.message ?? error) } }),
      );
    }
  }
}

export const register: Register = (on) => {
  on('session.start', async ($, e, next) => {
    const started = await next(e);
    // A headless run has nobody at it, and must never become the session that the keys steer.
    if (e.isInteractive || (await $.process.hookEnv()).CLAUDE_CODE_SESSION_ATTENDED === '1') {
      serve($).catch((error) => $.ui.log(`Steering is off (${error}). Run \`slopdeck mod install\` to repair it.`));
    }
    return started;
  });
  on('turn.start', (_, e, next) => {
    if (e.agentId === undefined) turnId = e.turnId;
    return next(e);
  });
  on('prompt.submit', ($, e, next) => {
    void tell($, { event: 'input', origin: e.origin?.kind });
    return next(e);
  });
  on('command.run', ($, e, next) => {
    void tell($, { event: 'input', origin: e.origin?.kind, command: e.command });
    return thenTell($, next(e));
  });
  on('session.state', ($, e, next) => {
    void tell($, { event: 'status', status: e.status });
    return next(e);
  });
  on('classic.Stop', ($, e, next) => {
    void tell($, { event: 'effort', level: e.effort?.level });
    return next(e);
  });
  on('session.measure', ($, e, next) => thenTell($, next(e)));
  on('classic.PostModelSwitch', ($, e, next) => thenTell($, next(e)));
  // `/clear`, `/resume` and `/branch` change the id, often too quickly for the status to change.
  on('classic.SessionStart', ($, e, next) => thenTell($, next(e)));
};
