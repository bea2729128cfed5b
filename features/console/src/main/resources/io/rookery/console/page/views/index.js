// Every view. One has a path, a title and a View; maybe the mode that it needs; and maybe a Frame, with a tab in it.

import audit from './audit.js';
import brokers from './brokers.js';
import consumers from './consumers.js';
import deadLetters from './dead-letters.js';
import group from './group.js';
import groups from './groups.js';
import healing from './healing.js';
import overview from './overview.js';
import partitions from './partitions.js';
import reassignments from './reassignments.js';
import record from './record.js';
import records from './records.js';
import routes from './routes.js';
import settings from './settings.js';
import topics from './topics.js';

export const VIEWS = [
  overview,
  topics, records, record, partitions, consumers, routes, audit, settings,
  groups, group, deadLetters,
  brokers, reassignments, healing,
];
