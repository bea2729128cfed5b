package io.rookery.log;

import io.rookery.log.segment.FileCache;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Scheduler;

/** What all the logs of a broker share. */
record StorageContext(
        Disk disk,
        Clock clock,
        Scheduler scheduler,
        FileCache files,
        CleanerCounter cleaned,
        ProducerCount producers) {}
