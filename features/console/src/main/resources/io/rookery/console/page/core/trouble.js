// What is wrong with the cluster, as sentences.

import { FAULTS } from './cluster.js';
import { duration, plural, some, sum } from './format.js';
import { address } from './router.js';

// A broker without replicas may have been taken away on purpose.
const NEWS_MILLIS = 3600000;

/** Each has a tone, a fact, more words, and the address of the view that tells the rest. */
export function troubleIn({ report, topics }) {
  const found = [];
  const add = (tone, fact, more = '', href = null) => found.push({ tone, fact, more, href });
  const { source } = report;
  const brokers = address('cluster', 'brokers');
  if (source.zooKeeperTrouble) add('bad', 'This broker refuses its ZooKeeper.', source.zooKeeperTrouble);
  else if (!source.connected) add('bad', 'This broker has no connection to ZooKeeper.', 'What it shows may be old.');
  if (report.controller < 0 || !source.hasController) add('bad', 'There is no controller.', 'No leader can be replaced.');
  if (source.controllerFault) add('warning', 'This broker has failed as the controller.', source.controllerFault);
  for (const broker of report.brokers.filter(each => !each.up)) {
    if (broker.replicas) add('bad', `Broker ${broker.id} is down.`, `It holds ${plural(broker.replicas, 'replica')}.`, brokers);
    else if (broker.goneForMillis < NEWS_MILLIS) add('warning', `Broker ${broker.id} is down.`, `It left ${duration(broker.goneForMillis)} ago.`, brokers);
  }
  for (const disk of report.fullDisks) {
    add('bad', `The disk of ${disk.directory} on broker ${disk.broker} is nearly full.`,
      'Partitions that no other replica can take over refuse writes once it is full. Free some space.', brokers);
  }
  FAULTS.forEach((fault, rank) => {
    const hit = topics.filter(topic => topic.faults[rank]);
    if (hit.length) {
      add(fault.tone, `${plural(sum(hit.map(topic => topic.faults[rank])), 'partition')} ${fault.name}`,
        `in ${some(hit.map(topic => topic.name))}. ${fault.effect}`,
        hit.length > 1 ? address('topics') : address('topics', hit[0].name, 'partitions'));
    }
  });
  if (report.strays.length) {
    const distinct = field => [...new Set(report.strays.map(each => each[field]))];
    add('warning', `${plural(sum(report.strays.map(each => each.logs)), 'log')} set aside`,
      `of ${some(distinct('topic'))}, on brokers ${distinct('broker').join(', ')}. They are not served: see rookery stray list.`);
  }
  if (report.offlineCoordinators) {
    add('bad', 'Some groups have no coordinator.', 'They cannot commit, and are missing here, until the offsets topic has its leaders again.');
  }
  for (const broker of report.silent) add('warning', `Broker ${broker} has not listed all its groups.`, 'Some may be missing here.');
  if (report.describesCluster && report.moves === null && report.controller >= 0) {
    add('warning', 'The controller has not listed the running reassignments.');
  }
  return found;
}
