package io.rookery.routing.route;

import io.rookery.log.manager.LogManager;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.routing.timer.TimerFiles;
import io.rookery.routing.timer.TimerThreads;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the directories in which replicas keep their timers. */
record TimerDirectories(LogManager logs, TimerThreads threads) {
    private static final Logger LOG = LoggerFactory.getLogger(TimerDirectories.class);

    /** Empty if the log is gone or offline, which ends its replica too. */
    Optional<TimerFiles> filesOf(TopicPartition partition, Uuid routeId) {
        return logs.pathOf(partition)
                .map(first ->
                        new TimerFiles(logs.disk(), () -> logs.pathOf(partition).orElse(first), routeId));
    }

    /** Deletes the timers of all routes but these. They are only a cache, so that can lose nothing. */
    void deleteOthers(TopicPartition partition, List<Uuid> routeIds) {
        threads.writes()
                .execute(() -> logs.pathOf(partition).ifPresent(directory -> {
                    try {
                        TimerFiles.deleteOthers(logs.disk(), directory, routeIds);
                    } catch (IOException failure) {
                        LOG.debug("Old timers stay in {}: {}", directory, failure.toString());
                    }
                }));
    }
}
