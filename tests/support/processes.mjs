// The processes that run on this machine.
import { execFileSync } from 'node:child_process';

/** The live processes, as `{ pid, parent, command }`. */
export function processes() {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' }).trim();
  const fields = rows.split('\n').map((row) => row.trim().split(/\s+/));
  const live = fields.filter(([, , status]) => !status.startsWith('Z'));
  return live.map(([pid, parent, , ...command]) => ({ pid: +pid, parent: +parent, command: command.join(' ') }));
}

/** All that a process has started, and they in turn. */
export function descendants(pid, all = processes()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}
