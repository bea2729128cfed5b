import { post } from '../core/api.js';
import { h, tags } from '../core/dom.js';
import { address, go } from '../core/router.js';
import { Dialog, announce, field, numberBox, pairsIn, textArea, textBox, useFields } from '../parts/dialog.js';

const { div } = tags;

const DEFAULT = -1;

export function CreateTopic({ onClose }) {
  const [values, bind] = useFields({ topic: '', partitions: '', replicas: '', settings: '' });

  async function create() {
    const { topic } = await post('create-topic', {
      topic: values.topic.trim(),
      partitions: Number(values.partitions || DEFAULT),
      replicationFactor: Number(values.replicas || DEFAULT),
      settings: Object.fromEntries(pairsIn(values.settings)),
    });
    announce(`Topic ${topic} is created.`);
    go(address('topics', topic));
  }

  return h(Dialog, { title: 'Create a topic', submit: 'Create', onSubmit: create, onClose },
    field('Name', textBox({ ...bind('topic'), required: true, maxLength: 249 }), 'Letters, digits, dots, dashes and underscores.'),
    div({ class: 'row' },
      field('Partitions', numberBox({ ...bind('partitions'), min: 1, max: 100000, placeholder: 'Default' })),
      field('Replicas', numberBox({ ...bind('replicas'), min: 1, max: 32767, placeholder: 'Default' }))),
    field('Settings', textArea({ ...bind('settings'), placeholder: 'retention.ms=86400000' }), 'One NAME=VALUE on each line.'));
}
