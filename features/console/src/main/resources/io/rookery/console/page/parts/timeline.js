// The stories of a record and of its copies, on one axis of time.

import { tags } from '../core/dom.js';
import { duration, time } from '../core/format.js';
import { address } from '../core/router.js';
import { link, quiet, tag } from './layout.js';

const { div, h3, li, ol, section, small, span, strong } = tags;

// By the event's kind: its title and its tone.
const KINDS = {
  stored: ['Stored', 'accent'],
  origin: ['A copy', 'plain'],
  'transaction-committed': ['Committed', 'good'],
  'transaction-aborted': ['Aborted', 'bad'],
  'transaction-open': ['Undecided', 'warning'],
  fetched: ['Fetched', 'plain'],
  committed: ['Committed', 'good'],
  'read-again': ['Read again', 'good'],
  rewound: ['Rewound', 'warning'],
  skipped: ['Skipped', 'bad'],
  'removed-unread': ['Removed unread', 'bad'],
  unknown: ['Unknown', 'warning'],
  pending: ['Pending', 'warning'],
  passed: ['Passed', 'plain'],
  acquired: ['Handed out', 'plain'],
  accepted: ['Accepted', 'good'],
  released: ['Released', 'warning'],
  rejected: ['Rejected', 'bad'],
  'lock-expired': ['Lock ran out', 'warning'],
  abandoned: ['Abandoned', 'warning'],
  exhausted: ['Given up', 'bad'],
  'dead-lettered': ['Dead letter', 'bad'],
  redriven: ['Redriven', 'accent'],
  'passed-over': ['Passed over', 'plain'],
  'route-waiting': ['Route', 'second'],
  'route-due': ['Route', 'second'],
  'not-routed': ['Not routed', 'plain'],
  expires: ['Expires', 'plain'],
  expired: ['Expired', 'warning'],
  removed: ['Removed', 'plain'],
  compacted: ['Compacted', 'plain'],
};

const kindOf = event => KINDS[event.kind] ?? [event.kind, 'plain'];
const lapse = millis => (millis >= 1000 && millis < 10000 ? `${(millis / 1000).toFixed(1)} s` : duration(millis));
// The title stands before the broker's sentence, which should not repeat it.
const rest = (title, text) => (text === `${title}.` ? '' : text.startsWith(`${title} `) ? text.slice(title.length + 1) : text);
const percent = share => `${100 * share}%`;

/** Where each group stands with the record. A miss is told even if the group has read the record since. */
export function outcomes(story) {
  const last = new Map();
  for (const event of story.events.filter(each => each.group && each.kind !== 'fetched')) {
    if (!['skipped', 'removed-unread'].includes(last.get(event.group)?.kind)) last.set(event.group, event);
  }
  return last.size > 0 && div({ class: 'outcomes' }, [...last].map(([group, event]) =>
    span(link(address('groups', group), group), tag(kindOf(event)[1], kindOf(event)[0].toLowerCase()))));
}

/** It draws the events that pass the test. */
export function timeline({ roots, all }, isShown) {
  const timed = all.flatMap(story => story.events).filter(event => event.timeMs >= 0 && isShown(event));
  const start = timed.reduce((least, event) => Math.min(least, event.timeMs), Infinity);
  const length = timed.reduce((most, event) => Math.max(most, event.untilMs - start), 1);

  function row(event) {
    const [title, tone] = kindOf(event);
    const isNow = event.timeMs < 0;
    const within = event.untilMs - event.timeMs;
    return li({ class: isNow ? `${tone} now` : tone },
      div({ class: 'when', title: isNow ? null : time(event.timeMs) }, isNow ? 'now' : `+${lapse(event.timeMs - start)}`, within > 0 && small(`within ${lapse(within)}`)),
      span({ class: 'mark' }),
      div({ class: 'what' }, event.group && link(address('groups', event.group), event.group), strong(title), span({ class: 'name' }, rest(title, event.text))),
      div({ class: 'track', 'aria-hidden': 'true' },
        !isNow && span({ style: { left: percent((event.timeMs - start) / length), width: percent(within / length) } })));
  }

  const draw = story => section({ class: story.via ? 'story copy' : 'story' },
    story.via && h3(
      link(address('topics', story.topic, 'records', story.partition, story.offset), `${story.topic}-${story.partition}, offset ${story.offset}`),
      quiet(span({ class: 'name' }, story.via.kind === 'route' ? `copied by route ${story.via.name}` : `dead letter of queue ${story.via.name}`))),
    ol(story.events.filter(event => isShown(event) && !(story.via && event.kind === 'origin')).map(row)),
    story.copies.map(draw));

  return div({ class: 'timeline' },
    timed.length > 0 && div({ class: 'axis' }, span(`From ${time(start)}`), div({ 'aria-hidden': 'true' }, span('0'), span(lapse(Math.round(length / 2))), span(lapse(length)))),
    roots.map(draw));
}
