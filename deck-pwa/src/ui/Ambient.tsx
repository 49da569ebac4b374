// The screen that is on all day.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { TITLE } from '../../brand/index.ts';
import { useGuard } from '../card/guard.ts';
import { Hold } from '../card/Hold.tsx';
import type { Deck } from '../deck.ts';
import { HAS_WAKE_LOCK } from '../dock/awake.ts';
import { IOS } from '../dock/screen.ts';
import { duration, modelName, shortTime } from '../format.ts';
import type { Pairer } from '../pairing.ts';
import { isBelieved, isOver } from '../roster.ts';
import { recall, remember } from '../storage.ts';
import type { Gauge, Session } from '../wire.ts';
import { Bubble, Failure } from './Bubble.tsx';
import { Key } from './Key.tsx';
import { currentLimits, Limits } from './Limits.tsx';
import { Icon, Mascot } from './Pixels.tsx';
import { PHASES, Readout } from './Readout.tsx';
import { Sessions } from './Sessions.tsx';
import { EXPRESSIONS, poseFor, type Scene } from './scene.ts';
import { Prose, Text } from './Text.tsx';

const GAUGE_CELLS = 8;
const STOP_HOLD_MS = 500;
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

function LastTurn({ deck, session, now }: { deck: Deck; session: Session; now: number }): JSX.Element {
  const { phase, startedAt, endedAt } = session;
  const [label, icon] = PHASES[phase] ?? [phase, 'stop'];
  const took = startedAt !== null && endedAt !== null ? ` in ${duration(endedAt - startedAt)}` : '';
  // With its workstation away, the session may have had later turns.
  const isLatest = isOver(session) && isBelieved(session, now);
  const silence = isOver(session) ? 'workstation out of touch' : 'went silent';
  return (
    <p class="last" data-phase={isLatest ? phase : undefined}>
      <Icon name={isLatest ? icon : 'hourglass'} />
      <span class="clip">
        <Prose of={deck.nameOf(session).main} />
      </span>{' '}
      <span>
        {isLatest ? label.toLowerCase() + (phase === 'done' ? took : '') : silence}
        {isLatest && endedAt !== null && <time> · {shortTime(endedAt)}</time>}
      </span>
    </p>
  );
}

/** It is made anew for each turn, so that a hold which began on one never stops another. */
function Stop({ deck, session }: { deck: Deck; session: Session }): JSX.Element {
  const stopping = deck.isStopping(session);
  const off = !useGuard(null).ready || stopping;
  return (
    <div class="stop" onPointerDown={() => deck.stage.keep(deck.now())}>
      <Hold ms={STOP_HOLD_MS} off={off} hint={stopping ? 'asked' : 'hold'} onHeld={() => deck.stop(session)}>
        Stop
      </Hold>
    </div>
  );
}

type Props = { deck: Deck; scene: Scene; now: number; pairer: Pairer | null; pairAgain(): void; openSettings(): void };

function Footnote({ deck, scene: { state, session }, now, pairer, pairAgain }: Props): JSX.Element | null {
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
  const gauge = session && deck.open(session.gauge);
  // A wait never leaves the screen, so another session's finish is named here.
  const named = session && (session.phase !== 'waiting' || last?.session === session.session) ? null : last;
  const account = session ? gauge : last && deck.open(last.gauge);
  return (
    <div class="notes">
      {named ? <LastTurn deck={deck} session={named} now={now} /> : gauge && <Meter gauge={gauge} />}
      <Limits limits={currentLimits(account, now)} now={now} />
    </div>
  );
}

export function Ambient({ covered, ...props }: Props & { covered: boolean }): JSX.Element {
  const { deck, scene, now, pairer, openSettings } = props;
  const { state, session, groups } = scene;
  const content = session && deck.open(session.content);
  const failure = session?.phase === 'failed' && content?.failure;
  const working = state === 'running' && session;
  const paused = deck.state?.paused;
  const [redialled, setRedialled] = useState(false);
  // These keys may lie where Reconnect, or a key of a card or of the settings, just was.
  const off = !useGuard(deck.connectivity).ready && (covered || redialled);
  // The loud expressions move only while an alert is fresh.
  const moving = (state !== 'done' && state !== 'attention') || deck.moments.wave === true;
  const reconnect = (): void => {
    setRedialled(true);
    pairer?.reconnect();
  };
  return (
    <div class="ambient">
      <header>
        <h1 class={working || failure ? 'unseen' : 'title'}>{TITLE}</h1>
        {working && <Bubble content={content} now={now} elapsed={now - (working.startedAt ?? 0)} />}
        {failure && <Failure why={failure} limits={currentLimits(deck.open(session.gauge), now)} now={now} />}
        <div class="badges">
          {!pairer && (
            <a class="demo" href="/" aria-label="Demo: leave">
              <b class="tag">Demo</b>
            </a>
          )}
          <Sessions deck={deck} groups={groups} />
        </div>
      </header>
      <Mascot expression={EXPRESSIONS[state]} pose={working ? poseFor(content) : undefined} moving={moving} />
      <Readout deck={deck} scene={scene} now={now} />
      <footer>
        <div class="keys">
          <Key kind="quiet square" icon="sliders" off={off} onPress={openSettings}>
            Settings
          </Key>
          {deck.connectivity === 'online' && (
            <Key
              kind={paused ? 'lit' : 'quiet'}
              icon={paused ? 'play' : 'pause'}
              off={off}
              onPress={() => deck.pause(!paused)}
            >
              {paused ? 'Resume' : 'Pause'}
            </Key>
          )}
          {(deck.connectivity === 'displaced' || deck.connectivity === 'offline') && pairer && (
            <Key onPress={reconnect}>Reconnect</Key>
          )}
          {session && content?.stop && (
            <Stop key={`${session.session} ${session.startedAt}`} deck={deck} session={session} />
          )}
        </div>
        <Footnote {...props} />
      </footer>
    </div>
  );
}
