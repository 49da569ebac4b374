// The large part of the ambient screen: the time of day, a turn's timer, or one word.

import type { JSX } from 'preact';
import type { Deck } from '../deck.ts';
import { fillScreen } from '../dock/screen.ts';
import { day, duration, timeOfDay } from '../format.ts';
import type { Phase, Session } from '../wire.ts';
import { Icon, type IconName } from './Pixels.tsx';
import type { Scene } from './scene.ts';
import { Prose } from './Text.tsx';

export const PHASES: Record<Phase, [label: string, icon: IconName]> = {
  running: ['Running', 'play'],
  waiting: ['Waiting in terminal', 'warning'],
  done: ['Done', 'check'],
  interrupted: ['Interrupted', 'stop'],
  failed: ['Failed', 'cross'],
};

function Words({ big, small }: { big: string; small: string }): JSX.Element {
  return (
    <div class="readout">
      <h2 class="word">{big}</h2>
      <p class="caption">{small}</p>
    </div>
  );
}

function Clock({ now, paused }: { now: number; paused: boolean }): JSX.Element {
  const { before, digits, after } = timeOfDay(now);
  return (
    <div class="readout">
      <h2 class="label">{paused ? 'Paused' : day(now)}</h2>
      <button type="button" class="digits clock" title="Go fullscreen" onClick={fillScreen}>
        {before && <small>{before}</small>}
        <time>{digits}</time>
        {after && <small>{after}</small>}
      </button>
      {paused && <p class="caption">Prompts go to the terminal</p>}
    </div>
  );
}

function Turn({ deck, session, now }: { deck: Deck; session: Session; now: number }): JSX.Element {
  const { phase, startedAt, endedAt } = session;
  const [label, icon] = PHASES[phase] ?? [phase, 'stop'];
  const time = startedAt === null ? '-:--' : duration((endedAt ?? now) - startedAt);
  const { main, details } = deck.nameOf(session);
  const content = deck.open(session.content);
  const subagents = phase === 'running' && content?.subagents;
  return (
    <div class={details.length > 0 ? 'readout detailed' : 'readout'} data-phase={phase}>
      <h2 class={`label project clip ${main.length > 16 ? 'long' : ''}`}>
        <Prose of={main} />
      </h2>
      {details.length > 0 && (
        <p class="details">
          {details.map((detail, at) => (
            <span class={at === 0 && content?.who?.agent ? 'agent' : 'clip'}>
              <Prose of={detail} />
            </span>
          ))}
        </p>
      )}
      <p class={`digits ${time.length > 5 ? 'long' : ''}`} role="timer">
        {/* The face's digits differ in width, so each gets a cell. */}
        {[...time].map((digit) => (digit === ':' ? digit : <i>{digit}</i>))}
      </p>
      <p class="phase">
        <Icon name={icon} />
        {label}
        {subagents && <small>{` + ${subagents} subagent${subagents > 1 ? 's' : ''}`}</small>}
      </p>
    </div>
  );
}

export function Readout({ deck, scene, now }: { deck: Deck; scene: Scene; now: number }): JSX.Element {
  if (deck.connectivity === 'connecting') return <Words big="Dialling" small="Calling the gateway" />;
  if (deck.connectivity === 'displaced')
    return <Words big="Replaced" small="Too many decks, and this was the oldest" />;
  if (scene.state === 'offline') return <Words big="OFFLINE" small="Calling the gateway again" />;
  if (scene.hello) return <Words big="Hello!" small="Your workstation is connected" />;
  if (scene.session) return <Turn deck={deck} session={scene.session} now={now} />;
  return <Clock now={now} paused={scene.state === 'paused'} />;
}
