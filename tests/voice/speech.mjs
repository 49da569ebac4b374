// Synthesised speech, real Whisper models, and a throwaway user to dictate as.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { program, scratch } from '../support/paths.mjs';

/** espeak-ng's sample rate. */
export const RATE = 22050;
export const ENGLISH = 'Please write a short summary before we continue.';
export const HEARD = /short summary before we continue/i;

/** The folder of a model, which the product downloads on first use into a cache that outlives the run. */
export function model(name) {
  const { SLOPDECK_DIR: _, ...inherited } = process.env;
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'slopdeck');
  const options = { env: { ...inherited, SLOPDECK_DIR: cache }, encoding: 'utf8' };
  return execFileSync(program('slopdeck-voice'), ['dictate', '--download', '--model', name], options).trim();
}

/** Mono 16-bit samples at RATE. */
export function speak(text, voice = 'en-us') {
  const file = execFileSync('espeak-ng', ['-v', voice, '-s', '140', '--stdout', text], { maxBuffer: 1 << 26 });
  return new Int16Array(Uint8Array.from(file.subarray(44)).buffer);
}

export const silence = (seconds) => new Int16Array(Math.round(seconds * RATE));
export const concat = (...parts) =>
  new Int16Array(Uint8Array.from(Buffer.concat(parts.map((part) => Buffer.from(part.buffer)))).buffer);

/** Writes samples as a WAV file of any rate and depth. Only the last channel has the sound, as with one XLR input. */
export function wav(samples, { rate = RATE, channels = 1, bits = 16, name = 'speech.wav' } = {}) {
  const [width, frames] = [bits / 8, Math.floor((samples.length * rate) / RATE)];
  const file = Buffer.alloc(44 + frames * channels * width);
  file.write('RIFF....WAVEfmt ....................data');
  const words = { 4: file.length - 8, 16: 16, 24: rate, 28: rate * channels * width, 40: file.length - 44 };
  const halves = { 20: 1, 22: channels, 32: channels * width, 34: bits };
  for (const [at, value] of Object.entries(words)) file.writeUInt32LE(value, Number(at));
  for (const [at, value] of Object.entries(halves)) file.writeUInt16LE(value, Number(at));
  for (let frame = 0; frame < frames; frame++) {
    const place = (frame * RATE) / rate;
    const [before, after = 0] = samples.subarray(Math.floor(place));
    const value = Math.round((before + (after - before) * (place % 1)) * 2 ** (bits - 16));
    file.writeIntLE(value, 44 + ((frame + 1) * channels - 1) * width, width);
  }
  const path = join(scratch('audio'), name);
  writeFileSync(path, file);
  return path;
}

/** A user with no microphone, session or display, unless `env` gives them one. */
export function createUser({ settings, env: more = {} } = {}) {
  const home = more.HOME ?? scratch('voice');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'en_US.UTF-8',
    ALSA_CONFIG_PATH: join(home, 'alsa.conf'),
    ...more,
  };
  writeFileSync(env.ALSA_CONFIG_PATH, '');
  const settingsFile = join(home, '.config/slopdeck/voice.json');
  mkdirSync(join(settingsFile, '..'), { recursive: true });
  if (settings) writeFileSync(settingsFile, JSON.stringify(settings));
  const user = {
    home,
    env,
    settingsFile,
    settings: () => JSON.parse(readFileSync(settingsFile, 'utf8')),
    start: (...args) => spawn(program('slopdeck'), ['dictate', ...args], { env }),
    async dictate(...args) {
      const child = user.start(...args);
      const [stdout, stderr, [code]] = await Promise.all([
        child.stdout.toArray(),
        child.stderr.toArray(),
        once(child, 'close'),
      ]);
      return { code, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
    },
  };
  return user;
}
