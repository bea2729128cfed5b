// Reads a record's story, and then those of its copies.

import { FIRST_STEP, useSteps } from './steps.js';

const MOST_STORIES = 50;

async function read(trace, ask, record, depth, into) {
  const { topic, partition, offset } = record;
  let step = { next: FIRST_STEP };
  trace.doing = `Reading the notes about ${topic}`;
  while (step.next) step = await ask('trace', { topic, partition, offset, depth, next: step.next });
  const story = { ...record, key: step.key, events: step.events, copies: [] };
  into.push(story);
  trace.all.push(story);
  step.caveats.forEach(caveat => trace.caveats.add(caveat));

  for (const search of step.searches) {
    if (trace.all.length >= MOST_STORIES) {
      trace.gaps.add(`The trace ends after ${MOST_STORIES} records. Open a copy to follow it further.`);
      return;
    }
    try {
      for (const match of await find(trace, ask, search)) {
        await read(trace, ask, { topic: search.link.topic, partition: match.partitionIndex, offset: match.offset, via: search.link }, depth + 1, story.copies);
      }
    } catch (failure) {
      // A topic that cannot be read hides only its own part.
      if (!failure.status) throw failure;
      trace.gaps.add(failure.message);
    }
  }
}

async function find(trace, ask, first) {
  let step = { search: first };
  for (let searched = 0; step.search.phase !== 'OVER'; searched += step.searchedOffsets) {
    trace.doing = `Searching ${first.link.topic} for a copy${searched ? `: ${searched.toLocaleString('en')} offsets read` : ''}`;
    step = await ask('copies', step.search);
  }
  if (step.caveat) trace.gaps.add(step.caveat);
  return step.search.matches;
}

/** It has the record's story as its only root, all stories in a list, the copies that it lacks as gaps, and caveats. */
export const useTrace = record => useSteps(
  () => ({ roots: [], all: [], gaps: new Set(), caveats: new Set() }),
  (trace, ask) => read(trace, ask, record, 0, trace.roots),
  [JSON.stringify(record)]);
