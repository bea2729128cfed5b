// Long work that the page drives with one bounded request after another, so that stopping or leaving ends it.

import { pause, post } from './api.js';
import { useEffect, useMemo, useState } from './dom.js';

export const FIRST_STEP = { broker: -1, cursor: '0' };

const MOST_TRIES = 10;
const RETRY_MILLIS = 500;

/**
 * Runs work(job, ask), afresh whenever a key changes. The job starts as initial() makes it, and the work adds to it.
 * ask is post, but draws what has come so far and outlasts a change of leader. It is only for requests that change nothing.
 */
export function useSteps(initial, work, keys) {
  const [round, setRound] = useState(0);
  const [, redraw] = useState();
  const job = useMemo(() => {
    const stopper = new AbortController();
    return { ...initial(), isRunning: true, signal: stopper.signal, stop: () => stopper.abort(), restart: () => setRound(count => count + 1) };
  }, [...keys, round]);

  async function ask(name, body) {
    redraw({});
    for (let tries = 1; ; tries++) {
      try {
        return await post(name, body, job.signal);
      } catch (failure) {
        if (failure.status !== 503 || tries === MOST_TRIES) throw failure;
        await pause(RETRY_MILLIS);
      }
    }
  }

  useEffect(() => {
    work(job, ask)
      .then(() => { job.isDone = true; }, failure => { job.failure = job.signal.aborted ? undefined : failure; })
      .finally(() => {
        job.isRunning = false;
        redraw({});
      });
    return job.stop;
  }, [job]);
  return job;
}
