// Calls to the broker that serves this page.

import { useEffect, useState } from './dom.js';

export const REFRESH_MILLIS = 2000;
const PATIENCE_MILLIS = 45000;
const BUSY_MILLIS = 500;

/** Its status is 0 if no answer came. */
class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const pause = millis => new Promise(resolve => { setTimeout(resolve, millis); });

/** A browser runs no animation frames in a hidden tab, so a page that nobody sees asks nothing. */
export const whenVisible = () => new Promise(requestAnimationFrame);

export async function call(path, { body, signal } = {}) {
  for (;;) {
    let response;
    let text;
    try {
      // Not relative to the page's own address, which fetch refuses if it holds a password.
      response = await fetch(new URL(`page/${path}`, location.origin + location.pathname), {
        method: body ? 'POST' : 'GET',
        headers: { 'X-Requested-With': 'console', ...(body && { 'Content-Type': 'application/json' }) },
        body: body && JSON.stringify(body),
        signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MILLIS), signal].filter(Boolean)),
      });
      text = await response.text();
    } catch {
      throw new Failure(0, 'This broker does not answer.');
    }
    if (response.ok) return JSON.parse(text);
    if (response.status === 413) throw new Failure(413, 'The console takes at most 3 MiB at a time. Use the rookery command.');
    // A busy broker has done nothing, so even a change can be sent again.
    if (response.status !== 429) throw new Failure(response.status, text.trim());
    await pause(BUSY_MILLIS);
  }
}

export const post = (name, body, signal) => call(`api/${name}`, { body, signal });

/**
 * A view's data, and the failure of the last try. It is fetched again and again, or with `once` until it has come.
 * A refusal is not repeated, since each is a line in the audit log. A null name fetches nothing.
 */
export function usePoll(name, query = {}, { once = false, every = REFRESH_MILLIS } = {}) {
  const path = name && `api/${name}?${new URLSearchParams(query)}`;
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    (async () => {
      while (path && !stop.signal.aborted) {
        try {
          const data = await call(path, { signal: stop.signal });
          setState({ path, data });
          if (once) return;
        } catch (failure) {
          if (stop.signal.aborted) return;
          const isFinal = failure.status >= 400 && failure.status < 500;
          setState(earlier => ({ path, failure, data: earlier.path === path && !isFinal ? earlier.data : undefined }));
          if (isFinal && (once || failure.status !== 404)) return;
        }
        await pause(every);
        await whenVisible();
      }
    })();
    return () => stop.abort();
  }, [path, round]);
  return { ...(state.path === path && state), refresh: () => setRound(count => count + 1) };
}
