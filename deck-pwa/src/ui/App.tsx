// Chooses the screen, and redraws it when the deck changes or time passes.

import type { JSX } from 'preact';
import { useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import { CardScreen } from '../card/CardScreen.tsx';
import type { Deck } from '../deck.ts';
import type { Pairer } from '../pairing.ts';
import type { Pairing } from '../pairing-link.ts';
import { isNight } from '../preferences.ts';
import { Ambient } from './Ambient.tsx';
import { useLapse } from './lapse.ts';
import { Pair } from './Pair.tsx';
import { Settings } from './Settings.tsx';
import { Switch } from './Switch.tsx';
import { direct } from './scene.ts';
import { countedFrom } from './standing.ts';
import { Text } from './Text.tsx';

/** Steps round a small loop, one a minute, so that nothing burns into an OLED. */
const DRIFT = ['0,0', '2px,-2px', '4px,0', '2px,2px', '0,3px', '-2px,2px', '-4px,0', '-2px,-2px'];

const SETTINGS_MS = 60_000;
/** Pairing can take a walk to the workstation. */
const PAIRING_MS = 300_000;

/** `pairer` is null in the demo. */
export function App({ deck, pairer }: { deck: Deck; pairer: Pairer | null }): JSX.Element {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  /** The pairing that the person has asked to replace. */
  const [replacing, setReplacing] = useState<Pairing | null>();
  const [setting, setSetting] = useState(false);
  const covered = useRef(false);
  const now = deck.now();
  const cards = deck.held();
  const card = deck.front.pick(cards, now);
  const scene = direct(deck, now, card !== undefined);
  const behind = cards.filter((other) => other !== card);
  const { flash } = deck.moments;
  const notice = deck.notice();
  const pairing = pairer && (scene.state === 'unpaired' || replacing === pairer.current);
  const asking = pairer?.offer?.asks;
  if (card || setting || asking) covered.current = true;
  if (setting && pairing) setSetting(false);
  const flashes = flash && (!flash.session || (!card && (scene.session?.session ?? flash.session) === flash.session));

  useLapse(setting, SETTINGS_MS, () => setSetting(false));
  useLapse(!!pairer && replacing === pairer.current, PAIRING_MS, () => setReplacing(undefined));

  useLayoutEffect(() => {
    deck.listeners.add(redraw);
    return () => deck.listeners.delete(redraw);
  }, [deck]);

  useLayoutEffect(() => {
    document.documentElement.dataset.state = scene.state;
    document.documentElement.classList.toggle('night', isNight(now) && !card && !setting && !asking);
    // An idle deck wakes once a minute. A timer ticks on its own turn's seconds.
    const busy = card || scene.session || scene.tally.seated.some((seat) => seat?.mood === 'running');
    const period = busy ? 1000 : 60_000;
    const counted = scene.session && countedFrom(scene.session, deck.open(scene.session.content));
    const origin = busy ? (card?.expiresAt ?? counted ?? 0) % period : 0;
    const lapses = (deck.state?.sessions ?? []).map(({ staleAt }) => (staleAt ?? 0) - now).filter((wait) => wait > 0);
    const timer = setTimeout(redraw, Math.min(period - ((now - origin) % period), ...lapses) + 10);
    return () => clearTimeout(timer);
  });

  const onNext = (): void => {
    const next = cards[(cards.findIndex(({ id }) => id === card?.id) + 1) % cards.length];
    if (next) deck.review(next.id);
  };
  const pairAgain = (): void => setReplacing(pairer?.current);
  return (
    <>
      <main
        onPointerUp={() => deck.acknowledge()}
        style={{ transform: `translate(${DRIFT[Math.floor(now / 60_000) % DRIFT.length]})` }}
      >
        {asking ? (
          <Switch pairer={pairer} />
        ) : pairing ? (
          <Pair
            why={scene.state === 'unpaired' ? deck.connectivity : 'online'}
            pairer={pairer}
            onDone={() => setReplacing(undefined)}
          />
        ) : card ? (
          <CardScreen
            key={card.id}
            {...{ deck, card, behind, now, onNext, pairAgain }}
            tally={scene.tally}
            demo={!pairer}
          />
        ) : setting ? (
          <Settings pairer={pairer} onClose={() => setSetting(false)} />
        ) : (
          <Ambient
            {...{ deck, scene, now, pairer, pairAgain }}
            openSettings={() => setSetting(true)}
            covered={covered.current}
          />
        )}
      </main>
      <div role="status">
        {notice && (pairing || !card) && (
          <p class="notice">
            <Text of={notice} />
          </p>
        )}
      </div>
      {flashes && <div key={flash.serial} class="flash" data-flash={flash.colour} />}
    </>
  );
}
