import { usePoll } from '../core/api.js';
import { h, tags } from '../core/dom.js';
import { UNKNOWN, bytes, count } from '../core/format.js';
import { mayRead } from '../core/router.js';
import { card, loaded, meter, notice, tag } from '../parts/layout.js';
import { brokerTable } from '../parts/lists.js';
import { Table } from '../parts/table.js';
import { ClusterFrame } from './cluster-frame.js';

const { small, span } = tags;

const DISKS_MILLIS = 5000;
const FILLING = 0.85;

function View({ session, cluster }) {
  const { brokers } = cluster.report;
  const poll = usePoll(mayRead(session) ? 'disks' : null, {}, { every: DISKS_MILLIS });
  return [
    card({ id: 'brokers', title: 'Brokers', note: `${brokers.filter(broker => broker.up).length} of ${brokers.length} up` }, brokerTable(cluster)),
    mayRead(session) && loaded(poll, disks),
  ];
}

function disks({ directories, silent }) {
  const used = disk => (disk.totalBytes > 0 ? 1 - disk.usableBytes / disk.totalBytes : null);
  const use = disk => (used(disk) === null ? UNKNOWN
    : span({ class: 'gauge' }, meter(used(disk), disk.full ? 'bad' : used(disk) > FILLING ? 'warning' : 'accent'), `${Math.round(100 * used(disk))}%`));
  return [
    silent.map(broker => notice('warning', `Broker ${broker} has not listed its disks.`)),
    card({ id: 'disks', title: 'Disks' }, h(Table, {
      rows: directories,
      rowKey: disk => `${disk.broker} ${disk.path}`,
      columns: [
        { title: 'Log directory', kind: 'lead described', cell: disk => [`Broker ${disk.broker}`, small(disk.path)] },
        { title: 'State', kind: 'state', cell: disk => (!disk.online ? tag('bad', 'offline') : disk.full ? tag('bad', 'nearly full') : tag('good', 'online')) },
        { title: 'Disk used', kind: 'long', sort: used, cell: use },
        { title: 'Free', kind: 'number', sort: disk => disk.usableBytes, cell: disk => bytes(disk.online ? disk.usableBytes : null) },
        { title: 'Logs', kind: 'number', sort: disk => disk.logs, cell: disk => count(disk.logs) },
        { title: 'Their size', kind: 'number', sort: disk => disk.logBytes, cell: disk => bytes(disk.logBytes) },
      ],
    })),
  ];
}

export default { path: 'cluster/brokers', title: 'Brokers', Frame: ClusterFrame, tab: true, View };
