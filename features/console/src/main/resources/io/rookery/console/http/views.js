// Each function turns a report into the contents of one part of the page.

import { button, byteRate, count, element, plot, plural, sum, table, tag } from './parts.js';

// The worst comes first.
const CONDITIONS = [
  { id: 'OFFLINE', tone: 'bad', name: 'offline', effect: 'They have no leader, so nobody can read or write them.' },
  { id: 'BELOW_MINIMUM', tone: 'bad', name: 'below minimum ISR', effect: 'They refuse writes with acks=all.' },
  { id: 'UNDER_REPLICATED', tone: 'warning', name: 'under-replicated', effect: 'They are served, with fewer copies.' },
  { id: 'WELL', tone: 'good', name: 'in sync' },
];
const FAULTS = CONDITIONS.slice(0, -1);
const NAMED_TOPICS = 3;

const rank = partition => CONDITIONS.findIndex(condition => condition.id === partition.condition);
const having = (topic, condition) => topic.partitions.filter(partition => partition.condition === condition.id).length;
const heading = (title, note) => element('h2', '', title, element('span', 'quiet', note));
const isInternal = topic => topic.name.startsWith('__');
const lagText = (records, unknown) => (unknown ? `at least ${count(records)}` : count(records));

export const lagOf = group => sum(group.topics.map(lag => lag.records));

export function trouble(report) {
  const lines = [];
  const add = (tone, fact, more = '') => lines.push(element('li', tone, element('strong', '', fact), ' ', more));
  if (report.source.zooKeeperTrouble) add('bad', 'This broker refuses its ZooKeeper.', report.source.zooKeeperTrouble);
  else if (!report.source.connected) add('bad', 'This broker has no connection to ZooKeeper.', 'What it shows may be old.');
  if (report.controller < 0 || !report.source.hasController) add('bad', 'There is no controller.', 'No leader can be replaced.');
  if (report.source.controllerFault) add('warning', 'This broker has failed as the controller.', report.source.controllerFault);
  for (const broker of report.brokers.filter(each => each.address === null)) {
    add('bad', `Broker ${broker.id} is down.`, `It holds ${plural(broker.replicas, 'replica')}.`);
  }
  for (const disk of report.fullDisks) {
    add('bad', `The disk of ${disk.directory} on broker ${disk.broker} is nearly full.`,
      'Partitions that no other replica can take over refuse writes once it is full. Free some space.');
  }
  for (const fault of FAULTS) {
    const hit = report.topics.filter(topic => having(topic, fault));
    if (hit.length) {
      const names = hit.slice(0, NAMED_TOPICS).map(topic => topic.name).join(', ');
      const others = hit.length > NAMED_TOPICS ? ` and ${plural(hit.length - NAMED_TOPICS, 'more topic')}` : '';
      const partitions = plural(sum(hit.map(topic => having(topic, fault))), 'partition');
      add(fault.tone, `${partitions} ${fault.name}`, `in ${names}${others}. ${fault.effect}`);
    }
  }
  if (report.strays.length) {
    const names = [...new Set(report.strays.map(each => each.topic))];
    const others = names.length > NAMED_TOPICS ? ` and ${plural(names.length - NAMED_TOPICS, 'more topic')}` : '';
    const holders = [...new Set(report.strays.map(each => each.broker))].join(', ');
    add('warning', `${plural(sum(report.strays.map(each => each.logs)), 'log')} set aside`,
      `of ${names.slice(0, NAMED_TOPICS).join(', ')}${others}, on brokers ${holders}. They are not served: see rookery stray list.`);
  }
  for (const broker of report.silent) add('warning', `Broker ${broker} has not listed all its groups.`, 'Some may be missing below.');
  if (report.moves === null && report.controller >= 0) add('warning', 'The controller has not listed the running reassignments.');
  if (!lines.length) add('good', 'All is well.', 'Every partition has a leader, and all its replicas are in sync.');
  return lines;
}

export function plots(report, { history }) {
  const figure = (caption, key, format) => element('figure', '',
    element('figcaption', '', caption, element('strong', '', format(history.get(key)?.at(-1)))), plot(history.get(key)));
  return [
    figure('Records a second, whole cluster', 'records', count),
    figure('Lag of all groups', 'lag', count),
    figure(`From producers to broker ${report.source.broker}`, 'in', byteRate),
    figure(`From broker ${report.source.broker} to consumers`, 'out', byteRate),
  ];
}

export function brokers(report) {
  const up = report.brokers.filter(broker => broker.address !== null);
  const state = broker => element('span', '',
    up.includes(broker) ? tag('good', 'up') : tag('bad', 'down'),
    broker.id === report.controller ? tag('accent', 'controller') : '');
  const place = broker => (broker.address ?? '') + (broker.rack ? ` in ${broker.rack}` : '');
  return [
    heading('Brokers', `${up.length} of ${report.brokers.length} up`),
    table(['Id', 'State', 'Address', '#Leads', '#Replicas'], report.brokers.map(broker =>
      [String(broker.id), state(broker), place(broker), count(broker.leaders), count(broker.replicas)])),
  ];
}

export function groups(report, view) {
  const sorted = report.groups.filter(group => view.matches(group.id)).sort((one, other) => lagOf(other) - lagOf(one));
  const lags = group => listing(view, `lags:${group.id}`, ['Topic', '#Lag'], group.topics,
    lag => [[lag.topic, lagText(lag.records, lag.unknownPartitions)]]);
  return [
    heading('Groups', count(report.groups.length)),
    ...listing(view, 'groups', ['Group', 'State', '#Lag', ''], sorted, group => openable(view, `group:${group.id}`, group.id, [
      element('span', '', tag(group.state === 'Stable' ? 'good' : 'quiet', group.state), group.share ? tag('accent', 'share') : ''),
      lagText(lagOf(group), group.topics.some(lag => lag.unknownPartitions)),
      plot(view.history.get(`group:${group.id}`)),
    ], () => lags(group))),
  ];
}

export function moves(report, view) {
  if (!report.moves?.length) return [];
  return [
    heading('Running reassignments', count(report.moves.length)),
    ...listing(view, 'moves', ['Partition', 'To brokers', 'From brokers'], report.moves.filter(move => view.matches(move.topic)),
      move => [[`${move.topic}-${move.partition}`, move.adding.join(', '), move.removing.join(', ')]]),
  ];
}

export function topics(report, view) {
  const sorted = report.topics
    .filter(topic => view.matches(topic.name))
    .map(topic => ({ topic, worst: topic.partitions.reduce((worst, each) => Math.min(worst, rank(each)), FAULTS.length) }))
    .sort((one, other) => one.worst - other.worst || isInternal(one.topic) - isInternal(other.topic))
    .map(each => each.topic);
  const state = topic => {
    const tags = FAULTS.filter(fault => having(topic, fault)).map(fault => tag(fault.tone, `${count(having(topic, fault))} ${fault.name}`));
    return element('span', '', ...(tags.length ? tags : [tag('good', 'in sync')]));
  };
  const total = sum(report.topics.map(topic => topic.partitions.length));
  return [
    heading('Topics', `${count(report.topics.length)}, with ${plural(total, 'partition')}`),
    ...listing(view, 'topics', ['Topic', 'State', '#Partitions', '#Records a second', ''], sorted, topic => {
      const key = `topic:${topic.name}`;
      const rates = view.history.get(key);
      const cells = [state(topic), count(topic.partitions.length), count(rates?.at(-1)), plot(rates)];
      return openable(view, key, topic.name, cells, () => partitions(topic, view));
    }),
  ];
}

function partitions(topic, view) {
  const sorted = [...topic.partitions].sort((one, other) => rank(one) - rank(other));
  return listing(view, `partitions:${topic.name}`, ['Partition', 'State', 'Leader', 'Replicas', 'In sync'], sorted, partition => [[
    String(partition.index),
    tag(CONDITIONS[rank(partition)].tone, CONDITIONS[rank(partition)].name),
    partition.leader < 0 ? 'none' : String(partition.leader),
    partition.replicas.join(', '),
    partition.isr.join(', '),
  ]]);
}

function openable(view, key, name, cells, detail) {
  const toggle = button(key, name, () => view.toggle(key));
  toggle.setAttribute('aria-expanded', view.isOpen(key));
  return [[toggle, ...cells], ...(view.isOpen(key) ? [element('div', '', ...detail())] : [])];
}

// Only the first rows are drawn, which keeps the page quick however large the cluster is.
function listing(view, key, headings, items, rowsOf) {
  if (!items.length) return [element('p', '', 'None.')];
  const shown = items.slice(0, view.limit(key));
  const more = button(`more:${key}`, `Show more of the other ${count(items.length - shown.length)}`, () => view.showMore(key));
  return [table(headings, [...shown.flatMap(rowsOf), ...(shown.length < items.length ? [element('div', 'more', more)] : [])])];
}
