// What a card asks about, drawn to suit its kind.

import type { ComponentChildren, JSX } from 'preact';
import { rulesFor } from '../policy/rules.ts';
import { Prose, Text } from '../ui/Text.tsx';
import type { CardContent, Field } from '../wire.ts';
import { Command, Diff, WholeFile } from './Lines.tsx';
import { Markdown } from './Markdown.tsx';

function Block({ kind = '', text }: { kind?: string; text: string }): JSX.Element {
  return (
    <p class={`code ${kind}`}>
      <Text of={text} />
    </p>
  );
}

/** The whole path, with the file's name standing out. */
function Path({ path }: { path: string }): JSX.Element {
  const name = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1;
  return (
    <p class="code subject">
      <span class="folder">
        <Text of={path.slice(0, name)} />
      </span>
      <Text of={path.slice(name)} />
    </p>
  );
}

/** A value of several lines is set off by a bar, so that none of its lines can pass for another field. */
function Fields({ fields }: { fields: Field[] }): JSX.Element {
  return (
    <dl class="fields">
      {fields.map(({ name, value }) => (
        <div class={value.includes('\n') || value.length > 40 ? 'block' : undefined}>
          <dt class="code">
            <Text of={name} />
          </dt>{' '}
          <dd class="code">
            <Text of={value} />
          </dd>
        </div>
      ))}
    </dl>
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
function parts(content: CardContent): [subject: ComponentChildren, payload: JSX.Element] {
  const { body, tool, change, document, arguments: named } = content;
  const subject = (text: string): JSX.Element => <Block kind="subject" text={text} />;
  const input = (json: string): JSX.Element => (named?.length ? <Fields fields={named} /> : <Block text={json} />);
  switch (body.type) {
    case 'command':
      return [null, <Command key="body" text={body.command} />];
    case 'diff':
      return [<Path key="path" path={body.path} />, <Diff key="body" text={body.diff} change={change} />];
    case 'write':
      return [<Path key="path" path={body.path} />, <WholeFile key="body" text={body.content} />];
    case 'fetch':
      return [subject(host(body.url)), <Block key="body" kind="medium" text={body.url} />];
    case 'mcp':
      return [subject(`${body.server}: ${body.tool}`), input(body.arguments)];
    case 'plan':
      return [null, <Markdown key="body" source={body.plan} document={document} />];
    case 'questions':
      return [null, <Markdown key="body" source={body.questions.map(({ question }) => question).join('\n\n')} />];
    case 'input':
      return [subject(tool), input(body.input)];
  }
}

/** Throws on a kind of payload that this deck does not know. */
export function Payload({ content }: { content: CardContent }): JSX.Element {
  const { body, change, cut } = content;
  const [subject, payload] = parts(content);
  // The heading already says in how many places.
  const fields = content.fields.filter(({ name }) => !(name === 'replace_all' && change?.scope));
  const rest = fields.length > 0 && <Fields fields={fields} />;
  // Fields go first where the end need not be reached, and where they could push a command's end off the screen.
  const last = rulesFor(content).mustRead && body.type !== 'command';
  return (
    <>
      {subject}
      {change?.caveat && (
        <p class="caveat">
          <Text of={change.caveat} />
        </p>
      )}
      {!last && rest}
      {payload}
      {cut && <p class="cut">The rest was cut.</p>}
      {last && rest}
      {/* The first effect is in the heading. */}
      {content.risk?.effects?.slice(1).map((effect) => (
        <p class="effect" data-tier={content.risk?.tier}>
          <Text of={effect} />
        </p>
      ))}
      {body.type === 'command' && body.description && (
        <p class="claim">
          <Text of={content.agent ?? 'Claude'} /> says: <Prose of={body.description} />
        </p>
      )}
    </>
  );
}
