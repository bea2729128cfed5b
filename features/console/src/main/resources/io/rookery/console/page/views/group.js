import { SeekGroup } from '../actions/seek-group.js';
import { usePoll } from '../core/api.js';
import { lagsOf } from '../core/cluster.js';
import { h, tags } from '../core/dom.js';
import { UNKNOWN, atLeast, count, plural, short, some, sum } from '../core/format.js';
import { address, mayRead, mayWrite, withQuery } from '../core/router.js';
import { Action } from '../parts/dialog.js';
import { jobFigures, jobTable } from '../parts/jobs.js';
import { blank, card, figures, groupState, heading, link, loaded, meter, notice, quiet, tag } from '../parts/layout.js';
import { lagOf } from '../parts/lists.js';
import { Plot } from '../parts/plot.js';
import { Table } from '../parts/table.js';

const { a, div, small, span } = tags;

const nameOf = id => `${id.topic}-${id.partition}`;

function View({ session, cluster, group }) {
  const summary = cluster.groups.find(each => each.id === group);
  const poll = usePoll(mayRead(session) ? 'group' : null, { group });
  const state = poll.data?.state ?? summary?.state;
  const isQueue = poll.data ? poll.data.type === 'share' : summary?.share;
  return [
    heading({
      title: group,
      parent: [address('groups'), 'Groups'],
      note: span({ class: 'tags' }, state && groupState(state), isQueue && tag('accent', 'queue')),
      actions: poll.data && [
        isQueue && a({ class: 'button', href: address('groups', group, 'dead-letters') }, 'Dead letters'),
        mayWrite(session) && h(Action, { Form: SeekGroup, text: 'Seek', group, details: poll.data, onDone: poll.refresh }),
      ],
    }),
    mayRead(session) ? loaded(poll, details => inFull(cluster, summary, details))
      : summary ? trend(cluster, summary) : blank(cluster.groupsAreMissing ? 'This group cannot be listed now' : 'There is no such group'),
  ];
}

function trend(cluster, summary) {
  return div({ class: 'pair' },
    h(Plot, { title: 'Lag', samples: cluster.samples, format: count, tick: short, lines: [{ values: lagsOf(cluster, summary.id), text: lagOf(summary) }] }),
    card({ id: 'topics', title: 'Topics' }, h(Table, {
      rows: summary.topics.toSorted((one, other) => other.records - one.records),
      rowKey: lag => lag.topic,
      first: 5,
      empty: summary.share ? 'It has read nothing yet.' : 'It has committed nothing.',
      columns: [
        { title: 'Topic', kind: 'lead', cell: lag => link(address('topics', lag.topic), lag.topic) },
        { title: 'Lag', kind: 'number', cell: lag => atLeast(count(lag.records), lag.unknownPartitions) },
      ],
    })));
}

function inFull(cluster, summary, { members, offsets, jobs, type, assignor, coordinator }) {
  const owners = new Map(members.flatMap(member => member.assigned.map(id => [nameOf(id), member])));
  const lags = new Map(offsets.map(row => [nameOf(row), row.lag ?? 0]));
  const lagOfMember = member => sum(member.assigned.map(id => lags.get(nameOf(id)) ?? 0));
  const unknown = new Set(offsets.filter(row => row.committed !== null && row.lag === null).map(nameOf));
  const worst = offsets.reduce((most, row) => Math.max(most, row.lag ?? 0), 1);
  const missed = sum(offsets.map(row => row.missed));
  const next = row => withQuery(address('topics', row.topic, 'records'), { from: 'offset', at: row.committed, partition: row.partition });
  // A share group has a lag, but commits no offsets.
  const commits = type !== 'share';
  return [
    !commits && jobFigures(jobs, members),
    commits && figures([
      ['Lag', atLeast(count(sum([...lags.values()])), unknown.size)],
      ['Members', count(members.length)],
      ['Protocol', type],
      assignor && ['Assignor', assignor],
      ['Coordinator', `Broker ${coordinator}`],
    ]),
    missed > 0 && notice('warning', `${plural(missed, 'record')} removed before this group read them.`),
    summary && trend(cluster, summary),
    !commits && jobTable(jobs),
    commits && card({ id: 'offsets', title: 'Partitions', note: count(offsets.length) }, h(Table, {
      rows: offsets.toSorted((one, other) => (other.lag ?? -1) - (one.lag ?? -1)),
      rowKey: nameOf,
      first: 25,
      empty: 'It has committed nothing, and has no assignment.',
      columns: [
        { title: 'Partition', kind: 'lead', sort: nameOf, cell: row => span({ class: 'name' }, nameOf(row)) },
        members.length > 0 && { title: 'Member', kind: 'long wraps', cell: row => owners.get(nameOf(row))?.clientId ?? quiet('none') },
        { title: 'Next offset', kind: 'number', cell: row => (row.committed === null ? UNKNOWN : a({ href: next(row) }, count(row.committed))) },
        { title: 'End offset', kind: 'number', cell: row => count(row.end) },
        { title: 'Lag', kind: 'number', sort: row => row.lag, cell: row => count(row.lag) },
        { title: '', kind: 'extra trend', cell: row => meter((row.lag ?? 0) / worst) },
      ],
    })),
    card({ id: 'members', title: 'Members', note: count(members.length) }, h(Table, {
      rows: members.toSorted((one, other) => lagOfMember(other) - lagOfMember(one)),
      rowKey: member => member.id,
      empty: commits ? 'No consumer is running.' : 'No worker is running.',
      columns: [
        { title: 'Client', kind: 'lead described', sort: member => member.clientId, cell: member => [span({ class: 'name' }, member.clientId), small(member.instanceId ?? member.id)] },
        { title: 'Host', cell: member => member.host.replace(/^\//, '') },
        { title: 'Assigned', kind: 'long wraps', cell: member => some(member.assigned.map(nameOf), 6) || quiet('nothing') },
        commits && { title: 'Lag', kind: 'number', sort: lagOfMember, cell: member => atLeast(count(lagOfMember(member)), member.assigned.some(id => unknown.has(nameOf(id)))) },
      ],
    })),
  ];
}

export default { path: 'groups/:group', title: 'Group', View };
