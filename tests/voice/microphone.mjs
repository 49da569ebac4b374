// Gives a user a default ALSA input that plays what the test says, so that recording runs through the real audio stack.
import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { RATE } from './speech.mjs';

function configure(user, source, microseconds) {
  const input = `{ type file; file "/dev/null"; infile "${source}"; slave.pcm { type null } }`;
  writeFileSync(user.env.ALSA_CONFIG_PATH, `defaults.pcm.minperiodtime ${microseconds}\npcm.!default ${input}\n`);
}

/** A device that offers every format is opened as 48 kHz stereo floats. */
function asRecorded(samples) {
  const recorded = new Float32Array(2 * Math.floor((samples.length * 48000) / RATE));
  for (let at = 0; at < recorded.length; at++) recorded[at] = samples[Math.floor(((at >> 1) * RATE) / 48000)] / 32768;
  return Buffer.from(recorded.buffer);
}

/** A microphone that delivers these samples as fast as they are taken, so that two minutes pass in a moment. */
export function plugInTape(user, samples) {
  writeFileSync(join(user.home, 'tape'), asRecorded(samples));
  configure(user, join(user.home, 'tape'), 20_000);
}

/** A microphone that delivers only what is said into it, and a trickle of silence. */
export function plugInMicrophone(t, user) {
  const path = join(scratch('microphone'), 'pipe');
  execFileSync('mkfifo', [path]);
  // ALSA pads a short read from the pipe, so it is made to read a frame at a time.
  configure(user, path, 0);
  const pipe = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  let waiting = Buffer.alloc(0);
  const timer = setInterval(() => {
    try {
      waiting = waiting.subarray(writeSync(pipe, waiting.length ? waiting : Buffer.alloc(2048)));
    } catch (error) {
      if (error.code !== 'EAGAIN') throw error;
    }
  }, 20);
  t.after(() => {
    clearInterval(timer);
    closeSync(pipe);
  });
  return {
    /** Resolves once the recorder has taken it all: a pipe's worth of silence behind it has gone in too. */
    say(samples) {
      waiting = Buffer.concat([asRecorded(samples), Buffer.alloc(1 << 16)]);
      return until(() => waiting.length === 0);
    },
  };
}
