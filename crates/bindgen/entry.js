// Runs inside workerd, as the Worker's main module: passes the runtime's calls to the Rust code.
//
// A panic leaves the wasm instance unusable. It is replaced at the next call, and each Durable Object is then made anew.
import { WorkerEntrypoint } from 'cloudflare:workers';
import { __wbg_reset_state, __worker_init_state, fetch } from 'slopdeck-glue';

const HANDLERS = ['fetch', 'alarm', 'webSocketMessage', 'webSocketClose', 'webSocketError'];

/** Replaces an instance that has trapped or panicked, and gives the number of the one in use. */
function healthyInstance() {
  // Any call into the glue replaces one that has trapped. The `worker` crate's panic hook sets the flag.
  const state = __worker_init_state();
  if (state.criticalError) {
    state.criticalError = false;
    __wbg_reset_state();
  }
  return state.instanceId;
}

export default class extends WorkerEntrypoint {
  fetch(request) {
    healthyInstance();
    return fetch(request, this.env, this.ctx);
  }
}

/** Wraps a Durable Object's Rust class, whose objects last only as long as their instance. */
export function durable(RustClass) {
  class Durable {
    constructor(state, env) {
      let instance = healthyInstance();
      let object = new RustClass(state, env);
      this.current = () => {
        const now = healthyInstance();
        if (now !== instance) [object, instance] = [new RustClass(state, env), now];
        return object;
      };
    }
  }
  for (const handler of HANDLERS) {
    Durable.prototype[handler] = function (...args) {
      return this.current()[handler](...args);
    };
  }
  return Durable;
}
