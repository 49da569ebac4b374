// What a card asks about, drawn to suit its kind.

import type { JSX } from 'preact';
import { Text } from '../ui/Text.tsx';
import type { CardContent } from '../wire.ts';
import { Markdown } from './Markdown.tsx';

const DIFF_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** Each line has a mark in the gutter, so that a new line cannot pass for a wrapped one. */
function Lines({ text, kind }: { text: string; kind: 'command' | 'diff' | 'file' }): JSX.Element {
  const lines = text.replace(/\n$/, '').split('\n');
  const size = lines.length > 3 || text.length > 160 ? '' : text.length > 56 ? 'medium' : 'short';
  return (
    <div class={`code lines ${kind} ${kind === 'command' ? size : lines.length <= 6 ? 'few' : ''}`}>
      {lines.map((line, at) => {
        const sign = kind === 'diff' ? line.slice(0, 1) : '';
        const mark = { command: at ? '>' : '$', diff: sign, file: at + 1 }[kind];
        return (
          <div class={DIFF_KINDS[sign]} data-mark={mark}>
            <Text of={line.slice(sign.length)} />
          </div>
        );
      })}
    </div>
  );
}

function Block({ kind = '', text }: { kind?: string; text: string }): JSX.Element {
  return (
    <p class={`code ${kind}`}>
      <Text of={text} />
    </p>
  );
}

/** The host as a browser would reach it, which undoes look-alike letters and a `user@` in front. */
function host(url: string): string {
  try {
    return new URL(url).host;
  } catch {
    return '';
  }
}

/** A heading that says what is touched, and the payload itself. */
function parts({ body, tool }: CardContent): [subject: string, payload: JSX.Element] {
  switch (body.type) {
    case 'command':
      return ['', <Lines key="body" kind="command" text={body.command} />];
    case 'diff':
      return [body.path, <Lines key="body" kind="diff" text={body.diff} />];
    case 'write':
      return [body.path, <Lines key="body" kind="file" text={body.content} />];
    case 'fetch':
      return [host(body.url), <Block key="body" kind="medium" text={body.url} />];
    case 'mcp':
      return [`${body.server}: ${body.tool}`, <Block key="body" text={body.arguments} />];
    case 'plan':
      return ['', <Markdown key="body" source={body.plan} />];
    case 'questions':
      return ['', <Block key="body" text={body.questions.map(({ question }) => question).join('\n')} />];
    case 'input':
      return [tool, <Block key="body" text={body.input} />];
  }
}

/** Whether Allow must wait until the end has been on screen: it does for all that runs, and for any high risk. */
export const mustBeRead = ({ body, risk }: CardContent): boolean =>
  risk?.tier === 'high' || !['diff', 'write', 'plan'].includes(body.type);

/** Throws on a kind of payload that this deck does not know. */
export function Payload({ content }: { content: CardContent }): JSX.Element {
  const { body, fields, cut } = content;
  const [subject, payload] = parts(content);
  const rest = fields.length > 0 && (
    <dl class="fields">
      {fields.map(({ name, value }) => (
        <div>
          <dt>
            <Text of={name} />
          </dt>{' '}
          <dd class="code">
            <Text of={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
  // Fields go first where the end need not be reached, and where they could push a command's end off the screen.
  const last = mustBeRead(content) && body.type !== 'command';
  return (
    <>
      {subject && <Block kind="subject" text={subject} />}
      {!last && rest}
      {payload}
      {cut && <p class="cut">The rest was cut.</p>}
      {last && rest}
      {body.type === 'command' && body.description && (
        <p class="claim">
          Claude says: <Text of={body.description} />
        </p>
      )}
    </>
  );
}
