import { atLeast, contains, count } from '../core/format.js';
import { card, filterBox, heading, notice, quiet } from '../parts/layout.js';
import { groupTable } from '../parts/lists.js';

function View({ cluster, query }) {
  const { groups, groupsAreMissing } = cluster;
  return [
    heading({
      title: 'Groups',
      note: quiet(`${atLeast(count(groups.length), groupsAreMissing)}, with a lag of ${atLeast(count(cluster.lag), cluster.lagIsPartial)}`),
      actions: filterBox(query, 'Filter groups'),
    }),
    groupsAreMissing && notice('warning', 'Some groups cannot be listed now.', 'Their coordinator is down, silent or still loading them.'),
    card({ id: 'groups' }, groupTable(cluster, groups.filter(group => contains(group.id, query.filter)), { withTopics: true, filter: query.filter })),
  ];
}

export default { path: 'groups', title: 'Groups', View };
