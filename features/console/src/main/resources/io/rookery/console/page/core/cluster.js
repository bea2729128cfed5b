// Fetches the status report again and again, and remembers enough of it for rates and plots.

import { REFRESH_MILLIS, call, pause, whenVisible } from './api.js';
import { useEffect, useRef, useState } from './dom.js';
import { sum } from './format.js';

const KEPT_SAMPLES = 150;
const RATE_SECONDS = 10;

// The worst comes first.
export const CONDITIONS = [
  { id: 'OFFLINE', tone: 'bad', name: 'offline', effect: 'Without a leader, nobody can read or write there.' },
  { id: 'BELOW_MINIMUM', tone: 'bad', name: 'below minimum ISR', effect: 'Writes with acks=all are refused there.' },
  { id: 'UNDER_REPLICATED', tone: 'warning', name: 'under-replicated', effect: 'Clients are served, with fewer copies.' },
  { id: 'WELL', tone: 'good', name: 'in sync' },
];
export const FAULTS = CONDITIONS.slice(0, -1);
export const rankOf = partition => CONDITIONS.findIndex(condition => condition.id === partition.condition);

export function useCluster(session) {
  const askedAt = useRef(Date.now());
  const [cluster, setCluster] = useState({ samples: [], receivedAt: Date.now(), askedAt: () => askedAt.current });
  useEffect(() => {
    (async () => {
      for (;;) {
        askedAt.current = Date.now();
        try {
          // Where nobody logs in, all visitors share one report.
          const report = await call(session.user !== null && session.mode !== 'STATUS' ? 'api/overview' : 'status.json');
          setCluster(earlier => digest(earlier, report));
        } catch (failure) {
          setCluster(earlier => ({ ...earlier, failure }));
        }
        askedAt.current = Infinity;
        await pause(REFRESH_MILLIS);
        await whenVisible();
      }
    })();
  }, []);
  return cluster;
}

function digest(earlier, report) {
  const topics = report.topics.map(summarizeTopic);
  const groups = report.groups.map(group => ({
    ...group,
    lag: group.withheld ? null : sum(group.topics.map(lag => lag.records)),
    isPartial: group.topics.some(lag => lag.unknownPartitions > 0),
  }));
  const groupsAreMissing = report.silent.length > 0 || report.offlineCoordinators > 0;
  const next = {
    ...earlier,
    failure: undefined,
    receivedAt: Date.now(),
    report,
    topics,
    groups,
    groupsAreMissing,
    lag: sum(groups.map(group => group.lag ?? 0)),
    lagIsPartial: groupsAreMissing || groups.some(group => group.isPartial || group.withheld),
    trafficIsPartial: topics.some(topic => !topic.internal && topic.unknown > 0),
  };
  return report.source.millis === earlier.report?.source.millis ? next : { ...next, ...sample(earlier, next) };
}

function summarizeTopic(topic) {
  const known = topic.partitions.filter(partition => partition.end !== null);
  const faults = FAULTS.map(fault => topic.partitions.filter(partition => partition.condition === fault.id).length);
  return {
    ...topic,
    faults,
    worst: faults.some(Boolean) ? faults.findIndex(Boolean) : FAULTS.length,
    records: known.length ? sum(known.map(partition => partition.end - partition.start)) : null,
    unknown: topic.partitions.length - known.length,
  };
}

// Partition by partition, so that one without a leader does not hide the others' traffic.
function sample(earlier, next) {
  const { source } = next.report;
  const seconds = earlier.report ? (source.millis - earlier.report.source.millis) / 1000 : 0;
  const ends = new Map();
  const written = new Map();
  for (const topic of next.topics) {
    const before = earlier.ends?.get(topic.name) ?? [];
    let records = 0;
    ends.set(topic.name, topic.partitions.map((partition, index) => {
      // A partition that is new since the last report began empty, so its first write counts.
      const from = earlier.ends && index >= before.length ? 0 : before[index];
      if (partition.end === null) return from === 0 ? 0 : null;
      if (from != null) records += Math.max(0, partition.end - Math.max(from, partition.start));
      return partition.end;
    }));
    if (records) written.set(topic.name, records);
  }
  const grown = field => (seconds > 0 ? Math.max(0, source[field] - earlier.report.source[field]) : 0);
  const latest = {
    at: Date.now(),
    seconds: Math.max(0, seconds),
    written,
    records: sum(next.topics.map(topic => (topic.internal ? 0 : written.get(topic.name) ?? 0))),
    bytesIn: grown('bytesIn'),
    bytesOut: grown('bytesOut'),
    // A lag that is only partly known is a gap in a plot, not a fall.
    lag: next.groupsAreMissing || next.groups.some(group => group.isPartial) ? null : next.lag,
    lags: new Map(next.groups.filter(group => group.lag !== 0 || group.isPartial).map(group => [group.id, group.isPartial ? null : group.lag])),
  };
  return { ends, samples: [...earlier.samples, latest].slice(-KEPT_SAMPLES) };
}

/** The mean of the last ten seconds, or of as many more as it takes to find a trickle. Null before a second report. */
export function rateOf(cluster, amountIn) {
  let amount = 0;
  let seconds = 0;
  for (let index = cluster.samples.length - 1; index >= 0 && (seconds < RATE_SECONDS || !amount); index--) {
    const each = cluster.samples[index];
    if (each.seconds) {
      amount += amountIn(each);
      seconds += each.seconds;
    }
  }
  return seconds ? amount / seconds : null;
}

export const ratesOf = (cluster, amountIn) => cluster.samples.map(each => (each.seconds ? amountIn(each) / each.seconds : null));

export const writtenTo = topic => each => each.written.get(topic) ?? 0;

export const lagsOf = (cluster, group) => cluster.samples.map(each => (each.lags.has(group) ? each.lags.get(group) : 0));
