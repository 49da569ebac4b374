// What dictation costs, with real Whisper models on about ten seconds of English from espeak-ng.
//
// The Voice key's own program records from a simulated microphone, three times. Each is timed from the moment that the
// key shows HEARING until the text is put away (there is no session, so in a file), and the median is divided by the
// length of the speech. Loading the model is timed apart, as a whole `slopdeck-voice dictate` of an instant of silence.
// Peak memory is the process's VmHWM.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startChild } from '../tests/desktop/screen.mjs';
import { program } from '../tests/support/paths.mjs';
import { until } from '../tests/support/until.mjs';
import { plugInTape } from '../tests/voice/microphone.mjs';
import { concat, createUser, model, RATE, silence, speak, wav } from '../tests/voice/speech.mjs';

/** @typedef {{ measure: string, value: string, target?: string, met?: boolean }} Row */

const TEXT =
  'Please run the tests and fix the first failure. Then write a short summary of what you changed, ' +
  'and tell me which files I should read before we continue.';

/** @type {(name: string, speech: Int16Array) => Promise<Row[]>} */
async function measure(name, speech) {
  const user = createUser({ settings: { mode: 'local', model: model(name) } });
  const instant = wav(silence(0.1));
  const started = performance.now();
  execFileSync(program('slopdeck-voice'), ['dictate', '--print', '--file', instant], { env: user.env, stdio: 'pipe' });
  const loading = (performance.now() - started) / 1000;

  plugInTape(user, concat(speech, silence(121)));
  const key = startChild('slopdeck-voice', user.env);
  const waits = [];
  for (let round = 0; round < 3; round++) {
    key.lines.length = 0;
    key.send({ do: 'down' }, { do: 'up' });
    await until(() => key.lines.some(({ state }) => state === 'hearing'), { everyMs: 5 });
    const from = performance.now();
    await until(() => key.lines.some(({ to }) => to === 'saved'), { everyMs: 5, timeoutMs: 300_000 });
    waits.push((performance.now() - from) / 1000);
  }
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${key.pid}/status`, 'utf8'))?.[1]);
  await key.close();
  const heard = readFileSync(join(user.home, '.local/share/slopdeck/unsent-dictation.txt'), 'utf8');
  if (!heard.includes('before we continue')) throw new Error(`Whisper ${name} heard: ${heard}`);

  const ratio = waits.sort((a, b) => a - b)[1] / (speech.length / RATE);
  const goal = name === 'base' ? { target: 'under 1', met: ratio < 1 } : {};
  return [
    { measure: `Whisper ${name}: seconds per second of speech`, value: ratio.toFixed(2), ...goal },
    { measure: `Whisper ${name}: loading the model`, value: `${loading.toFixed(1)} s` },
    { measure: `Whisper ${name}: peak memory`, value: `${Math.round((peak * 1024) / 1e6)} MB` },
  ];
}

/** @returns {Promise<Row[]>} */
export default async function voice() {
  const speech = speak(TEXT);
  return [...(await measure('base', speech)), ...(await measure('small', speech))];
}
