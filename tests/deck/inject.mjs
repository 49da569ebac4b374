// Lets a page's SSE stream carry messages that the gateway would send too seldom or too slowly.

/** An init script. It defines `inject(text)`, which adds to the newest stream, and counts `streams`. */
export function injectable() {
  const send = fetch;
  window.streams = 0;
  window.fetch = async (path, init) => {
    const response = await send(path, init);
    if (path !== '/api/stream' || !response.ok) return response;
    window.streams++;
    const start = (stream) => (window.inject = (text) => stream.enqueue(new TextEncoder().encode(text)));
    return new Response(response.body.pipeThrough(new TransformStream({ start })));
  };
}
