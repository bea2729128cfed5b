import { card, notice } from '../parts/layout.js';
import { groupTable } from '../parts/lists.js';
import { TopicFrame } from './topic-frame.js';

function View({ cluster, topic }) {
  const groups = cluster.groups.flatMap(group => group.topics
    .filter(lag => lag.topic === topic)
    .map(lag => ({ ...group, lag: lag.records, isPartial: lag.unknownPartitions > 0 })));
  return [
    cluster.groupsAreMissing && notice('warning', 'Some groups cannot be listed now.'),
    card({ id: 'groups' }, groupTable(cluster, groups, { withoutTrend: true, empty: 'No group that is listed has committed in this topic.' })),
  ];
}

export default { path: 'topics/:topic/groups', title: 'Groups', Frame: TopicFrame, tab: true, View };
