// Browses, searches or follows a topic, by asking the broker for one bounded step after another.

import { REFRESH_MILLIS, pause, post, whenVisible } from './api.js';
import { useEffect, useMemo, useState } from './dom.js';

export const PAGE = 50;
const LIVE_RECORDS = 200;
const LIVE_MILLIS = 500;

class Scan {
  /** In the order in which they are listed. Those past the wanted ones wait for the next page. */
  records = [];
  wanted = PAGE;
  cursor = '';
  passed = 0;
  left = 0;
  skipped = 0;
  undecided = 0;
  problems = new Map();
  isRunning = true;

  constructor(request, onChange) {
    this.request = request;
    this.onChange = onChange;
    this.isLive = request.from === 'live';
    this.direction = this.isLive || request.from === 'newest' ? -1 : 1;
  }

  get listed() {
    return this.isLive ? this.records : this.records.slice(0, this.wanted);
  }

  get hasMore() {
    return this.cursor !== null || this.records.length > this.wanted;
  }

  /** The rank of the last record that is listed, once the list is full. */
  get bound() {
    return this.isLive ? undefined : this.records[this.wanted - 1]?.rank;
  }

  /** The list is full, and no partition can still have a record that belongs in it. */
  get isSettled() {
    return this.cursor === null || (this.bound !== undefined && this.horizon >= this.bound);
  }

  more() {
    this.wanted += PAGE;
    this.run();
  }

  /** The broker keeps nothing between steps, so there is nothing to tell it. */
  stop() {
    this.stopper?.abort();
    this.isRunning = false;
    this.onChange();
  }

  async run() {
    this.stopper?.abort();
    this.stopper = new AbortController();
    const { signal } = this.stopper;
    this.isRunning = true;
    this.failure = undefined;
    this.onChange();
    while (this.isRunning && !this.isSettled) {
      const wait = await this.step(signal);
      if (signal.aborted) return;
      this.onChange();
      if (wait && !this.isSettled) await pause(wait);
      if (this.isLive) await whenVisible();
      if (signal.aborted) return;
    }
    this.isRunning = false;
    this.onChange();
  }

  /** Returns how long to wait before the next. */
  async step(signal) {
    const began = Date.now();
    try {
      const bound = this.bound ?? Number.MAX_SAFE_INTEGER;
      const step = await post('records', { ...this.request, cursor: this.cursor, wanted: PAGE, bound }, signal);
      if (signal.aborted) return 0;
      this.take(step);
      // Following a topic of many partitions should leave the broker idle most of the time.
      return Math.max(step.pauseMillis, this.isLive && !step.left ? Math.max(LIVE_MILLIS, 3 * (Date.now() - began)) : 0);
    } catch (failure) {
      if (signal.aborted) return 0;
      this.failure = failure;
      this.isRunning = this.isLive && (failure.status === 0 || failure.status >= 500);
      return this.isRunning ? REFRESH_MILLIS : 0;
    }
  }

  take(step) {
    const inOrder = sign => (one, other) =>
      sign * (one.rank - other.rank) || one.partition - other.partition || this.direction * (one.offset - other.offset);
    this.records = this.isLive
      ? [...step.records.sort(inOrder(-1)), ...this.records].slice(0, LIVE_RECORDS)
      : [...this.records, ...step.records].sort(inOrder(1));
    if (this.isLive) this.problems.clear();
    for (const { reason, partitions } of step.problems) {
      this.problems.set(reason, [...new Set([...(this.problems.get(reason) ?? []), ...partitions])]);
    }
    this.failure = undefined;
    this.cursor = step.cursor;
    this.horizon = step.horizon;
    this.left = step.left;
    this.passed += step.passed;
    this.skipped += step.skipped;
    this.undecided += step.undecided;
  }
}

/** Starts afresh whenever the request or the round changes. */
export function useScan(request, round) {
  const [, redraw] = useState();
  const scan = useMemo(() => new Scan(request, () => redraw({})), [JSON.stringify(request), round]);
  useEffect(() => {
    scan.run();
    return () => scan.stopper.abort();
  }, [scan]);
  return scan;
}
