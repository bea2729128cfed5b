import { post } from '../core/api.js';
import { h, tags, useState } from '../core/dom.js';
import { Dialog, announce, choice, field, textBox, useFields } from '../parts/dialog.js';
import { notice, quiet } from '../parts/layout.js';

const { code, dd, dl, dt, p } = tags;

export function ChangeSetting({ topic, setting, onDone, onClose }) {
  const [values, bind] = useFields({ value: setting.value ?? '', how: 'set' });
  const [effect, setEffect] = useState(null);
  const reset = values.how === 'reset';
  const send = dryRun => post('change-setting', { topic, name: setting.name, value: values.value, reset, dryRun });
  const shown = value => (value ? code(value) : quiet('none'));

  async function change() {
    await send(false);
    announce(`${setting.name} is changed.`);
    onClose();
    onDone();
  }

  if (effect) {
    return h(Dialog, { title: `Change ${setting.name}?`, submit: 'Change', isDangerous: Boolean(effect.warning), onSubmit: change, onBack: () => setEffect(null), onClose },
      dl({ class: 'change' }, dt('Topic'), dd(topic), dt('Now'), dd(shown(effect.before)), dt('Then'), dd((!reset || effect.after) && shown(effect.after), reset && quiet(' the broker’s default'))),
      effect.warning && notice('warning', 'This can cost records.', effect.warning));
  }
  return h(Dialog, { title: setting.name, submit: 'Review', onSubmit: async () => setEffect(await send(true)), onClose },
    p(quiet(setting.description)),
    !reset && field('Value', textBox(bind('value'))),
    setting.source === 'topic' && field('Set by', choice(bind('how'), [['set', 'This topic'], ['reset', 'The broker’s default']])));
}
