package io.rookery.log;

import io.rookery.log.segment.FileCache;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Scheduler;

/** What all the logs of a broker share. */
record Services(
        Disk disk, Clock clock, Scheduler scheduler, FileCache files, CleanerTally cleaned, ProducerCount producers) {}
