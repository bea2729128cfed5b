// A queue's jobs: its totals, what holds it up, and each of its partitions.

import { h, tags } from '../core/dom.js';
import { UNKNOWN, atLeast, count, duration, plural, some, sum } from '../core/format.js';
import { address } from '../core/router.js';
import { card, figures, notice, quiet, tag } from './layout.js';
import { Table } from './table.js';

const { a, span } = tags;

// The parts of a lag: field, title and colour.
const STATES = [['waiting', 'Waiting', 'accent'], ['held', 'Held', 'second'], ['backingOff', 'Backing off', 'warning'], ['unwritten', 'Unwritten', 'bad']];

const nameOf = row => `${row.topic}-${row.partition}`;
const total = (jobs, field) => sum(jobs.map(row => row.counts?.[field] ?? 0));
const age = millis => (millis === null ? UNKNOWN : duration(millis));

export function jobFigures(jobs, members) {
  const isPartial = jobs.some(row => !row.counts);
  const figure = field => atLeast(count(total(jobs, field)), isPartial);
  const oldest = jobs.reduce((most, row) => (row.oldestMillis === null ? most : Math.max(most, row.oldestMillis)), null);
  const troubled = Map.groupBy(jobs.flatMap(row => row.problems.map(problem => [problem, nameOf(row)])), ([problem]) => problem);
  return [
    figures([
      ['Lag', figure('lag')],
      ...STATES.slice(0, -1).map(([field, title]) => [title, figure(field)]),
      ['Dead', figure('dead')],
      ['Oldest', atLeast(age(oldest), isPartial)],
      ['Members', count(members.length)],
    ]),
    [...troubled].slice(0, 5).map(([problem, rows]) => notice('warning', `${some(rows.map(([, name]) => name))}:`, problem)),
    troubled.size > 5 && notice('warning', `There are ${count(troubled.size - 5)} more problems.`, 'rookery queue describe lists them.'),
    total(jobs, 'missed') > 0 && notice('warning', `${plural(total(jobs, 'missed'), 'offset')} removed before this queue had finished them.`),
  ];
}

export function jobTable(jobs) {
  const lagOf = row => row.counts?.lag ?? Infinity;
  const worst = jobs.reduce((most, row) => Math.max(most, row.counts?.lag ?? 0), 1);
  const column = (field, title, tone) => ({
    title, kind: 'number', sort: row => row.counts?.[field],
    cell: ({ counts }) => (counts?.[field] === 0 ? quiet('0') : counts && tone ? tag(tone, count(counts[field])) : count(counts?.[field])),
  });
  const states = STATES.filter(([field]) => field !== 'unwritten' || total(jobs, field) > 0);
  const shares = ({ counts }) => counts && span({ class: 'meter stacked', 'aria-hidden': 'true' },
    states.map(([field, , colour]) => counts[field] > 0 && span({ class: colour, style: { width: `${(100 * counts[field]) / worst}%` } })));
  return card({ id: 'jobs', title: 'Partitions', note: count(jobs.length), actions: states.map(([, title, colour]) => span({ class: 'legend extra' }, span({ class: `dot ${colour}` }), title)) }, h(Table, {
    rows: jobs.toSorted((one, other) => lagOf(other) - lagOf(one) || 0),
    rowKey: nameOf,
    first: 25,
    empty: 'It has read nothing yet.',
    columns: [
      { title: 'Partition', kind: 'lead', sort: nameOf, cell: row => span({ class: 'name' }, nameOf(row)) },
      column('lag', 'Lag'),
      { title: '', kind: 'extra trend', cell: shares },
      ...states.map(([field, title]) => column(field, title)),
      column('dead', 'Dead', 'bad'),
      {
        title: 'Oldest', kind: 'number', sort: row => row.oldestMillis,
        cell: row => (row.oldestMillis === null ? UNKNOWN : a({ href: address('topics', row.topic, 'records', row.partition, row.counts.start), title: 'Trace it' }, age(row.oldestMillis))),
      },
    ],
  }));
}
