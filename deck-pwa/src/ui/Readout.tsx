// The large part of the ambient screen: the time of day, a turn's timer, or one word.

import type { JSX } from 'preact';
import type { Deck } from '../deck.ts';
import { fillScreen } from '../dock/screen.ts';
import { dated, day, duration, timeOfDay } from '../format.ts';
import { LINGER_MS } from '../policy/stage-numbers.ts';
import { wentWrong } from '../roster.ts';
import type { Session, SessionContent } from '../wire.ts';
import { Details, Ends, sizeOf } from './Name.tsx';
import { Icon } from './Pixels.tsx';
import type { Scene } from './scene.ts';
import { countedFrom, STANDINGS, standingOf } from './standing.ts';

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

/** A few words beside a session's state: what else of it runs, or when it ended if that was a while ago. */
function remark({ phase, endedAt }: Session, content: SessionContent | null, now: number): string | undefined {
  const { subagents, background } = content ?? {};
  if (phase === 'running' && subagents) return `+ ${subagents} subagent${subagents > 1 ? 's' : ''}`;
  if (phase === 'done' && background) return `+ ${background} still running`;
  if (endedAt !== null && now - endedAt >= LINGER_MS) return dated(endedAt, now);
  return undefined;
}

type TurnProps = { deck: Deck; session: Session; hasCard: boolean; now: number };

function Turn({ deck, session, hasCard, now }: TurnProps): JSX.Element {
  const content = deck.open(session.content);
  const standing = standingOf(session, content, hasCard);
  const { label, icon } = STANDINGS[standing];
  const from = countedFrom(session, content);
  const until = session.phase === 'waiting' ? now : (session.endedAt ?? now);
  const time = from === null ? '-:--' : duration(until - from);
  const { main, details } = deck.nameOf(session);
  const aside = remark(session, content, now);
  return (
    <div class="readout turn" data-phase={session.phase} data-standing={standing}>
      <h2 class={`project ${sizeOf(main)}`}>
        <Ends of={main} />
      </h2>
      <Details details={details} agent={content?.who?.agent} />
      {/* How long a turn ran before it went wrong says little. */}
      {!wentWrong(session) && (
        <p class="digits" role="timer">
          {/* The face's digits differ in width, so each gets a cell. */}
          {[...time].map((digit) => (digit === ':' ? digit : <i>{digit}</i>))}
        </p>
      )}
      <p class="phase">
        <span>
          <Icon name={icon} />
          {label}
        </span>
        {aside && <small> {aside}</small>}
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
  if (scene.session) return <Turn deck={deck} session={scene.session} hasCard={scene.folded !== undefined} now={now} />;
  return <Clock now={now} paused={scene.state === 'paused'} />;
}
