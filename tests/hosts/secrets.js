// Runs inside workerd, around the Worker, and changes its secrets as Cloudflare is reported to: an object starts afresh with
// the new ones, and keeps its sockets.
import Gateway, { WorkspaceObject as Real } from 'worker';

export { MintObject } from 'worker';

let changes = {};
const changed = (env) => ({ ...env, ...changes });

export default class extends Gateway {
  constructor(context, env) {
    super(context, changed(env));
  }

  fetch(request) {
    if (!request.headers.has('new-secrets')) return super.fetch(request);
    changes = JSON.parse(request.headers.get('new-secrets'));
    return new Response();
  }
}

export class WorkspaceObject {
  constructor(state, env) {
    let [object, known] = [];
    this.current = () => {
      if (known !== changes) [object, known] = [new Real(state, changed(env)), changes];
      return object;
    };
  }
}

for (const name of ['fetch', 'alarm', 'webSocketMessage', 'webSocketClose', 'webSocketError']) {
  WorkspaceObject.prototype[name] = function (...args) {
    return this.current()[name](...args);
  };
}
