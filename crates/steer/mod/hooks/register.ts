// Runs inside Claude Code. It tells the bridge, a `slopdeck` child process, what the session does, and makes the calls
// that the bridge asks for: one JSON object a line each way (src/bridge/calls.rs). The bridge decides everything.
import type { Child, EngineInterface, Register } from 'claude-code';
import { BRIDGE } from './bridge.ts';

type Call = { id: number; deadline: number; call: string; text: string; args: string };

let bridge: Child | undefined;
let turnId = 'none';
/** Set from a Stop until the next turn, so that the end of background work does not start one. */
let isStopped = false;
let onTurnComplete = (): void => {};

/** What starts a turn with no person's word. */
const AUTOMATIC_ORIGINS = ['task-notification', 'auto-continuation'];
/** The longest wait for a turn that was aborted to end. */
const ABORTING_MS = 2000;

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

/** The commands that aborting the turn has moved to the background instead of ending. */
async function abandonedCommands($: EngineInterface): Promise<string[]> {
  const results = (await $.session.messages()).slice(-4).flatMap((message) => message.toolResults ?? []);
  return results.filter(({ result }) => result?.backgroundedByTurnAbort).map(({ result }) => result.backgroundTaskId);
}

/** Stops the turn, the commands that it runs, and the subagents. It fails if none of them is at work. */
async function stop($: EngineInterface): Promise<void> {
  const subagents = (await $.agent.list()).filter(({ taskStatus }) => ['pending', 'running'].includes(taskStatus));
  const tasks = subagents.map(({ id }) => id);
  const completed = new Promise<void>((resolve) => {
    onTurnComplete = resolve;
  });
  try {
    await $.turn.abort({ turnId });
    isStopped = true;
    await Promise.race([completed, $.clock.sleep(ABORTING_MS)]);
    tasks.push(...(await abandonedCommands($)));
  } catch (error) {
    if (tasks.length === 0) throw error;
    isStopped = true;
  }
  // A task may end by itself meanwhile.
  await Promise.allSettled(tasks.map((id) => $.tool.call({ tool: 'TaskStop', task_id: id })));
}

/** Makes one call, and resolves to what Claude Code returned. */
async function make($: EngineInterface, { deadline, call, text, args }: Call): Promise<unknown> {
  // A suspended session reads its calls when it resumes, long after the caller was told that they failed.
  if (Date.now() > deadline) throw new Error('the call came too late');
  switch (call) {
    case 'describe':
      return describe($);
    case 'abort':
      return stop($);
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
  // Claude Code's config folder may be shared with a machine that does not have slopdeck.
  const started = await $.process.open({ argv: BRIDGE }).catch(() => undefined);
  if (!started) return;
  const { token } = started;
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
    if (e.agentId === undefined) {
      turnId = e.turnId;
      isStopped = false;
    }
    return next(e);
  });
  on('turn.complete', (_, e, next) => {
    if (e.agentId === undefined) onTurnComplete();
    return next(e);
  });
  on('prompt.submit', ($, e, next) => {
    if (isStopped && AUTOMATIC_ORIGINS.includes(e.origin?.kind))
      return { drop: 'this session was stopped from slopdeck' };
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
  // The terminal would print the command of an ordinary hook for `/compact`.
  on('classic.PreCompact', ($, e, next) => {
    if (e.trigger === 'manual') void tell($, { event: 'hook', payload: e });
    return next(e);
  });
  on('classic.PostCompact', ($, e, next) => {
    if (e.trigger === 'manual') void tell($, { event: 'hook', payload: { ...e, compact_summary: undefined } });
    return next(e);
  });
  on('session.measure', ($, e, next) => thenTell($, next(e)));
  on('classic.PostModelSwitch', ($, e, next) => thenTell($, next(e)));
  // `/clear`, `/resume` and `/branch` change the id, often too quickly for the status to change.
  on('classic.SessionStart', ($, e, next) => thenTell($, next(e)));
};
