// Two soft notes, for a person who has asked for them.

import { preferences } from '../preferences.ts';

const NOTES_HZ = { green: [659, 988], yellow: [880, 698] };
const NOTE_SECONDS = 0.14;

let audio: AudioContext | undefined;

/** A browser lets a page make sound only after a touch. */
function wake(): AudioContext | undefined {
  if (!preferences.chime) return;
  audio ??= new AudioContext();
  audio.resume().catch(() => {});
  return audio;
}

addEventListener('click', wake);

export function chime(colour: keyof typeof NOTES_HZ): void {
  const context = document.hidden ? undefined : wake();
  // Notes that were queued while it is silenced would all sound at the next touch.
  if (context?.state !== 'running') return;
  NOTES_HZ[colour].forEach((frequency, at) => {
    const start = context.currentTime + at * NOTE_SECONDS;
    const note = new OscillatorNode(context, { type: 'triangle', frequency });
    const volume = new GainNode(context, { gain: 0.25 });
    volume.gain.setTargetAtTime(0, start, NOTE_SECONDS);
    note.connect(volume).connect(context.destination);
    note.start(start);
    note.stop(start + 1);
  });
}
