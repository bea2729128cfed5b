import { h, tags } from '../core/dom.js';
import { time } from '../core/format.js';
import { address, withQuery } from '../core/router.js';
import { card, notice, quiet } from '../parts/layout.js';
import { RecordContents, outcome } from '../parts/payload.js';
import { TopicFrame } from './topic-frame.js';

const { a, p } = tags;

function View({ topic, partition, offset }) {
  const before = record => [
    p({ class: 'facts' }, time(record.timestamp), quiet(` · ${record.timestamp} `), outcome(record)),
    record.transaction === 'ABORTED' && notice('warning', 'Its transaction was aborted.', 'A read_committed consumer never gets this record.'),
  ];
  const onwards = withQuery(address('topics', topic, 'records'), { from: 'offset', at: offset, partition });
  return card({ id: 'record', title: `Partition ${partition}, offset ${offset}`, actions: a({ href: onwards }, 'Browse from here') },
    h(RecordContents, { topic, partition, offset, before }));
}

export default { path: 'topics/:topic/records/:partition/:offset', title: 'Record', needs: 'READ', Frame: TopicFrame, View };
