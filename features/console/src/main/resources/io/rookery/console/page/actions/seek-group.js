import { post } from '../core/api.js';
import { h, tags, useState } from '../core/dom.js';
import { UNKNOWN, count, fieldTime, plural, sum } from '../core/format.js';
import { Dialog, announce, choice, field, numberBox, textBox, useFields } from '../parts/dialog.js';
import { notice } from '../parts/layout.js';
import { Table } from '../parts/table.js';

const { datalist, div, input, option, span } = tags;

const TARGETS = [['oldest', 'The oldest record'], ['newest', 'The end'], ['time', 'A time'], ['offset', 'An offset']];
const HOUR_MILLIS = 3600000;

const nameOf = move => `${move.topic}-${move.partition}`;
const distance = move => (move.from < 0 ? 0 : move.to - move.from);

export function SeekGroup({ group, details, onDone, onClose }) {
  const [values, bind] = useFields({ to: 'oldest', topic: '', partition: '', offset: '0', time: fieldTime(Date.now() - HOUR_MILLIS) });
  const [plan, setPlan] = useState(null);
  const isQueue = details.type === 'share';
  const noun = isQueue ? 'queue' : 'group';
  const running = details.members.length > 0
    && notice('warning', `The ${noun} has ${plural(details.members.length, 'member')}.`, 'It can be moved only once they have stopped.');

  async function review() {
    setPlan(await post(isQueue ? 'plan-seek-queue' : 'plan-seek', {
      group,
      topic: values.topic.trim(),
      partition: values.partition === '' ? -1 : Number(values.partition),
      to: values.to,
      at: { offset: Number(values.offset), time: new Date(values.time).getTime() }[values.to] ?? 0,
    }));
  }
  async function seek() {
    await post(isQueue ? 'seek-queue' : 'seek', plan);
    announce(`The ${noun} is moved in ${plural(plan.moves.length, 'partition')}.`);
    onClose();
    onDone();
  }

  if (plan) {
    const total = sign => sum(plan.moves.map(move => Math.max(0, sign * distance(move))));
    return h(Dialog, { title: `Seek ${group}?`, submit: 'Seek', isDangerous: true, onSubmit: seek, onBack: () => setPlan(null), onClose },
      running,
      total(1) > 0 && notice('warning', `It will skip ${plural(total(1), 'offset')},`, isQueue ? 'and never get those that are unfinished.' : 'and never get their records.'),
      total(-1) > 0 && notice('info', `It will go back by ${plural(total(-1), 'offset')},`, 'and get their records again.'),
      isQueue && notice('info', 'Every job from there on counts as new,', 'also one that was accepted or given up.'),
      div({ class: 'card' }, h(Table, {
        rows: plan.moves,
        rowKey: nameOf,
        first: 8,
        columns: [
          { title: 'Partition', kind: 'lead', cell: move => span({ class: 'name' }, nameOf(move)) },
          { title: 'Now', kind: 'number', cell: move => (move.from < 0 ? UNKNOWN : count(move.from)) },
          { title: 'Then', kind: 'number', cell: move => count(move.to) },
        ],
      })));
  }
  return h(Dialog, { title: `Seek ${group}`, submit: 'Review', onSubmit: review, onClose },
    running,
    field('Read on from', choice(bind('to'), TARGETS)),
    values.to === 'offset' && field('Offset', numberBox({ ...bind('offset'), required: true })),
    values.to === 'time' && field('Time', input({ ...bind('time'), type: 'datetime-local', step: 1, required: true })),
    div({ class: 'row' },
      field('Topic', textBox({ ...bind('topic'), list: 'its-topics', placeholder: 'All of its topics' })),
      field('Partition', numberBox({ ...bind('partition'), placeholder: 'All' }))),
    datalist({ id: 'its-topics' }, [...new Set([...details.offsets, ...details.jobs].map(row => row.topic))].map(topic => option({ value: topic }))));
}
