// Builds faulty-system.c.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { root, scratch } from './paths.mjs';

/** The variables under which a program meets its faults. */
export function faultySystem() {
  const library = join(scratch('faults'), 'faulty-system.so');
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, join(root, 'tests/support/faulty-system.c'), '-ldl']);
  return { LD_PRELOAD: library };
}
