import { usePoll } from '../core/api.js';
import { h, tags, useMemo, useRef } from '../core/dom.js';
import { UNKNOWN, byteRate, bytes, count, duration, sum } from '../core/format.js';
import { address, mayRead } from '../core/router.js';
import { blank, card, link, loaded, meter, notice, quiet } from '../parts/layout.js';
import { Table } from '../parts/table.js';
import { ClusterFrame } from './cluster-frame.js';

const { small, span } = tags;

// Longer than the pauses of a throttled copy.
const STALLED_MILLIS = 15000;

const nameOf = move => `${move.topic}-${move.partition}`;

function View({ session, cluster }) {
  const poll = usePoll(mayRead(session) ? 'reassignments' : null);
  const seen = useRef(new Map());
  useMemo(() => {
    seen.current = new Map((poll.data ?? []).map(move => [nameOf(move), follow(seen.current.get(nameOf(move)), move)]));
  }, [poll.data]);
  if (mayRead(session)) return loaded(poll, moves => list(moves, seen.current));
  return cluster.report.moves ? list(cluster.report.moves) : notice('warning', 'The controller has not listed the running reassignments.');
}

// By what is left, since a partition grows while it is copied.
function follow(earlier, move) {
  const now = { left: move.totalBytes - move.copiedBytes, at: Date.now() };
  return { first: earlier?.first ?? now, best: !earlier || now.left < earlier.best.left ? now : earlier.best, now };
}

function outlook(move, { first, best, now }) {
  if (move.obstacle) return span({ class: 'bad' }, move.obstacle);
  if (now.at - best.at >= STALLED_MILLIS) {
    return span({ class: 'warning' }, now.left
      ? `No nearer for ${duration(now.at - best.at)}. Its throttle may be below what producers write.`
      : 'All is copied, but the controller has not ended it. See the healing.');
  }
  const speed = (1000 * (first.left - now.left)) / (now.at - first.at);
  return speed > 0 ? `${byteRate(speed)}, about ${duration(Math.max(1000, (1000 * now.left) / speed))} left` : quiet('Copying');
}

function list(moves, seen) {
  if (!moves.length) return card({ id: 'moves' }, blank('No partition is being reassigned'));
  const origin = ({ healing }) => healing
    && small(`${healing.owner}: ${healing.reason}${healing.throttleBytesPerSecond ? ` Throttled to ${byteRate(healing.throttleBytesPerSecond)}.` : ''}`);
  const progress = (copied, total) => `${bytes(copied)} of ${bytes(total)}`;
  const note = seen ? `${count(moves.length)}, with ${progress(sum(moves.map(move => move.copiedBytes)), sum(moves.map(move => move.totalBytes)))} copied` : count(moves.length);
  return card({ id: 'moves', title: 'Running', note }, h(Table, {
    rows: moves.toSorted((one, other) => Boolean(other.obstacle) - Boolean(one.obstacle)),
    rowKey: nameOf,
    columns: [
      { title: 'Partition', kind: 'lead described', cell: move => [link(address('topics', move.topic, 'partitions'), nameOf(move)), origin(move)] },
      { title: 'From brokers', cell: move => move.removing.join(', ') || UNKNOWN },
      { title: 'To brokers', cell: move => move.adding.join(', ') || UNKNOWN },
      seen && { title: 'Copied', kind: 'long', cell: move => span({ class: 'gauge' }, meter(move.totalBytes && move.copiedBytes / move.totalBytes), progress(move.copiedBytes, move.totalBytes)) },
      seen && { title: 'Outlook', kind: 'long wraps', cell: move => outlook(move, seen.get(nameOf(move))) },
    ],
  }));
}

export default { path: 'cluster/reassignments', title: 'Reassignments', Frame: ClusterFrame, tab: true, View };
