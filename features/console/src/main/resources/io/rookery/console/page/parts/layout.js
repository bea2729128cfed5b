// The pieces that views are laid out with.

import { FAULTS } from '../core/cluster.js';
import { tags } from '../core/dom.js';
import { count } from '../core/format.js';
import { setQuery } from '../core/router.js';
import { icon } from './icons.js';

const { a, button, dd, div, dl, dt, h1, h2, header, input, li, nav, p, section, span, strong, ul } = tags;

export const tag = (tone, text) => span({ class: `tag ${tone}` }, text);

export const quiet = text => span({ class: 'quiet' }, text);

export const link = (href, text) => a({ class: 'name', href }, text);

/** The parent is a pair of an address and a name. */
export const heading = ({ title, parent, note, actions }) => header({ class: 'heading' },
  div(parent && a({ class: 'parent', href: parent[0] }, parent[1]), div({ class: 'title' }, h1({ class: 'name' }, title), note)),
  div({ class: 'buttons' }, actions));

export const tabBar = tabs => nav({ class: 'tabs', 'aria-label': 'Views' },
  tabs.map(tab => a({ href: tab.href, 'aria-current': tab.isCurrent ? 'page' : null }, tab.title)));

export const card = ({ id, title, note, actions }, ...children) => section({ class: 'card', id },
  (title || actions) && header(title && h2(title, note && quiet(note)), actions && div({ class: 'buttons' }, actions)),
  ...children);

/** Each is a name and a value. */
export const figures = pairs => dl({ class: 'figures', id: 'figures' },
  pairs.filter(Boolean).map(([name, value]) => div({ key: name }, dt(name), dd(value))));

export const notice = (tone, fact, ...more) => div({ class: `notice ${tone}`, role: tone === 'bad' ? 'alert' : null },
  icon(tone), div(strong(fact), ' ', ...more));

export const blank = (title, ...more) => div({ class: 'blank' }, strong(title), more.length > 0 && p(...more));

export const loading = () => div({ class: 'blank loading', role: 'status' }, 'Loading…');

/** Draws a poll's data once it has come. Data that is kept through a failure is marked as old. */
export const loaded = ({ data, failure }, draw) => [
  failure && notice(failure.status === 403 ? 'info' : 'warning', failure.message, data && 'What you see is from before that.'),
  data ? draw(data) : !failure && loading(),
];

/** The line of work that goes in steps: what it does or has found, and the button that stops it or starts it again. */
export const progress = (job, text) => div({ class: 'status' },
  job.isRunning && span({ class: 'dot accent pulse' }),
  span({ class: 'name', role: job.isRunning ? null : 'status' }, job.isRunning || job.isDone ? text : 'Stopped before the end'),
  button({ class: 'small', onClick: job.isRunning ? job.stop : job.restart }, job.isRunning ? 'Stop' : 'Refresh'));

export const caveats = texts => texts.size > 0 && ul({ class: 'caveats' }, [...texts].map(text => li(text)));

/** Each choice is a value and its text. */
export const switchOf = (label, choices, chosen, choose) => div({ class: 'switch', role: 'group', 'aria-label': label },
  choices.map(([value, text]) => button({ type: 'button', 'aria-pressed': value === chosen, onClick: () => choose(value) }, text)));

export function meter(share, tone = 'accent') {
  const percent = Math.round(100 * Math.min(1, Math.max(0, share)));
  return span({ class: `meter ${tone}`, role: 'img', 'aria-label': `${percent}%` }, span({ style: { width: `${percent}%` } }));
}

/** Its text is part of the view's address. */
export const filterBox = (query, label) => input({
  type: 'search',
  name: 'filter',
  placeholder: label,
  'aria-label': label,
  autocomplete: 'off',
  value: query.filter ?? '',
  onInput: event => setQuery({ ...query, filter: event.target.value }, { replace: true }),
});

export function topicState(topic) {
  const faults = FAULTS.flatMap((fault, rank) => (topic.faults[rank] ? [tag(fault.tone, `${count(topic.faults[rank])} ${fault.name}`)] : []));
  return span({ class: 'tags' }, faults.length ? faults : tag('good', 'in sync'));
}

export const groupState = state => tag({ Stable: 'good', Empty: 'plain', Dead: 'plain' }[state] ?? 'warning', state);
