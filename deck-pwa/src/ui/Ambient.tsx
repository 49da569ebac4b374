// The screen that is on all day.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { TITLE } from '../../brand/index.ts';
import { useGuard } from '../card/guard.ts';
import type { Deck } from '../deck.ts';
import { HAS_WAKE_LOCK } from '../dock/awake.ts';
import { IOS } from '../dock/screen.ts';
import { duration, modelName, shortTime } from '../format.ts';
import type { Pairer } from '../pairing.ts';
import { isOver } from '../stage.ts';
import { recall, remember } from '../storage.ts';
import type { Gauge, Session } from '../wire.ts';
import { Bubble } from './Bubble.tsx';
import { Key } from './Key.tsx';
import { Icon, Mascot } from './Pixels.tsx';
import { PHASES, Project, Readout } from './Readout.tsx';
import { EXPRESSIONS, type Scene } from './scene.ts';
import { Text } from './Text.tsx';

const GAUGE_CELLS = 8;
const AWAKE_HINT = IOS
  ? 'The screen may sleep. Set Auto-Lock to Never.'
  : 'The screen may sleep. Turn on Stay awake in Developer options.';

function Meter({ gauge: { model, context } }: { gauge: Gauge }): JSX.Element {
  return (
    <p class="gauge">
      {model && (
        <span class="clip">
          <Text of={modelName(model)} />
        </span>
      )}
      {context !== null && (
        <span class={context >= 85 ? 'context full' : 'context'} role="img" aria-label={`Context ${context}% full`}>
          {Array.from({ length: GAUGE_CELLS }, (_, cell) => (
            <i class={cell < (context * GAUGE_CELLS) / 100 ? 'lit' : ''} />
          ))}
          {context}%
        </span>
      )}
    </p>
  );
}

function LastTurn({ deck, session }: { deck: Deck; session: Session }): JSX.Element {
  const { phase, startedAt, endedAt } = session;
  const [label, icon] = PHASES[phase] ?? [phase, 'stop'];
  const took = startedAt !== null && endedAt !== null ? ` in ${duration(endedAt - startedAt)}` : '';
  const outcome = isOver(session) ? label.toLowerCase() + (phase === 'done' ? took : '') : 'went silent';
  return (
    <p class="last" data-phase={phase}>
      <Icon name={isOver(session) ? icon : 'hourglass'} />
      <span class="clip">
        <Project deck={deck} session={session} />
      </span>{' '}
      <span>
        {outcome}
        {endedAt !== null && <time> · {shortTime(endedAt)}</time>}
      </span>
    </p>
  );
}

type Props = { deck: Deck; scene: Scene; now: number; pairer: Pairer | null; pairAgain(): void };

function Footnote({ deck, scene: { state, session }, pairer, pairAgain }: Props): JSX.Element | null {
  const [hinted, setHinted] = useState(() => HAS_WAKE_LOCK || !pairer || recall('awake-hint'));
  if (state === 'offline') return null;
  const active = deck.state?.active;
  const content = (session ?? active)?.content;
  if (content && !deck.open(content)) {
    return (
      <div class="aside">
        <p>This deck lacks the key to read your sessions.</p>
        <Key onPress={pairAgain}>Pair again</Key>
      </div>
    );
  }
  if (!hinted) {
    const dismiss = (): void => {
      remember('awake-hint', true);
      setHinted(true);
    };
    return (
      <div class="aside">
        <p>{AWAKE_HINT}</p>
        <Key onPress={dismiss}>Got it</Key>
      </div>
    );
  }
  const { last } = deck.stage;
  // A wait never leaves the screen, so another session's finish is named here.
  if (session?.phase === 'waiting' && last && last.session !== session.session) {
    return <LastTurn deck={deck} session={last} />;
  }
  const gauge = session && deck.open(session.gauge);
  if (session) return gauge && <Meter gauge={gauge} />;
  return last && <LastTurn deck={deck} session={last} />;
}

export function Ambient({ afterCard, ...props }: Props & { afterCard: boolean }): JSX.Element {
  const { deck, scene, now, pairer } = props;
  const { state, session, running } = scene;
  const typing = state === 'running' && session;
  const paused = deck.state?.paused;
  // Pause may lie where a card's key just was.
  const off = !useGuard(null).ready && afterCard;
  // The loud expressions move only while an alert is fresh.
  const moving = (state !== 'done' && state !== 'attention') || deck.moments.wave === true;
  return (
    <div class="ambient">
      <header>
        <h1 class={typing ? 'unseen' : 'title'}>{TITLE}</h1>
        {typing && (
          <Bubble activity={deck.open(typing.content)?.activity ?? null} elapsed={now - (typing.startedAt ?? 0)} />
        )}
        <div class="badges">
          {!pairer && (
            <a class="demo" href="/" aria-label="Demo: leave">
              <b class="tag">Demo</b>
            </a>
          )}
          {running > 0 && (
            <p class="count" role="img" aria-label={`${running} running`}>
              <Icon name="bolt" />
              {running}
            </p>
          )}
        </div>
      </header>
      <Mascot expression={EXPRESSIONS[state]} moving={moving} />
      <Readout deck={deck} scene={scene} now={now} />
      <footer>
        {deck.link === 'online' && (
          <Key
            kind={paused ? 'lit' : 'quiet'}
            icon={paused ? 'play' : 'pause'}
            off={off}
            onPress={() => deck.pause(!paused)}
          >
            {paused ? 'Resume' : 'Pause'}
          </Key>
        )}
        {(deck.link === 'displaced' || deck.link === 'offline') && pairer && (
          <Key onPress={() => pairer.reconnect()}>Reconnect</Key>
        )}
        <Footnote {...props} />
      </footer>
    </div>
  );
}
