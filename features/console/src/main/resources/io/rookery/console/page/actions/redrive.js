import { post } from '../core/api.js';
import { h, tags, useState } from '../core/dom.js';
import { count, plural, some, sum } from '../core/format.js';
import { Dialog, announce, choice, field, useFields } from '../parts/dialog.js';
import { notice } from '../parts/layout.js';
import { Table } from '../parts/table.js';

const { code, div, p, span } = tags;

const WHEN_MISSING = [['stop', 'Stop in its partition, and tell me'], ['skip', 'Pass it over for good']];

/** The scan has come to the end of the dead-letter topic. */
export function Redrive({ group, scan, onClose }) {
  const [values, bind] = useFields({ missing: 'stop' });
  const [pending, setPending] = useState(null);
  const skipMissing = values.missing === 'skip';
  const send = dryRun => post('redrive', { group, topic: scan.topic, topicId: scan.topicId, letters: scan.letters.map(each => each.letter), skipMissing, dryRun });

  async function redrive() {
    const { sent, unfinished, missing } = await send(false);
    const done = `Sent ${plural(sent, 'dead letter')} back.${unfinished ? ` The queue had the jobs of ${count(unfinished)} more already.` : ''}`;
    if (missing.length && !skipMissing) {
      const offsets = some(missing.map(letter => `${letter.source.topic}-${letter.source.partition} at ${letter.sourceOffset}`), 5);
      throw new Error(`${done} It stopped where a record has left its topic: ${offsets}. Save their dead letters, then go back and pass them over.`);
    }
    announce(missing.length ? `${done} Passed over ${count(missing.length)}.` : done);
    onClose();
    scan.restart();
  }

  if (pending) {
    return h(Dialog, { title: `Redrive ${group}?`, submit: 'Redrive', isDangerous: true, onSubmit: redrive, onBack: () => setPending(null), onClose },
      notice('warning', `Its workers will get ${plural(sum(Object.values(pending)), 'job')} again,`, 'each with all of its attempts. No other group does.'),
      skipMissing && notice('warning', 'A dead letter whose record is gone is passed over,', 'and no later redrive tries it.'),
      div({ class: 'card' }, h(Table, {
        rows: Object.entries(pending),
        rowKey: ([name]) => name,
        first: 8,
        empty: 'All of them have been sent back meanwhile.',
        columns: [
          { title: 'Partition', kind: 'lead', cell: ([name]) => span({ class: 'name' }, name) },
          { title: 'Jobs', kind: 'number', cell: ([, jobs]) => count(jobs) },
        ],
      })));
  }
  return h(Dialog, { title: `Redrive ${group}`, submit: 'Review', onSubmit: async () => setPending((await send(true)).pending), onClose },
    p('Each listed dead letter is sent back once, and stays in ', code(scan.topic), '.'),
    field('If a job’s record has left its topic', choice(bind('missing'), WHEN_MISSING)));
}
