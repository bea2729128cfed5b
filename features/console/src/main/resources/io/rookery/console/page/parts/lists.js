// The tables of topics, groups and brokers, which several views share.

import { lagsOf, rateOf, ratesOf, writtenTo } from '../core/cluster.js';
import { h, tags } from '../core/dom.js';
import { UNKNOWN, atLeast, bytes, count, duration, rate, some } from '../core/format.js';
import { address } from '../core/router.js';
import { groupState, link, quiet, tag, topicState } from './layout.js';
import { spark } from './plot.js';
import { Table } from './table.js';

const { a, span } = tags;

export const recordsIn = topic => atLeast(count(topic.records), topic.unknown);

export const rateIn = (cluster, topic) =>
  (topic.records === null ? UNKNOWN : atLeast(rate(rateOf(cluster, writtenTo(topic.name))), topic.unknown));

export const lagOf = group => atLeast(count(group.lag), group.isPartial);

/** Those with trouble come first, and the brokers' own last. The sizes are by topic, if they are known. */
export function topicTable(cluster, topics, { sizes, ...options }) {
  const size = topic => sizes.get(topic.name);
  const busyness = topic => (options.isExcerpt ? cluster.samples.at(-1).written.get(topic.name) ?? 0 : 0);
  return h(Table, {
    rows: topics.toSorted((one, other) => one.internal - other.internal || one.worst - other.worst || busyness(other) - busyness(one)),
    rowKey: topic => topic.name,
    columns: [
      { title: 'Topic', kind: 'lead', sort: topic => topic.name, cell: topic => [link(address('topics', topic.name), topic.name), topic.internal && tag('plain', 'internal')] },
      { title: 'State', kind: 'state', sort: topic => topic.worst, cell: topicState },
      !options.isExcerpt && { title: 'Partitions', kind: 'number', sort: topic => topic.partitions.length, cell: topic => count(topic.partitions.length) },
      !options.isExcerpt && { title: 'Records', kind: 'number', sort: topic => topic.records, cell: recordsIn },
      sizes && { title: 'Size', kind: 'number', sort: topic => size(topic)?.bytes, cell: topic => atLeast(bytes(size(topic)?.bytes), size(topic)?.partitions < topic.partitions.length) },
      { title: 'Records/s', kind: 'number', sort: topic => rateOf(cluster, writtenTo(topic.name)), cell: topic => rateIn(cluster, topic) },
      { title: 'Trend', kind: 'extra trend', cell: topic => spark(ratesOf(cluster, writtenTo(topic.name))) },
    ],
    ...options,
  });
}

/** The worst lag comes first. */
export function groupTable(cluster, groups, options) {
  return h(Table, {
    rows: groups.toSorted((one, other) => (other.lag ?? -1) - (one.lag ?? -1)),
    rowKey: group => group.id,
    empty: cluster.groupsAreMissing ? 'None that can be listed now.' : 'None so far.',
    columns: [
      { title: 'Group', kind: 'lead', sort: group => group.id, cell: group => link(address('groups', group.id), group.id || quiet('no name')) },
      { title: 'State', kind: 'state', sort: group => group.state, cell: group => span({ class: 'tags' }, groupState(group.state), group.share && tag('accent', 'queue')) },
      options.withTopics && { title: 'Topics', kind: 'extra wraps', cell: group => (group.withheld ? quiet('You may not describe it') : some(group.topics.map(lag => lag.topic))) },
      { title: 'Lag', kind: 'number', sort: group => group.lag, cell: lagOf },
      !options.withoutTrend && { title: 'Trend', kind: 'extra trend', cell: group => spark(lagsOf(cluster, group.id)) },
    ],
    ...options,
  });
}

export function brokerTable({ report }) {
  const state = broker => span({ class: 'tags' },
    broker.up ? tag('good', 'up') : tag('bad', broker.goneForMillis === null ? 'down' : `down for ${duration(broker.goneForMillis)}`),
    broker.up && broker.id === report.controller && tag('accent', 'controller'));
  const page = broker => (broker.page ? a({ href: broker.page }, 'Open') : quiet(broker.id === report.source.broker ? 'This page' : UNKNOWN));
  return h(Table, {
    rows: report.brokers,
    rowKey: broker => broker.id,
    columns: [
      { title: 'Broker', kind: 'lead', cell: broker => `Broker ${broker.id}` },
      { title: 'State', kind: 'state', cell: state },
      report.describesCluster && { title: 'Address', kind: 'long wraps', cell: broker => broker.address ?? UNKNOWN },
      report.brokers.some(broker => broker.rack) && { title: 'Rack', kind: 'wraps', cell: broker => broker.rack ?? UNKNOWN },
      { title: 'Leads', kind: 'number', cell: broker => count(broker.leaders) },
      { title: 'Replicas', kind: 'number', cell: broker => count(broker.replicas) },
      { title: 'Console', kind: 'number', cell: page },
    ],
  });
}
