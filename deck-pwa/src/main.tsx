// Starts the deck: the real one, or the demo.

import { render } from 'preact';
import { Deck } from './deck.ts';
import { playDemo } from './demo/player.ts';
import { stayAwake } from './dock/awake.ts';
import { offerInstall } from './dock/screen.ts';
import { keepCurrent } from './dock/update.ts';
import { Pairer } from './pairing.ts';
import './style/base.css';
import './style/keys.css';
import './style/ambient.css';
import './style/glance.css';
import './style/tally.css';
import './style/card.css';
import './style/payload.css';
import './style/choices.css';
import './style/pair.css';
import './style/settings.css';
import { App } from './ui/App.tsx';

function start(): void {
  const deck = new Deck();
  const pairer = new URLSearchParams(location.search).has('demo') ? null : new Pairer(deck);
  if (pairer) keepCurrent(deck, pairer);
  else playDemo(deck);
  render(<App deck={deck} pairer={pairer} />, document.getElementById('deck') as HTMLElement);
  stayAwake();
  offerInstall();
  document.getElementById('needs')?.remove();
}

// A browser may run this script and still be too old to lay the deck out. It keeps the page's own sentence.
if (CSS.supports('aspect-ratio', '1')) start();
