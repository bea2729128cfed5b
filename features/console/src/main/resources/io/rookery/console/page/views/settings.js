import { ChangeSetting } from '../actions/change-setting.js';
import { usePoll } from '../core/api.js';
import { h, tags } from '../core/dom.js';
import { bytes, contains, exactDuration } from '../core/format.js';
import { mayWrite } from '../core/router.js';
import { Action } from '../parts/dialog.js';
import { card, filterBox, loaded, notice, quiet, tag } from '../parts/layout.js';
import { Table } from '../parts/table.js';
import { TopicFrame } from './topic-frame.js';

const { code, small, span } = tags;

// Each look reads ZooKeeper.
const SETTINGS_MILLIS = 10000;
const SOURCES = { topic: tag('accent', 'this topic'), broker: tag('plain', 'the broker'), default: quiet('default') };

function meaning({ name, value }) {
  const number = Number(value);
  if (!/\.(ms|bytes)$/.test(name) || !/^-?\d+$/.test(value)) return null;
  if (number > Number.MAX_SAFE_INTEGER || (number < 0 && name.startsWith('retention.'))) return 'no limit';
  if (number < 1000) return null;
  return name.endsWith('.ms') ? exactDuration(number) : bytes(number);
}

function View({ session, topic, details, query }) {
  const mayDescribe = details.rights.includes('DESCRIBE_CONFIGS');
  const poll = usePoll(mayDescribe ? 'topic-settings' : null, { topic }, { every: SETTINGS_MILLIS });
  if (!mayDescribe) return notice('info', 'You may not see this topic’s settings.', 'Ask for an ACL that allows describe-configs.');
  const change = setting => !setting.readOnly
    && h(Action, { Form: ChangeSetting, text: 'Change', kind: 'small', name: `Change ${setting.name}`, topic, setting, onDone: poll.refresh });
  const isOwn = setting => setting.source === 'topic';
  return loaded(poll, settings => card({ id: 'settings', title: 'Settings', note: `${settings.filter(isOwn).length} set on this topic`, actions: filterBox(query, 'Filter settings') },
    h(Table, {
      rows: settings.filter(setting => contains(setting.name, query.filter))
        .sort((one, other) => isOwn(other) - isOwn(one) || one.name.localeCompare(other.name)),
      rowKey: setting => setting.name,
      filter: query.filter,
      columns: [
        { title: 'Setting', kind: 'lead described', cell: setting => [span({ class: 'name' }, setting.name), small(setting.description)] },
        { title: 'Value', kind: 'long wraps', cell: setting => [setting.value ? code(setting.value) : quiet('none'), ' ', small(meaning(setting))] },
        { title: 'Set by', cell: setting => SOURCES[setting.source] },
        mayWrite(session) && details.rights.includes('ALTER_CONFIGS') && { title: '', kind: 'action', cell: change },
      ],
    })));
}

export default { path: 'topics/:topic/settings', title: 'Settings', needs: 'READ', Frame: TopicFrame, tab: true, View };
