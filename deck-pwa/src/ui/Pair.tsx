// The screen of a deck that has no key, or one that no longer works.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { TITLE } from '../../brand/index.ts';
import type { Connectivity } from '../deck.ts';
import type { Pairer } from '../pairing.ts';
import { Key } from './Key.tsx';
import { Mascot } from './Pixels.tsx';

const FIRST: [string, string] = ['slopdeck install', 'sets up and shows a QR code'];
const SHOW: [string, string] = ['slopdeck qr', 'shows the link'];

function advice(why: Connectivity): [heading: string, cause: string, commands: [string, string][]] {
  if (why === 'unpaired')
    return ['Pair this deck', 'On your workstation, run:', [FIRST, ['slopdeck qr', 'shows it again']]];
  if (why === 'refused') {
    return ['Pair again', 'This key expired or was rotated.', [SHOW, ['slopdeck install', 'makes a new workspace']]];
  }
  return ['Pair again', 'This deck lacks the key that opens sealed content.', [SHOW]];
}

export function Pair({ why, pairer, onDone }: { why: Connectivity; pairer: Pairer; onDone(): void }): JSX.Element {
  const [link, setLink] = useState('');
  const [pasteProblem, setProblem] = useState('');
  const problem = pasteProblem || pairer.problem;
  const [heading, cause, commands] = advice(why);
  const submit = (event: Event): void => {
    event.preventDefault();
    pairer.paste(link).then(onDone, (error: Error) => setProblem(error.message));
  };
  return (
    <div class="pair">
      <div class="greeter">
        <h1 class="title">{TITLE}</h1>
        <Mascot expression="waving" moving={false} />
        {why === 'online' ? (
          <Key onPress={onDone}>Back</Key>
        ) : (
          <a class="key" href="/?demo">
            Watch the demo
          </a>
        )}
      </div>
      <form onSubmit={submit}>
        <h2>{heading}</h2>
        {!problem && <p>{cause}</p>}
        <dl class="panel">
          {commands.map(([command, effect]) => (
            <div key={command}>
              <dt>{command}</dt>
              <dd>{effect}</dd>
            </div>
          ))}
        </dl>
        {problem ? <p role="alert">{problem}</p> : <p>Scan the code, or paste its link.</p>}
        <div class="entry">
          <input
            aria-label="Pairing link"
            placeholder="Pairing link"
            inputMode="url"
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            value={link}
            onInput={(event) => setLink(event.currentTarget.value)}
          />
          <Key kind="lit">Pair</Key>
        </div>
      </form>
    </div>
  );
}
