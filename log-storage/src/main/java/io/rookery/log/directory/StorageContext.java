package io.rookery.log.directory;

import io.rookery.log.cleaner.CleanerCounter;
import io.rookery.log.producer.ProducerIdCount;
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
        ProducerIdCount producers) {}
