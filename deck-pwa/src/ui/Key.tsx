// A chunky button.

import type { ComponentChildren, JSX } from 'preact';
import { Icon, type IconName } from './Pixels.tsx';

type Props = {
  kind?: string;
  icon?: IconName;
  off?: boolean;
  /** Smaller words beneath its name. */
  hint?: string;
  /** Keeps it out of the tab order, where the keyboard has a better way. */
  untabbed?: boolean;
  onPress?(): void;
  children: ComponentChildren;
};

/** With no `onPress` it submits its form. One that is `off` keeps its focus, which a disabled button would lose. */
export function Key({ kind = '', icon, off, hint, untabbed, onPress, children }: Props): JSX.Element {
  return (
    <button
      type={onPress ? 'button' : 'submit'}
      class={`key ${kind} ${hint ? 'hinted' : ''}`}
      tabIndex={untabbed ? -1 : undefined}
      aria-disabled={off}
      onClick={(event) => (off ? event.preventDefault() : onPress?.())}
    >
      {icon && <Icon name={icon} />}
      <span>{children}</span>
      {hint && <small> {hint}</small>}
    </button>
  );
}

export function GoKey({ off, onPress }: { off: boolean; onPress(): void }): JSX.Element {
  return (
    <Key kind="go" icon="terminal" off={off} onPress={onPress}>
      <i>Go to </i>terminal
    </Key>
  );
}
