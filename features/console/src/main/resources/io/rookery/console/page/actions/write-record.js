import { post } from '../core/api.js';
import { h, tags, useState } from '../core/dom.js';
import { Dialog, announce, choice, field, numberBox, pairsIn, textArea, textBox, useFields } from '../parts/dialog.js';
import { notice } from '../parts/layout.js';

const { code, div, p } = tags;

const FORMATS = [['text', 'Text'], ['hex', 'Hex']];

export function WriteRecord({ topic, partitions, onDone, onClose }) {
  const [values, bind] = useFields({ key: '', keyFormat: 'text', value: '', valueFormat: 'text', headers: '', partition: '' });
  const [isAsking, setAsking] = useState(false);
  const isTombstone = values.valueFormat === 'none';

  async function write() {
    const written = await post('write-record', {
      topic,
      partition: values.partition === '' ? -1 : Number(values.partition),
      key: { format: values.key ? values.keyFormat : 'none', data: values.key },
      value: { format: values.valueFormat, data: isTombstone ? '' : values.value },
      headers: pairsIn(values.headers).map(([name, value]) => ({ name, value })),
    });
    announce(`Written to partition ${written.partition} at offset ${written.offset}.`);
    onClose();
    onDone();
  }

  if (isAsking) {
    return h(Dialog, { title: 'Write a tombstone?', submit: 'Write tombstone', isDangerous: true, onSubmit: write, onBack: () => setAsking(false), onClose },
      p('A record without a value goes to ', code(topic), ...(values.key ? [', under the key ', code(values.key), '.'] : [', without a key.'])),
      notice('warning', 'This can cost records.', 'If the topic is compacted, it deletes every earlier record of that key.'));
  }
  return h(Dialog, { title: `Write to ${topic}`, submit: isTombstone ? 'Review' : 'Write', onSubmit: isTombstone ? () => setAsking(true) : write, onClose },
    div({ class: 'row uneven' }, field('Key', textBox({ ...bind('key'), placeholder: 'None' })), field('Key as', choice(bind('keyFormat'), FORMATS))),
    !isTombstone && field('Value', textArea({ ...bind('value'), rows: 7 })),
    div({ class: 'row' },
      field('Value as', choice(bind('valueFormat'), [...FORMATS, ['none', 'None: a tombstone']])),
      field('Partition', numberBox({ ...bind('partition'), max: partitions - 1, placeholder: values.key ? 'By its key' : 'Any' }))),
    field('Headers', textArea({ ...bind('headers'), rows: 2 }), 'One NAME=VALUE on each line.'));
}
