import { CONDITIONS, rankOf } from '../core/cluster.js';
import { h, tags } from '../core/dom.js';
import { bytes, count } from '../core/format.js';
import { address, withQuery } from '../core/router.js';
import { card, link, loading, tag } from '../parts/layout.js';
import { Table } from '../parts/table.js';
import { TopicFrame } from './topic-frame.js';

const { span } = tags;

function View({ topic, summary, details }) {
  if (!summary) return loading();
  const name = partition => `Partition ${partition.index}`;
  const records = partition => (partition.end === null ? null : partition.end - partition.start);
  const replicas = partition => span({ class: 'tags' }, partition.replicas.map(id =>
    (partition.isr.includes(id) ? tag('plain', id) : tag('warning', `${id} out of sync`))));
  return card({ id: 'partitions' }, h(Table, {
    rows: summary.partitions.toSorted((one, other) => rankOf(one) - rankOf(other)),
    rowKey: partition => partition.index,
    columns: [
      {
        title: 'Partition', kind: 'lead', sort: partition => partition.index,
        cell: partition => (details ? link(withQuery(address('topics', topic, 'records'), { partition: partition.index }), name(partition)) : name(partition)),
      },
      { title: 'State', kind: 'state', sort: rankOf, cell: partition => tag(CONDITIONS[rankOf(partition)].tone, CONDITIONS[rankOf(partition)].name) },
      { title: 'Leader', sort: partition => partition.leader, cell: partition => (partition.condition === 'OFFLINE' ? 'none' : partition.leader) },
      { title: 'Replicas', kind: 'long', cell: replicas },
      { title: 'Start offset', kind: 'number extra', cell: partition => count(partition.start) },
      { title: 'End offset', kind: 'number', sort: partition => partition.end, cell: partition => count(partition.end) },
      { title: 'Records', kind: 'number', sort: records, cell: partition => count(records(partition)) },
      details?.sizes && { title: details.remoteSizes ? 'Local size' : 'Size', kind: 'number', sort: partition => details.sizes[partition.index], cell: partition => bytes(details.sizes[partition.index]) },
      details?.remoteSizes && { title: 'Remote size', kind: 'number', sort: partition => details.remoteSizes[partition.index], cell: partition => bytes(details.remoteSizes[partition.index]) },
    ],
  }));
}

export default { path: 'topics/:topic/partitions', title: 'Partitions', Frame: TopicFrame, tab: true, View };
