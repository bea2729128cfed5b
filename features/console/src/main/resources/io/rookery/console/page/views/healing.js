import { usePoll } from '../core/api.js';
import { h } from '../core/dom.js';
import { count, duration, plural, some, time } from '../core/format.js';
import { address } from '../core/router.js';
import { card, link, loaded, notice, tag } from '../parts/layout.js';
import { Table } from '../parts/table.js';
import { ClusterFrame } from './cluster-frame.js';

const partition = { title: 'Partition', kind: 'lead', cell: row => link(address('topics', row.topic, 'partitions'), `${row.topic}-${row.partition}`) };
const when = { title: 'Time', kind: 'long', cell: row => time(row.timeMs, { precise: false }) };
const why = field => ({ title: 'Why', kind: 'long wraps', cell: row => row[field] });
const replicas = { title: 'Replicas', cell: step => `${step.origin.join(', ')} → ${step.target.join(', ')}` };

const section = (id, title, rows, columns) => rows.length > 0 && card({ id, title, note: count(rows.length) },
  h(Table, { rows: rows.map((row, place) => ({ ...row, place })), rowKey: row => row.place, columns, first: 10 }));

function View() {
  return loaded(usePoll('healing'), ({ healing, damage }) => {
    const damaged = damage.flatMap(({ broker, ranges }) => (ranges ?? []).map(range => ({ ...range, broker })));
    const silent = damage.filter(each => !each.ranges).map(each => each.broker);
    const isIdle = ![healing.losses, healing.running, healing.holds, healing.impaired, damaged, silent].some(list => list.length);
    const due = loss => (healing.rebuildAfterMs < 0 ? 'never: rookery.heal.after.ms is -1'
      : loss.lostForMs >= healing.rebuildAfterMs ? 'due' : `in ${duration(healing.rebuildAfterMs - loss.lostForMs)}`);
    return [
      isIdle && notice('good', 'Nothing needs healing.', 'No replica is lost, impaired or damaged.'),
      healing.pause !== null && notice('warning', 'Rebuilding and balancing are paused.', healing.pause && `The reason given: ${healing.pause}. `, 'rookery heal resume ends the pause.'),
      healing.drainedBrokers.length > 0 && notice('info', `Drained brokers: ${some(healing.drainedBrokers, 10)}.`, 'They get no replicas until rookery drain --undo.'),
      silent.length > 0 && notice('warning', `These brokers have not listed their damaged records: ${some(silent, 10)}.`),
      healing.holds.map(hold => notice('warning',
        `The ${hold.owner}${hold.partitionCount ? ` of ${plural(hold.partitionCount, 'partition')}` : ''} is held back:`,
        hold.reason, hold.partitions.length > 0 && ` (${some(hold.partitions)})`)),
      section('losses', 'Lost replicas', healing.losses, [
        { title: 'Broker', kind: 'lead', cell: loss => `Broker ${loss.brokerId}` },
        { title: 'Cause', kind: 'state', cell: loss => tag('bad', loss.isGone ? 'gone' : 'failed directory') },
        { title: 'Replicas', kind: 'number', cell: loss => count(loss.replicas) },
        { title: 'Lost for', kind: 'number', cell: loss => duration(loss.lostForMs) },
        { title: 'Rebuild', kind: 'long wraps', cell: due },
      ]),
      section('running', 'Running', healing.running, [partition, { title: 'Kind', cell: step => step.owner }, replicas, why('reason')]),
      section('damaged', 'Damaged records', damaged, [
        partition,
        { title: 'State', kind: 'state', cell: range => tag(range.state === 'no-good-copy' ? 'bad' : 'warning', range.state) },
        { title: 'Broker', cell: range => range.broker },
        { title: 'Offsets', cell: range => `${range.fromOffset} to ${range.toOffset - 1}` },
        why('reason'),
      ]),
      section('impaired', 'Impaired replicas', healing.impaired, [partition, { title: 'Broker', cell: replica => replica.brokerId }, why('description')]),
      section('handovers', 'Leader hand-overs', healing.handovers.toReversed(), [
        partition, when, { title: 'Leader', cell: handover => `${handover.fromBroker} → ${handover.toBroker}` }, why('description'),
      ]),
      section('recent', 'Recent actions', healing.recent.toReversed(), [
        partition, when, { title: 'Action', cell: step => `${step.owner} ${step.action}` }, replicas, why('reason'),
      ]),
    ];
  });
}

export default { path: 'cluster/healing', title: 'Healing', needs: 'READ', Frame: ClusterFrame, tab: true, View };
