import { rateOf, ratesOf } from '../core/cluster.js';
import { h, tags } from '../core/dom.js';
import { atLeast, byteRate, bytes, count, plural, rate, short, sum } from '../core/format.js';
import { address } from '../core/router.js';
import { troubleIn } from '../core/trouble.js';
import { card, heading, notice, quiet } from '../parts/layout.js';
import { brokerTable, groupTable, topicTable } from '../parts/lists.js';
import { Plot } from '../parts/plot.js';

const { a, div } = tags;

const EXCERPT = { isExcerpt: true, first: 6 };

function View({ cluster, isStale }) {
  const { report, topics, groups } = cluster;
  const all = section => a({ href: address(section) }, `All ${section}`);
  return [
    heading({ title: 'Overview', note: quiet(`Cluster ${report.source.cluster}`) }),
    div({ class: 'stack', id: 'trouble' }, trouble(cluster, isStale)),
    div({ class: 'plots' }, plots(cluster)),
    div({ class: 'pair' },
      card({ id: 'topics', title: 'Topics', note: `${count(topics.length)}, with ${plural(sum(topics.map(topic => topic.partitions.length)), 'partition')}`, actions: all('topics') },
        topicTable(cluster, topics, { ...EXCERPT, empty: 'None so far.' })),
      card({ id: 'groups', title: 'Groups', note: atLeast(count(groups.length), cluster.groupsAreMissing), actions: all('groups') },
        groupTable(cluster, groups, EXCERPT))),
    card({ id: 'brokers', title: 'Brokers', note: `${report.brokers.filter(broker => broker.up).length} of ${report.brokers.length} up` }, brokerTable(cluster)),
  ];
}

function trouble(cluster, isStale) {
  const found = troubleIn(cluster);
  const moves = cluster.report.moves ?? [];
  const seen = cluster.report.describesCluster ? 'Every partition' : 'Every partition that you may see';
  return [
    found.map(({ tone, fact, more, href }) => notice(tone, href ? a({ href }, fact) : fact, more)),
    !found.length && !isStale && notice('good', 'All is well.', `${seen} has a leader, and all its replicas are in sync.`),
    moves.length > 0 && notice('info', a({ href: address('cluster', 'reassignments') }, `${plural(moves.length, 'partition')} being reassigned`)),
  ];
}

function plots(cluster) {
  const { samples, report } = cluster;
  const flow = (name, colour, amountIn) => ({ name, colour, values: ratesOf(cluster, amountIn), text: byteRate(rateOf(cluster, amountIn)) });
  const records = each => each.records;
  return [
    h(Plot, {
      id: 'traffic', title: 'Records a second', samples, format: rate, tick: short,
      lines: [{ values: ratesOf(cluster, records), text: atLeast(rate(rateOf(cluster, records)), cluster.trafficIsPartial) }],
    }),
    h(Plot, {
      id: 'lag', title: 'Lag of all groups', samples, format: count, tick: short,
      lines: [{ values: samples.map(each => each.lag), text: atLeast(count(cluster.lag), cluster.lagIsPartial) }],
    }),
    report.describesCluster && h(Plot, {
      id: 'bytes', title: `Clients of broker ${report.source.broker}`, samples, format: byteRate, tick: bytes,
      lines: [flow('in', 'accent', each => each.bytesIn), flow('out', 'second', each => each.bytesOut)],
    }),
  ];
}

export default { path: '', title: 'Overview', View };
