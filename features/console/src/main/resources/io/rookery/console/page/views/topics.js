import { CreateTopic } from '../actions/create-topic.js';
import { usePoll } from '../core/api.js';
import { h, useMemo } from '../core/dom.js';
import { contains, count, plural, sum } from '../core/format.js';
import { mayRead, mayWrite } from '../core/router.js';
import { Action } from '../parts/dialog.js';
import { icon } from '../parts/icons.js';
import { card, filterBox, heading, quiet } from '../parts/layout.js';
import { topicTable } from '../parts/lists.js';

const SIZES_MILLIS = 10000;

function View({ session, cluster, query }) {
  const { data } = usePoll(mayRead(session) && cluster.report.describesCluster ? 'topic-sizes' : null, {}, { every: SIZES_MILLIS });
  const sizes = useMemo(() => data && new Map(data.map(size => [size.topic, size])), [data]);
  const { topics } = cluster;
  return [
    heading({
      title: 'Topics',
      note: quiet(`${count(topics.length)}, with ${plural(sum(topics.map(topic => topic.partitions.length)), 'partition')}`),
      actions: [filterBox(query, 'Filter topics'), mayWrite(session) && h(Action, { Form: CreateTopic, text: [icon('plus'), 'Create topic'] })],
    }),
    card({ id: 'topics' }, topicTable(cluster, topics.filter(topic => contains(topic.name, query.filter)), {
      sizes,
      filter: query.filter,
      empty: session.user === null ? 'There are no topics yet.' : 'There are no topics that you may see.',
    })),
  ];
}

export default { path: 'topics', title: 'Topics', View };
