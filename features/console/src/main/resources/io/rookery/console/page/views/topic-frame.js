// What stands above each view of one topic.

import { WriteRecord } from '../actions/write-record.js';
import { usePoll } from '../core/api.js';
import { h, useState } from '../core/dom.js';
import { UNKNOWN, atLeast, bytes, count, sum } from '../core/format.js';
import { address, mayRead, mayWrite } from '../core/router.js';
import { Action } from '../parts/dialog.js';
import { icon } from '../parts/icons.js';
import { blank, figures, heading, loaded, tabBar, topicState } from '../parts/layout.js';
import { rateIn, recordsIn } from '../parts/lists.js';

/** Its views get the topic's summary from the report and its details, either of which may be missing. */
export function TopicFrame({ session, cluster, topic, tabs, show }) {
  const summary = cluster.topics.find(each => each.name === topic);
  const poll = usePoll(mayRead(session) ? 'topic' : null, { topic });
  const [writes, setWrites] = useState(0);
  const details = poll.data;
  const sizes = details?.sizes && Object.values(details.sizes);
  const remote = details?.remoteSizes && Object.values(details.remoteSizes);
  const copies = summary && [...new Set(summary.partitions.map(partition => partition.replicas.length))].sort((one, other) => one - other);
  const content = () => [
    figures([
      ['Records', summary ? recordsIn(summary) : UNKNOWN],
      sizes && [remote ? 'Local size' : 'Size', atLeast(bytes(sizes.length ? sum(sizes) : null), sizes.length < details.partitions)],
      remote && ['Remote size', atLeast(bytes(sum(remote)), remote.length < details.partitions)],
      ['Records/s', summary ? rateIn(cluster, summary) : UNKNOWN],
      ['Partitions', count(details?.partitions ?? summary.partitions.length)],
      ['Replicas', copies?.join(' or ') ?? UNKNOWN],
    ]),
    tabBar(tabs),
    show({ summary, details, writes }),
  ];
  return [
    heading({
      title: topic,
      parent: [address('topics'), 'Topics'],
      note: summary && topicState(summary),
      actions: mayWrite(session) && details?.rights.includes('WRITE') && !summary?.internal && h(Action, {
        Form: WriteRecord, text: [icon('plus'), 'Write record'], topic, partitions: details.partitions, onDone: () => setWrites(writes + 1),
      }),
    }),
    mayRead(session) ? loaded(poll, content) : summary ? content() : blank('There is no such topic'),
  ];
}
