// An MCP server on standard input and output, with an ordinary tool, one that only a person may allow, and one that asks.
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object' };
const tools = [
  { name: 'plain', inputSchema },
  { name: 'curious', inputSchema },
  { name: 'strict', inputSchema, _meta: { 'anthropic/requiresUserInteraction': true } },
];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (params?.name === 'curious') {
    const requestedSchema = { type: 'object', properties: { colour: { type: 'string' } } };
    const asking = { method: 'elicitation/create', params: { message: 'Which colour?', requestedSchema } };
    console.log(JSON.stringify({ jsonrpc: '2.0', id: `for-${id}`, ...asking }));
    continue;
  }
  const serverInfo = { name: 'desk', version: '1' };
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'It ran.' }] },
  };
  // The answer to its question ends the call that asked.
  const [answers, result] = method ? [id, results[method] ?? {}] : [Number(id.slice(4)), results['tools/call']];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id: answers, result }));
}
