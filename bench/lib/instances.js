// Runs inside workerd, before the Worker: catches its wasm instance, whose memory it does not export.
export const instances = [];

WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(target, args) {
    instances.push(new target(...args));
    return instances.at(-1);
  },
});
