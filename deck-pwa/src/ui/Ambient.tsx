// The screen that is on all day.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { TITLE } from '../../brand/index.ts';
import { useGuard } from '../card/guard.ts';
import { Hold } from '../card/Hold.tsx';
import type { Deck } from '../deck.ts';
import { HAS_WAKE_LOCK } from '../dock/awake.ts';
import { IOS } from '../dock/screen.ts';
import { dated, duration, modelName } from '../format.ts';
import { spell } from '../naming.ts';
import type { Pairer } from '../pairing.ts';
import { isBelieved, isOver } from '../roster.ts';
import { recall, remember } from '../storage.ts';
import type { Gauge, Session } from '../wire.ts';
import { Asked, Failure, Refused, Working } from './Bubble.tsx';
import { GoKey, Key } from './Key.tsx';
import { currentLimits, Limits } from './Limits.tsx';
import { Ends } from './Name.tsx';
import { Icon, Mascot } from './Pixels.tsx';
import { Readout } from './Readout.tsx';
import { bearingIn, type Scene } from './scene.ts';
import { STANDINGS, standingOf } from './standing.ts';
import { Tally } from './Tally.tsx';
import { Text } from './Text.tsx';

const GAUGE_CELLS = 8;
const STOP_HOLD_MS = 500;
const CUT_LINK = 'Its link was cut short, so this deck cannot read your sessions.';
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
  const { startedAt, endedAt } = session;
  const standing = standingOf(session, deck.open(session.content));
  const { label, icon } = STANDINGS[standing];
  const took = startedAt !== null && endedAt !== null ? ` in ${duration(endedAt - startedAt)}` : '';
  // With its workstation away, the session may have had later turns.
  const isLatest = isOver(session) && isBelieved(session, now);
  const silence = isOver(session) ? 'workstation out of touch' : 'went silent';
  return (
    <p class="last" data-standing={isLatest ? standing : undefined}>
      <Icon name={isLatest ? icon : 'hourglass'} />
      <Ends of={spell(deck.nameOf(session))} />{' '}
      <span>
        {isLatest ? label.toLowerCase() + (standing === 'done' ? took : '') : silence}
        {isLatest && endedAt !== null && <time> · {dated(endedAt, now)}</time>}
      </span>
    </p>
  );
}

/** It is made anew for each turn, so that a hold which began on one never stops another. */
function Stop({ deck, session }: { deck: Deck; session: Session }): JSX.Element {
  const stopping = deck.orders.isStopping(session);
  const off = !useGuard(null).ready || stopping;
  return (
    <div class="stop" onPointerDown={() => deck.stage.keep(deck.now())}>
      <Hold ms={STOP_HOLD_MS} off={off} hint={stopping ? 'asked' : 'hold'} onHeld={() => deck.orders.stop(session)}>
        Stop
      </Hold>
    </div>
  );
}

/** It is made anew for each session, so that a tap which was meant for one never raises another's terminal. */
function Go({ deck, session }: { deck: Deck; session: Session }): JSX.Element {
  const off = !useGuard(null).ready || deck.orders.isGoing(session);
  const go = (): void => {
    deck.stage.keep(deck.now());
    deck.orders.go(session);
  };
  return <GoKey off={off} onPress={go} />;
}

/** It is made anew for each session, so that a double tap does not dismiss the next one unseen. */
function Dismiss({ deck }: { deck: Deck }): JSX.Element {
  return (
    <Key kind="lit" off={!useGuard(null).ready} onPress={() => deck.dismiss()}>
      Dismiss
    </Key>
  );
}

type Props = { deck: Deck; scene: Scene; now: number; pairer: Pairer | null; pairAgain(): void; openSettings(): void };

function Footnote({ deck, scene: { state, session }, now, pairer, pairAgain }: Props): JSX.Element | null {
  const [hinted, setHinted] = useState(() => HAS_WAKE_LOCK || !pairer || recall('awake-hint'));
  if (state === 'offline') return null;
  const active = deck.state?.active;
  const content = (session ?? active)?.content;
  if (content ? !deck.open(content) : deck.lacksSecret()) {
    return (
      <div class="aside">
        <p>{content ? 'This deck lacks the key to read your sessions.' : CUT_LINK}</p>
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
  const { refusals, failure } = (session && deck.open(session.content)) ?? {};
  // The mascot tells of a refusal unless it has something else to say.
  if (session && refusals && (failure || !isOver(session))) {
    return (
      <p class="last" data-standing="refused">
        <Icon name="lock" />
        <span class="clip">
          refused <Text of={refusals.first.text} />
        </span>
        <span>{refusals.count > 1 && `+${refusals.count - 1}`}</span>
      </p>
    );
  }
  return (
    <div class="notes">
      {named ? <LastTurn deck={deck} session={named} now={now} /> : gauge && <Meter gauge={gauge} />}
      <Limits limits={currentLimits(account, now)} now={now} />
    </div>
  );
}

/** What the mascot has to say of the session on screen, if anything. */
function speech(deck: Deck, { session }: Scene, now: number): JSX.Element | null {
  if (!session) return null;
  const content = deck.open(session.content);
  if (session.phase === 'running') return <Working session={session} content={content} now={now} />;
  if (session.phase === 'waiting') return content?.asking ? <Asked asking={content.asking} /> : null;
  if (session.phase === 'failed' && content?.failure) {
    return <Failure why={content.failure} limits={currentLimits(deck.open(session.gauge), now)} now={now} />;
  }
  return content?.refusals ? <Refused refusals={content.refusals} /> : null;
}

export function Ambient({ covered, ...props }: Props & { covered: boolean }): JSX.Element {
  const { deck, scene, now, pairer, openSettings } = props;
  const { state, session, tally, folded } = scene;
  const content = session && deck.open(session.content);
  const bubble = speech(deck, scene, now);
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
    <div class={state === 'attention' && !moving ? 'ambient resting' : 'ambient'}>
      <header>
        <h1 class={bubble ? 'unseen' : 'title'}>{TITLE}</h1>
        {bubble}
        {!pairer && (
          <a class="demo" href="/" aria-label="Demo: leave">
            <b class="tag">Demo</b>
          </a>
        )}
      </header>
      <Mascot {...bearingIn(scene, content)} hat={deck.seats.hatOf(session?.session)} moving={moving} />
      <Readout deck={deck} scene={scene} now={now} />
      <Tally deck={deck} tally={tally} shown={session?.session} off={off} />
      <footer>
        <div class="keys">
          <Key kind="quiet square" icon="sliders" off={off} onPress={openSettings}>
            Settings
          </Key>
          {deck.connectivity === 'online' && (
            <Key
              kind={paused ? 'lit' : `quiet ${session ? 'square' : ''}`}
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
          {session && content?.way && <Go key={`go ${session.session}`} deck={deck} session={session} />}
          {folded && (
            <Key kind="lit" off={off} onPress={() => deck.review(folded.id)}>
              Review
            </Key>
          )}
          {session && !folded && content?.stop && (
            <Stop key={`${session.session} ${session.startedAt}`} deck={deck} session={session} />
          )}
          {session && deck.stage.canDismiss() && <Dismiss key={session.session} deck={deck} />}
        </div>
        <Footnote {...props} />
      </footer>
    </div>
  );
}
