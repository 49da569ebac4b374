// Runs inside workerd, around the Worker: counts what Cloudflare would bill, and reports it at /meter.
import { instances } from './instances.js';

const { default: Gateway, WorkspaceObject: Inner, MintObject } = await import('./index.js');
const counts = { workerRequests: 0, objectRequests: 0, messages: 0, writes: 0, attachments: 0 };

const { serializeAttachment } = WebSocket.prototype;
WebSocket.prototype.serializeAttachment = function (value) {
  counts.attachments += 1;
  return serializeAttachment.call(this, value);
};

export { MintObject };

export class WorkspaceObject {
  constructor(state, env) {
    for (const name of ['put', 'setAlarm', 'deleteAlarm', 'deleteAll']) {
      const write = state.storage[name].bind(state.storage);
      state.storage[name] = (...args) => {
        counts.writes += 1;
        return write(...args);
      };
    }
    this.inner = new Inner(state, env);
  }
}

for (const name of ['fetch', 'alarm', 'webSocketMessage', 'webSocketClose', 'webSocketError']) {
  WorkspaceObject.prototype[name] = function (...args) {
    counts[name === 'webSocketMessage' ? 'messages' : 'objectRequests'] += 1;
    return this.inner[name](...args);
  };
}

export default {
  fetch(request, env, context) {
    if (request.url.endsWith('/meter'))
      return Response.json({ ...counts, wasmBytes: instances.at(-1).exports.memory.buffer.byteLength });
    counts.workerRequests += 1;
    return new Gateway(context, env).fetch(request);
  },
};
