// A plan, drawn from the tree that core parsed. The tree has no link, image or HTML in it to draw.

import { type ComponentChildren, h, type JSX } from 'preact';
import { Text } from '../ui/Text.tsx';
import type { Node, Tag } from '../wire.ts';
import { Wide } from './Scroller.tsx';

const ELEMENTS: Partial<Record<Tag, string>> = {
  p: 'p',
  title: 'h2',
  heading: 'h3',
  subheading: 'h4',
  quote: 'blockquote',
  list: 'ul',
  pre: 'pre',
  rule: 'hr',
  head: 'tr',
  row: 'tr',
  cell: 'td',
  right: 'td',
  code: 'code',
  em: 'em',
  strong: 'strong',
  del: 'del',
};
const CLASSES: Partial<Record<Tag, string>> = { aside: 'unprinted', right: 'right' };
/** These are marked strictly, and run from left to right. */
const VERBATIM: Tag[] = ['pre', 'code', 'aside'];

function draw(node: Node, parent?: Tag): ComponentChildren {
  if (typeof node === 'string') return <Text of={node} prose={!parent || !VERBATIM.includes(parent)} />;
  const [tag, nodes] = node;
  const children = nodes.map((child) => draw(child, tag));
  if (tag === 'item') {
    return (
      <li>
        <b>{children[0]}</b> <div>{children.slice(1)}</div>
      </li>
    );
  }
  if (tag === 'table') {
    return (
      <Wide>
        <table dir="auto">
          <tbody>{children}</tbody>
        </table>
      </Wide>
    );
  }
  // Each outermost block takes its direction from its first letter that is not code.
  const dir = VERBATIM.includes(tag) ? 'ltr' : parent ? undefined : 'auto';
  return h(parent === 'head' ? 'th' : (ELEMENTS[tag] ?? 'span'), { dir, class: CLASSES[tag] }, children);
}

/** A very long plan comes without its tree and is drawn as it was written. */
export function Markdown({ source, document }: { source: string; document?: Node[] }): JSX.Element {
  const blocks = document ?? source.split(/\r?\n\r?\n/).map((text): Node => ['p', [text.replaceAll('\r\n', '\n')]]);
  return <div class="markdown">{blocks.map((block) => draw(block))}</div>;
}
