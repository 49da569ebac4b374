// Runs inside workerd, around the Worker, and replaces an object as Cloudflare documents it: new requests reach a
// successor, while the old one goes on serving its open streams and fails only when it touches storage.
import { WorkspaceObject as Real } from 'worker';

export { default, MintObject } from 'worker';

/** `target`, with `intercept` in charge of each of its members. */
const wrap = (target, intercept) =>
  new Proxy(target, { get: (_, name) => intercept(name, target[name]?.bind?.(target) ?? target[name]) });

export class WorkspaceObject {
  constructor(state, env) {
    this.succeed = () => {
      const storage = wrap(state.storage, (_, member) =>
        this.current === object ? member : () => Promise.reject(new Error('this object has been replaced')),
      );
      const object = new Real(
        wrap(state, (name, member) => (name === 'storage' ? storage : member)),
        env,
      );
      this.current = object;
    };
    this.succeed();
  }

  fetch(request) {
    if (request.headers.has('replace-the-object')) this.succeed();
    return this.current.fetch(request);
  }

  alarm() {
    return this.current.alarm();
  }
}
