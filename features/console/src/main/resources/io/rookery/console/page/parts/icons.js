// Line drawings on a grid of 20 by 20.

import { tags } from '../core/dom.js';

const { path, svg } = tags;

const PATHS = {
  overview: 'M2 11h3.5l2.5-7 4 12 2.5-5H18',
  topics: 'M3.5 5h13M3.5 10h13M3.5 15h8',
  groups: 'M7.5 9.5a2.8 2.8 0 1 0 0-5.6 2.8 2.8 0 0 0 0 5.6ZM2.5 16.5c0-2.7 2.2-4.3 5-4.3s5 1.6 5 4.3M13 4.2a2.8 2.8 0 0 1 0 5M15 12.6c1.6.6 2.6 1.9 2.6 3.9',
  cluster: 'M3 3.5h14v5H3ZM3 11.5h14v5H3ZM6 6h.1M6 14h.1',
  user: 'M10 10a3.2 3.2 0 1 0 0-6.4 3.2 3.2 0 0 0 0 6.4ZM4 17c0-2.9 2.7-4.4 6-4.4s6 1.5 6 4.4',
  scheme: 'M16.5 11.8A7 7 0 1 1 8.2 3.5a5.9 5.9 0 0 0 8.3 8.3Z',
  plus: 'M10 4.5v11M4.5 10h11',
  open: 'm8 5.5 4.5 4.5L8 14.5',
  good: 'M10 17.5a7.5 7.5 0 1 0 0-15 7.5 7.5 0 0 0 0 15ZM6.8 10.2l2.2 2.2 4.2-4.6',
  info: 'M10 17.5a7.5 7.5 0 1 0 0-15 7.5 7.5 0 0 0 0 15ZM10 9.5v4M10 6.6v.1',
  warning: 'M10 3 2.5 16.5h15ZM10 8.5v3.3M10 14v.1',
  bad: 'M10 17.5a7.5 7.5 0 1 0 0-15 7.5 7.5 0 0 0 0 15ZM10 6.3v4.4M10 13.4v.1',
};

export const icon = name => svg({ class: 'icon', viewBox: '0 0 20 20', 'aria-hidden': 'true' }, path({ d: PATHS[name] }));
