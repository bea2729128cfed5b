package io.rookery.registry.configs;

import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Removes the notices that every broker has had time to read. Each broker runs one; the first to get there wins. */
public final class NoticePurger {
    private static final long KEEP_MILLIS = TimeUnit.MINUTES.toMillis(15);
    private static final long PAUSE_MILLIS = TimeUnit.MINUTES.toMillis(1);

    private final Registry registry;
    private final Clock clock;
    private final String folder;
    // Ages count from the first sighting, so that no other machine's clock matters. Only the registry's thread is here.
    private Map<String, Long> firstSeenMillis = Map.of();

    public NoticePurger(Registry registry, Clock clock) {
        this(registry, clock, ZnodePaths.CONFIG_CHANGES);
    }

    public NoticePurger(Registry registry, Clock clock, String folder) {
        this.folder = folder;
        this.registry = registry;
        this.clock = clock;
    }

    /** It runs until the scheduler is closed. */
    public void start(Scheduler scheduler) {
        scheduler.every(
                PAUSE_MILLIS,
                scheduler.workers(),
                () -> registry.children(folder).thenAccept(this::purge));
    }

    private void purge(List<String> names) {
        long now = clock.monotonicMillis();
        Map<String, Long> kept = new HashMap<>();
        for (String name : names) {
            long since = firstSeenMillis.getOrDefault(name, now);
            if (now - since < KEEP_MILLIS) {
                kept.put(name, since);
            } else {
                registry.write(List.of(ZnodeOperation.delete(folder + "/" + name, ZnodeOperation.ANY_VERSION)));
            }
        }
        firstSeenMillis = kept;
    }
}
