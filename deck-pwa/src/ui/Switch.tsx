// Asks before a link replaces a pairing that works.

import type { JSX } from 'preact';
import { TITLE } from '../../brand/index.ts';
import { useGuard } from '../card/guard.ts';
import type { Pairer } from '../pairing.ts';
import { Key } from './Key.tsx';
import { Mascot } from './Pixels.tsx';

export function Switch({ pairer }: { pairer: Pairer }): JSX.Element {
  const guard = useGuard(pairer.offer);
  const sameKey = pairer.offer?.pairing.key === pairer.current?.key;
  return (
    <div class="pair switch" onClickCapture={guard.onClick}>
      <div class="greeter">
        <h1 class="title">{TITLE}</h1>
        <Mascot expression="waving" moving={false} />
      </div>
      <section>
        <h2>Use this link?</h2>
        <p>
          {sameKey
            ? 'This deck is already paired. The link is for the same workspace, but has another secret.'
            : 'This deck is already paired. The link is for another workspace, whose prompts would show here instead.'}
        </p>
        <p>To switch back later, open the earlier link.</p>
        <div class="keys">
          <Key off={!guard.ready} hint="as it is" onPress={() => pairer.decline()}>
            Keep
          </Key>
          <Key kind="lit" off={!guard.ready} hint="to this link" onPress={() => pairer.accept()}>
            Switch
          </Key>
        </div>
      </section>
    </div>
  );
}
