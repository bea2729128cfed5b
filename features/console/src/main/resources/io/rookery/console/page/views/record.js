import { h, tags, useState } from '../core/dom.js';
import { count, plural, time } from '../core/format.js';
import { address, withQuery } from '../core/router.js';
import { useTrace } from '../core/trace.js';
import { blank, card, caveats, notice, progress, quiet } from '../parts/layout.js';
import { RecordContents, outcome } from '../parts/payload.js';
import { outcomes, timeline } from '../parts/timeline.js';
import { TopicFrame } from './topic-frame.js';

const { a, button, div, p } = tags;

// Whoever browses a topic fetches its records too, which would bury the rest.
const isBrowsing = event => event.kind === 'fetched' && event.clientId === 'rookery-console';

function View({ topic, partition, offset, details, summary }) {
  if (!details.rights.includes('READ')) return notice('info', 'You may not read this topic.', 'Ask for an ACL that allows read.');
  if (!/^\d{1,9}$/.test(partition) || !/^\d{1,15}$/.test(offset)) return blank('There is no such record', 'A partition and an offset are whole numbers.');
  const before = record => [
    p({ class: 'facts' }, time(record.timestamp), quiet(` · ${record.timestamp} `), outcome(record)),
    record.transaction === 'ABORTED' && notice('warning', 'Its transaction was aborted.', 'A read_committed consumer never gets this record.'),
  ];
  const onwards = withQuery(address('topics', topic, 'records'), { from: 'offset', at: offset, partition });
  return [
    card({ id: 'record', title: `Partition ${partition}, offset ${offset}`, actions: a({ href: onwards }, 'Browse from here') },
      h(RecordContents, { topic, partition, offset, before })),
    !summary?.internal && h(Trace, { topic, partition: Number(partition), offset: Number(offset) }),
  ];
}

function Trace({ topic, partition, offset }) {
  const trace = useTrace({ topic, partition, offset });
  const [showsAll, setShowsAll] = useState(false);
  const events = trace.all.flatMap(story => story.events);
  const hidden = showsAll ? 0 : events.filter(isBrowsing).length;
  const topics = new Set(trace.all.map(story => story.topic)).size;
  return card({ id: 'trace', title: 'Trace', actions: progress(trace, trace.isDone ? `In ${plural(topics, 'topic')}` : trace.doing) },
    trace.roots.map(outcomes),
    trace.roots.length > 0 && timeline(trace, event => showsAll || !isBrowsing(event)),
    div({ class: 'stack inset' }, trace.failure && notice('warning', trace.failure.message), [...trace.gaps].map(gap => notice('info', gap))),
    caveats(trace.caveats),
    hidden > 0 && div({ class: 'foot' }, `Fetches by the console itself: ${count(hidden)}`, button({ class: 'small', onClick: () => setShowsAll(true) }, 'Show them')));
}

export default { path: 'topics/:topic/records/:partition/:offset', title: 'Record', needs: 'READ', Frame: TopicFrame, View };
