import { Redrive } from '../actions/redrive.js';
import { pause } from '../core/api.js';
import { h, tags, useState } from '../core/dom.js';
import { count, plural, time } from '../core/format.js';
import { address, mayWrite, withQuery } from '../core/router.js';
import { useSteps } from '../core/steps.js';
import { Action } from '../parts/dialog.js';
import { icon } from '../parts/icons.js';
import { card, heading, link, notice, progress } from '../parts/layout.js';
import { RecordContents, preview } from '../parts/payload.js';
import { Table } from '../parts/table.js';

const { a, button } = tags;

// As many as a redrive takes.
const MOST_LETTERS = 10000;

const idOf = ({ letter }) => `${letter.partition}/${letter.offset}`;

async function read(scan, ask, group) {
  for (let cursor = ''; cursor !== null && scan.letters.length <= MOST_LETTERS;) {
    const step = await ask('dead-letters', { group, cursor });
    Object.assign(scan, { topic: step.topic, topicId: step.topicId, left: step.left, letters: scan.letters.concat(step.letters) });
    scan.sentBefore += step.sentBefore;
    scan.unplaced += step.unplaced;
    ({ cursor } = step);
    if (step.pauseMillis) await pause(step.pauseMillis);
  }
}

function View({ session, group }) {
  const scan = useSteps(() => ({ letters: [], sentBefore: 0, unplaced: 0 }), (job, ask) => read(job, ask, group), []);
  const [opened, setOpened] = useState(null);
  const toggle = row => setOpened(opened === idOf(row) ? null : idOf(row));
  const isCut = scan.letters.length > MOST_LETTERS;
  const all = scan.topic && withQuery(address('topics', scan.topic, 'records'), { header: `__dlq.errors.group=${group}` });
  const found = `${isCut ? 'At least ' : ''}${count(scan.letters.length)} to send back · ${count(scan.sentBefore)} sent back or passed over before`;
  return [
    heading({
      title: 'Dead letters',
      parent: [address('groups', group), group],
      actions: [
        all && a({ class: 'button', href: all }, 'Search all'),
        mayWrite(session) && scan.isDone && !isCut && scan.letters.length > 0 && h(Action, { Form: Redrive, text: 'Redrive', group, scan }),
      ],
    }),
    scan.failure && notice(scan.failure.status === 403 || scan.failure.status === 404 ? 'info' : 'warning', scan.failure.message),
    isCut && notice('info', 'There are more than the console lists or sends back.', 'rookery queue redrive takes any number.'),
    scan.unplaced > 0 && notice('warning', `${plural(scan.unplaced, 'dead letter')} left out,`, 'for naming no partition of the queue that you may describe.'),
    (scan.topic || !scan.failure) && card({ id: 'letters' },
      progress(scan, scan.isDone ? found : `Reading${scan.topic ? ` ${scan.topic}: ${plural(scan.left, 'offset')} to go` : ''}`),
      (scan.isDone || scan.letters.length > 0) && h(Table, {
        rows: scan.letters.toSorted((one, other) => other.timestamp - one.timestamp || other.letter.offset - one.letter.offset),
        rowKey: idOf,
        empty: 'No dead letter waits to be sent back.',
        onRowClick: (row, event) => !event.target.closest('a, button') && getSelection().isCollapsed && toggle(row),
        detail: row => opened === idOf(row) && h(RecordContents, { topic: scan.topic, partition: row.letter.partition, offset: row.letter.offset }),
        columns: [
          { title: 'Time', kind: 'lead', cell: row => button({ class: 'opener', 'aria-expanded': opened === idOf(row), onClick: () => toggle(row) }, icon('open'), time(row.timestamp, { precise: false })) },
          {
            title: 'Trace', kind: 'long wraps',
            cell: ({ letter: { source, sourceOffset } }) => link(address('topics', source.topic, 'records', source.partition, sourceOffset), `${source.topic}-${source.partition}, offset ${sourceOffset}`),
          },
          { title: 'Key', kind: 'long wraps', cell: row => preview(row.key, 'none') },
          { title: 'Attempts', kind: 'number', cell: row => count(row.attempts) },
          { title: 'Why', kind: 'long wraps', cell: row => (row.cause && !row.cause.hex ? row.cause.data : preview(row.cause, 'not told')) },
        ],
      })),
  ];
}

export default { path: 'groups/:group/dead-letters', title: 'Dead letters', needs: 'READ', View };
