import { h, tags } from '../core/dom.js';
import { atLeast, count, duration, plural, some, sum, time } from '../core/format.js';
import { address, setQuery } from '../core/router.js';
import { FIRST_STEP, useSteps } from '../core/steps.js';
import { choice } from '../parts/dialog.js';
import { card, caveats, link, notice, progress, quiet, switchOf, tag } from '../parts/layout.js';
import { Bars } from '../parts/plot.js';
import { Table } from '../parts/table.js';
import { TopicFrame } from './topic-frame.js';

const { a, div, span } = tags;

const HOUR = 3600000;
// How far back each goes, and what a bar covers.
const SPANS = { '1h': [HOUR, HOUR / 6], '6h': [6 * HOUR, HOUR / 6], '1d': [24 * HOUR, HOUR], '7d': [168 * HOUR, 6 * HOUR] };
const COUNTS = ['committed', 'readAgain', 'skipped', 'removed', 'unknown'];
const FINDINGS = { skipped: ['bad', 'skipped'], removed: ['bad', 'removed unread'], unknown: ['warning', 'unknown'] };
const MOST_FINDINGS = 5000;

const total = (rows, field) => sum(rows.map(row => row[field]));
const missedBy = row => row.skipped + row.removed;

async function read(audit, ask, topic, [age, periodMillis]) {
  let step = { since: -age, next: FIRST_STEP, counts: { remaining: [] } };
  while (step.next) {
    step = await ask('audit', { topic, since: step.since, periodMillis, remaining: step.counts.remaining, next: step.next });
    const first = step.since - (step.since % periodMillis);
    audit.starts = Array.from({ length: Math.floor((step.nowMillis - first) / periodMillis) + 1 }, (_, index) => first + index * periodMillis);
    audit.left = step.counts.remaining.length;
    for (const list of ['periods', 'groups', 'findings']) audit[list] = audit[list].concat(step.counts[list]);
    step.counts.caveats.forEach(caveat => audit.caveats.add(caveat));
    audit.findings.sort((one, other) => (one.kind === 'unknown') - (other.kind === 'unknown') || other.timeMs - one.timeMs);
    if (audit.findings.splice(MOST_FINDINGS).length) audit.caveats.add(`Only ${count(MOST_FINDINGS)} findings are listed. The counts include all.`);
  }
}

function View({ topic, details, query }) {
  return details.rights.includes('READ') ? h(Audit, { topic, query })
    : notice('info', 'You may not audit this topic.', 'Ask for an ACL that allows read.');
}

function Audit({ topic, query }) {
  const since = Object.hasOwn(SPANS, query.since) ? query.since : '1d';
  const [age, periodMillis] = SPANS[since];
  const audit = useSteps(() => ({ periods: [], groups: [], findings: [], caveats: new Set() }), (job, ask) => read(job, ask, topic, SPANS[since]), [since]);
  const group = query.group ?? '';
  const isChosen = row => !group || row.group === group;
  const counts = audit.groups.filter(isChosen);
  const groups = [...Map.groupBy(counts, row => row.group)].map(([name, rows]) => ({ name, ...Object.fromEntries(COUNTS.map(field => [field, total(rows, field)])) }));
  const names = [...new Set([group, ...audit.groups.map(row => row.group)])].filter(Boolean).sort();
  const findings = audit.findings.filter(isChosen);
  return [
    div({ class: 'toolbar', id: 'audit' },
      switchOf('How far back', Object.entries(SPANS).map(([name, [millis]]) => [name, duration(millis)]), since, name => setQuery({ ...query, since: name })),
      choice({ name: 'group', 'aria-label': 'Group', value: group, onInput: event => setQuery({ ...query, group: event.target.value }) }, [['', 'All groups'], ...names.map(name => [name, name])]),
      progress(audit, audit.isDone ? `A bar is ${duration(periodMillis)}` : `Counting${audit.left ? `: ${plural(audit.left, 'partition')} to go` : ''}`)),
    audit.failure && notice('warning', audit.failure.message),
    div({ class: 'stack', id: 'verdict' }, verdict(audit, groups, group, age)),
    audit.starts && div({ class: 'plots tall', key: since }, plots(audit, counts, periodMillis)),
    findings.length > 0 && card({ id: 'findings', title: 'Which records', note: count(findings.length) }, findingTable(topic, findings)),
    audit.starts && card({ id: 'groups', title: 'Groups', note: atLeast(count(groups.length), !audit.isDone) }, groupTable(groups, !audit.isDone), caveats(audit.caveats)),
  ];
}

function verdict(audit, groups, chosen, age) {
  const told = (field, fact, reason) => total(groups, field) > 0 && notice(field === 'unknown' ? 'warning' : 'bad',
    [`${atLeast(plural(total(groups, field), 'record'), !audit.isDone)} ${fact} `, span({ class: 'name' }, some(groups.filter(row => row[field]).map(row => row.name))), '.'],
    reason);
  const isSure = !total(groups, 'unknown') && !audit.caveats.size;
  return [
    told('skipped', 'skipped by', 'A seek or a reset passed over them.'),
    told('removed', 'removed, unread by', 'Retention or a request deleted them first.'),
    told('unknown', 'committed by', 'The notes do not show that it fetched them.'),
    audit.isDone && !groups.some(missedBy) && notice(isSure ? 'good' : 'info',
      `${chosen ? `This group ${isSure ? 'has not' : 'is not known to have'}` : `No group ${isSure ? 'has' : 'is known to have'}`} missed a record in the last ${duration(age)}.`,
      !chosen && 'That is of the groups that you may describe.'),
  ];
}

function plots({ starts, periods, isDone }, counts, periodMillis) {
  const layer = (rows, name, colour, amountIn) => {
    const byStart = Map.groupBy(rows, row => row.startMs);
    return { name, colour, values: starts.map(start => sum((byStart.get(start) ?? []).map(amountIn))) };
  };
  const bars = (id, title, ...layers) => h(Bars, { id, title, starts, periodMillis, layers, isPartial: !isDone });
  return [
    bars('stored', 'Stored',
      { ...layer(periods, 'in all', 'accent', row => row.stored), heights: layer(periods, '', '', row => Math.max(0, row.stored - row.aborted - row.expired)).values },
      layer(periods, 'aborted', 'warning', row => row.aborted),
      layer(periods, 'expired', 'quiet', row => row.expired)),
    bars('read', 'Read', layer(counts, 'committed', 'good', row => row.committed), layer(counts, 'again', 'second', row => row.readAgain)),
    // On a scale of their own, where a few are not lost among millions.
    bars('missed', 'Missed', layer(counts, 'skipped', 'bad', row => row.skipped), layer(counts, 'removed unread', 'warning', row => row.removed)),
  ];
}

function groupTable(groups, isPartial) {
  const column = (title, field, tone) => ({
    title, kind: 'number', sort: row => row[field],
    cell: row => (tone && row[field] ? tag(tone, count(row[field])) : row[field] ? count(row[field]) : quiet('0')),
  });
  return h(Table, {
    rows: groups.toSorted((one, other) => missedBy(other) - missedBy(one) || other.unknown - one.unknown),
    rowKey: row => row.name,
    empty: isPartial ? 'None so far.' : 'None that you may describe has read here in that time.',
    columns: [
      { title: 'Group', kind: 'lead', sort: row => row.name, cell: row => link(address('groups', row.name), row.name) },
      column('Committed', 'committed'), column('Read again', 'readAgain'),
      column('Skipped', 'skipped', 'bad'), column('Removed unread', 'removed', 'bad'), column('Unknown', 'unknown', 'warning'),
    ],
  });
}

function findingTable(topic, findings) {
  const traced = (row, offset) => a({ href: address('topics', topic, 'records', row.partitionIndex, offset) }, offset);
  return h(Table, {
    rows: findings.map((row, place) => ({ ...row, place })),
    rowKey: row => row.place,
    first: 10,
    columns: [
      { title: 'Group', kind: 'lead', cell: row => link(address('groups', row.group), row.group) },
      { title: 'Kind', kind: 'state', cell: row => tag(...FINDINGS[row.kind]) },
      { title: 'Time', cell: row => time(row.timeMs, { precise: false }).slice(5) },
      { title: 'Partition', kind: 'number', cell: row => row.partitionIndex },
      { title: 'Offsets', cell: row => [traced(row, row.firstOffset), row.lastOffset > row.firstOffset && [' to ', traced(row, row.lastOffset)]] },
      { title: 'Records', kind: 'number', cell: row => count(row.records) },
      { title: 'Why', kind: 'long wraps', cell: row => row.text },
    ],
  });
}

export default { path: 'topics/:topic/audit', title: 'Audit', needs: 'READ', Frame: TopicFrame, tab: true, View };
