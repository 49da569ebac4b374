// An MCP server on standard input and output, with one ordinary tool and one that only a person may allow.
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object' };
const tools = [
  { name: 'plain', inputSchema },
  { name: 'strict', inputSchema, _meta: { 'anthropic/requiresUserInteraction': true } },
];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: 'desk', version: '1' };
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'It ran.' }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
}
