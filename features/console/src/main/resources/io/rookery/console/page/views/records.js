import { h, isInUse, tags, useEffect, useRef, useState } from '../core/dom.js';
import { bytes, count, fieldTime, plural, some, time } from '../core/format.js';
import { address, setQuery } from '../core/router.js';
import { PAGE, useScan } from '../core/scan.js';
import { numberBox, textBox, useFields } from '../parts/dialog.js';
import { icon } from '../parts/icons.js';
import { blank, card, loading, meter, notice, switchOf } from '../parts/layout.js';
import { RecordContents, outcome, preview } from '../parts/payload.js';
import { Table } from '../parts/table.js';
import { TopicFrame } from './topic-frame.js';

const { a, button, div, form, input, span } = tags;

const STARTS = { newest: 'Newest', oldest: 'Oldest', offset: 'Offset', time: 'Time', live: 'Live' };
const HOUR_MILLIS = 3600000;

const wholeNumber = (text, otherwise) => (/^\d{1,15}$/.test(text) ? Number(text) : otherwise);
const idOf = record => `${record.partition}/${record.offset}`;

function View({ topic, details, query, writes }) {
  const [round, setRound] = useState(0);
  if (!details.rights.includes('READ')) return notice('info', 'You may not read this topic.', 'Ask for an ACL that allows read.');
  const request = {
    topic,
    partition: wholeNumber(query.partition, -1),
    from: Object.hasOwn(STARTS, query.from) ? query.from : 'newest',
    at: wholeNumber(query.at, 0),
    key: query.key ?? '',
    header: query.header ?? '',
    text: query.text ?? '',
  };
  return card({ id: 'records' },
    h(Controls, { request, partitions: details.partitions, onSame: () => setRound(round + 1) }),
    h(Results, { request, round: `${round} ${request.from === 'live' ? 0 : writes} ${details.id}` }));
}

function Controls({ request, partitions, onSame }) {
  const asFields = () => ({
    ...request,
    partition: request.partition < 0 ? '' : String(request.partition),
    offset: request.from === 'offset' ? String(request.at) : '0',
    time: fieldTime(request.from === 'time' ? request.at : Date.now() - HOUR_MILLIS),
  });
  const [values, bind, setValues] = useFields(asFields);
  useEffect(() => setValues(asFields()), [JSON.stringify(request)]);

  function apply(from) {
    const before = location.hash;
    const { text, key, header, partition } = values;
    const at = { offset: values.offset, time: Math.max(0, new Date(values.time).getTime() || 0) }[from];
    setQuery({ from: from === 'newest' ? '' : from, at, partition, text, key, header });
    if (location.hash === before) onSame();
  }
  function submit(event) {
    event.preventDefault();
    apply(request.from);
  }

  return form({ class: 'controls', role: 'search', onSubmit: submit },
    switchOf('Where to start', Object.entries(STARTS), request.from, apply),
    request.from === 'offset' && numberBox({ ...bind('offset'), class: 'start', required: true, 'aria-label': 'From offset' }),
    request.from === 'time' && input({ ...bind('time'), class: 'start', type: 'datetime-local', step: 1, required: true, 'aria-label': 'From time' }),
    div({ class: 'conditions' },
      textBox({ ...bind('text'), type: 'search', placeholder: 'Search text', title: 'Text in the key, the value or a header’s value' }),
      textBox({ ...bind('key'), placeholder: 'Key', title: 'The exact key' }),
      textBox({ ...bind('header'), placeholder: 'Header', title: 'A header’s name, or NAME=VALUE' }),
      partitions > 1 && numberBox({ ...bind('partition'), max: partitions - 1, placeholder: 'Partition', title: 'Only this partition' }),
      button('Search')));
}

function Results({ request, round }) {
  const scan = useScan(request, round);
  const [opened, setOpened] = useState(null);
  const list = useRef();
  const shown = useRef({});
  const isSearch = Boolean(request.key || request.header || request.text);
  const isOpen = record => opened?.scan === scan && opened.id === idOf(record);
  // New records would push away the one that is being read.
  const isHeld = scan.isLive && shown.current.scan === scan && shown.current.rows.length > 0
    && (shown.current.rows.some(isOpen) || isInUse(list.current));
  if (!isHeld) shown.current = { scan, rows: scan.listed };
  const { rows } = shown.current;
  const toggle = record => setOpened(isOpen(record) ? null : { scan, id: idOf(record) });
  const pageOf = record => address('topics', request.topic, 'records', record.partition, record.offset);
  const toTrace = record => div({ class: 'facts' }, a({ href: pageOf(record) }, 'Trace this record'));

  return [
    status(scan, rows.length, isSearch, isHeld),
    div({ class: 'stack inset' },
      scan.failure && notice('warning', scan.failure.message),
      [...scan.problems].map(([reason, partitions]) =>
        notice('warning', `Records of ${partitions.length > 1 ? 'partitions' : 'partition'} ${some(partitions, 5)} are missing here.`, reason)),
      scan.undecided > 0 && !scan.isLive && notice('info', `${plural(scan.undecided, 'later offset')} left out,`, 'until an open transaction ends.')),
    div({ ref: list, class: 'records' }, rows.length ? h(Table, {
      rows,
      rowKey: idOf,
      first: Infinity,
      isOrdered: true,
      onRowClick: (record, event) => !event.target.closest('a, button') && getSelection().isCollapsed && toggle(record),
      detail: record => isOpen(record) && h(RecordContents, { topic: request.topic, partition: record.partition, offset: record.offset, before: () => toTrace(record) }),
      columns: [
        { title: 'Time', kind: 'lead time', cell: record => button({ class: 'opener', 'aria-expanded': isOpen(record), onClick: () => toggle(record) }, icon('open'), time(record.timestamp)) },
        { title: 'Partition', kind: 'number partition', cell: record => record.partition },
        { title: 'Offset', kind: 'number offset', cell: record => a({ href: pageOf(record) }, record.offset) },
        { title: 'Key', kind: 'long key', cell: record => preview(record.key, 'none') },
        { title: 'Value', kind: 'long value', cell: record => [record.transaction === 'ABORTED' && outcome(record), preview(record.value, 'tombstone')] },
        { title: 'Size', kind: 'number extra size', cell: record => bytes(record.value?.size ?? 0) },
      ],
    }) : nothing(scan, isSearch)),
    !scan.isLive && scan.hasMore && rows.length >= PAGE && div({ class: 'foot' },
      button({ 'aria-disabled': !scan.isSettled, onClick: () => scan.isSettled && scan.more() }, request.from === 'newest' ? 'Show older' : 'Show newer')),
  ];
}

function status(scan, listed, isSearch, isHeld) {
  const total = scan.passed + scan.left;
  const progress = isSearch && !scan.isLive && total > 0;
  let text = isSearch ? `${count(listed)} found` : plural(listed, 'record');
  if (scan.isLive) {
    text = !scan.isRunning ? 'Stopped' : isHeld ? 'Holding still while you read' : 'Following new records';
    if (scan.skipped) text += ` · ${count(scan.skipped)} passed over to keep up`;
    else if (isSearch && scan.left) text += ` · ${count(scan.left)} behind`;
  } else if (progress) {
    text += scan.cursor === null ? ` in ${plural(total, 'offset')}` : ` · searched ${count(scan.passed)} of ${plural(total, 'offset')}`;
  } else if (!scan.isSettled) {
    text += ' so far';
  }
  return div({ class: 'status', id: 'scan' },
    scan.isLive && scan.isRunning && span({ class: isHeld ? 'dot warning' : 'dot good pulse' }),
    span({ role: scan.isRunning ? null : 'status' }, text),
    progress && !scan.isSettled && meter(scan.passed / total),
    !scan.isSettled && button({ class: 'small', onClick: () => (scan.isRunning ? scan.stop() : scan.run()) }, scan.isRunning ? 'Stop' : 'Continue'));
}

function nothing(scan, isSearch) {
  if (scan.isLive) return scan.isRunning && blank('Waiting for records');
  if (scan.isRunning) return loading();
  if (!scan.isSettled || scan.problems.size) return null;
  return isSearch ? blank('No record matches') : blank(scan.request.at ? 'There are no records from there on' : 'There are no records');
}

export default { path: 'topics/:topic/records', title: 'Records', needs: 'READ', Frame: TopicFrame, tab: true, View };
