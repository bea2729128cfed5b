import { usePoll } from '../core/api.js';
import { h, tags } from '../core/dom.js';
import { UNKNOWN, atLeast, count, duration, exactDuration, some, time } from '../core/format.js';
import { address } from '../core/router.js';
import { card, link, loaded, notice, quiet, tag } from '../parts/layout.js';
import { Table } from '../parts/table.js';
import { TopicFrame } from './topic-frame.js';

const { code, span } = tags;

const named = partitions => `${partitions.length > 1 ? 'partitions' : 'partition'} ${some(partitions, 5)}`;

function state(route) {
  if (route.troubles.length) return tag('bad', 'held up');
  if (route.unknownPartitions) return tag('warning', 'partly unknown');
  return route.unread ? tag('accent', 'reading') : route.waiting ? tag('accent', 'waiting') : tag('good', 'up to date');
}

function View({ topic, details }) {
  const maySee = details.rights.includes('DESCRIBE_CONFIGS');
  const poll = usePoll(maySee ? 'routes' : null, { topic });
  if (!maySee) return notice('info', 'You may not see this topic’s routes.', 'Ask for an ACL that allows describe-configs.');
  return loaded(poll, ({ routes, silent, nowMillis }) => {
    const due = millis => (millis === null ? UNKNOWN
      : span({ title: time(millis) }, millis > nowMillis ? `in ${duration(millis - nowMillis)}` : `${duration(nowMillis - millis)} ago`));
    return [
      silent.length > 0 && notice('warning', `No leader answers for ${named(silent)}.`, 'Routes copy nothing from a partition without one.'),
      routes.flatMap(route => route.troubles.map(trouble =>
        notice('bad', `Route ${route.name} has been held up for ${duration(trouble.millis)} in ${named(trouble.partitions)}.`, trouble.reason))),
      card({ id: 'routes' }, h(Table, {
        rows: routes,
        rowKey: route => route.name,
        empty: silent.length ? 'None that can be listed now.' : 'This topic has no route. rookery route add makes one.',
        columns: [
          { title: 'Route', kind: 'lead', cell: route => span({ class: 'name' }, route.name) },
          { title: 'State', kind: 'state', cell: state },
          { title: 'To', kind: 'long wraps', cell: route => link(address('topics', route.target), route.target) },
          { title: 'Where', kind: 'long wraps', cell: route => (route.filter ? code(route.filter) : quiet('all records')) },
          { title: 'Delay', kind: 'number', cell: route => (route.delayMillis > 0 ? exactDuration(route.delayMillis) : UNKNOWN) },
          { title: 'Waiting', kind: 'number', cell: route => atLeast(count(route.waiting), route.unknownPartitions) },
          { title: 'Unread', kind: 'number', cell: route => atLeast(count(route.unread), route.unknownPartitions) },
          { title: 'Next due', kind: 'number', cell: route => due(route.nextDueMillis) },
        ],
      })),
    ];
  });
}

export default { path: 'topics/:topic/routes', title: 'Routes', needs: 'READ', Frame: TopicFrame, tab: true, View };
