package io.rookery.log.directory;

import io.rookery.log.producer.ProducerIdCount;
import io.rookery.log.segment.FileCache;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Scheduler;

/** What all the logs of a broker share. */
public record StorageContext(
        Disk disk,
        Clock clock,
        Scheduler scheduler,
        FileCache files,
        ProducerIdCount producerIds,
        DamageNotices damageNotices) {}
