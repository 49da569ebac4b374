// Makes a workstation's project a real git repository.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { write } from '../support/claude.mjs';

/** Commits `files`, and then writes `uncommitted` over them. Returns the ways to change and read the project. */
export function repository({ cwd, env }, files, uncommitted = {}) {
  const shell = (script) => execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8' });
  const put = (changes) => {
    for (const [name, text] of Object.entries(changes)) write(join(cwd, name), text);
  };
  put(files);
  shell('git init -q -b main; git config user.name Me; git config user.email me@example.com');
  shell('git add -A; git commit -qm Begin');
  put(uncommitted);
  return { shell, put, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}
