// A scripted stand-in for the Anthropic Messages API, on 127.0.0.1.
//
// `scripts` maps a name to a list of steps. A user message containing
// "play:<name>" starts that script; each later model request plays the next
// step. The position is read from the conversation itself, so one mock can
// serve many sessions and subagents (give the Agent tool a "play:" prompt).
//
// A step is one block or an array of blocks (an array = parallel tool calls):
//   { text: "Hello" }                      assistant text
//   { tool: "Bash", input: { command } }   a tool call
//   { error: { status, type, message } }   an API error
// Any block may add `delayMs`, and the first may add `tokens`, the size of the context. When a script runs out the model says "Done."
// The script named `compaction` answers a request to compact the conversation.

import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const id = (prefix) => `${prefix}_01${randomBytes(11).toString('hex')}`;
const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

function nextStep(scripts, { messages = [], tools = [] }) {
  const isCompaction = /<summary>/.test(JSON.stringify(messages.at(-1) ?? ''));
  if (isCompaction && scripts.compaction) return scripts.compaction[0];
  if (tools.length === 0) return { text: 'Mock side answer' }; // titles, summaries
  let position = 0;
  for (const message of messages.toReversed()) {
    if (message.role === 'assistant') {
      position += 1;
      continue;
    }
    const text = blocksOf(message)
      .map((block) => block.text ?? '')
      .join('\n');
    const name = [...text.matchAll(/play:([\w-]+)/g)].at(-1)?.[1];
    if (name) return scripts[name]?.[position] ?? { text: 'Done.' };
  }
  return { text: 'Done.' };
}

function sendJson(res, status, value) {
  res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function sendStream(res, message) {
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  send('message_start', { message: { ...message, content: [], stop_reason: null } });
  message.content.forEach((block, index) => {
    const isText = block.type === 'text';
    send('content_block_start', { index, content_block: isText ? { ...block, text: '' } : { ...block, input: {} } });
    const delta = isText
      ? { type: 'text_delta', text: block.text }
      : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  });
  send('message_delta', { delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage });
  send('message_stop', {});
  res.end();
}

export async function startMockModel(scripts = {}, { port = 0, onRequest = () => {} } = {}) {
  const requests = [];
  const server = createServer(async (req, res) => {
    const raw = Buffer.concat(await req.toArray()).toString();
    const path = req.url.split('?')[0];
    if (path === '/v1/messages/count_tokens') return sendJson(res, 200, { input_tokens: 1000 });
    if (path !== '/v1/messages') return sendJson(res, 404, {});

    const request = JSON.parse(raw);
    requests.push(request);
    onRequest(request);
    const blocks = [nextStep(scripts, request)].flat();
    await sleep(Math.max(...blocks.map((block) => block.delayMs ?? 0)), null, { ref: false });
    if (blocks[0].error) {
      const { status, ...error } = blocks[0].error;
      return sendJson(res, status, { type: 'error', error });
    }
    const message = {
      id: id('msg'),
      type: 'message',
      role: 'assistant',
      model: request.model,
      content: blocks.map((block) =>
        block.tool
          ? { type: 'tool_use', id: id('toolu'), name: block.tool, input: block.input ?? {} }
          : { type: 'text', text: block.text },
      ),
      stop_reason: blocks.some((block) => block.tool) ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      usage: {
        input_tokens: blocks[0].tokens ?? 24000,
        output_tokens: 120,
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: 0,
      },
    };
    return request.stream ? sendStream(res, message) : sendJson(res, 200, message);
  });
  await new Promise((resolve) => server.listen(port, '127.0.0.1', resolve));

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** Every tool result the client has shown the model, oldest first. */
    toolResults() {
      const blocks = requests.flatMap((request) => request.messages).flatMap(blocksOf);
      return [...new Map(blocks.filter((b) => b.type === 'tool_result').map((b) => [b.tool_use_id, b])).values()];
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** A step that runs a command. */
export const bash = (command, more = {}) => ({ tool: 'Bash', input: { command }, ...more });

/** A command that runs until the test creates `file` in the project. */
export const runUntil = (file) => `touch started-${file}; until [ -e ${file} ]; do sleep 0.1; done`;
