package io.rookery.log.recovery;

import io.rookery.log.directory.FutureLogName;
import io.rookery.protocol.TopicPartition;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides what becomes of the copies that a start finds, before any directory is loaded. */
public final class FutureLogResolver {
    enum Action {
        RESUME,
        /** The log itself is gone: the stop came between the two renames that end a move. */
        PROMOTE,
        /** It was given up while its directory was offline. */
        DISCARD,
        /** It was given up, but with the log gone it may have more than the copy that takes the log's place. */
        SET_ASIDE
    }

    private final Map<TopicPartition, Path> homes = new HashMap<>();
    private final Map<TopicPartition, FutureLogName> latest = new HashMap<>();

    public FutureLogResolver(List<LockedDirectory> directories) {
        for (LockedDirectory directory : directories) {
            directory.futures().forEach(future -> latest.merge(future.partition(), future, FutureLogName::orLater));
        }
        for (LockedDirectory directory : directories) {
            directory.partitions().stream()
                    .filter(latest::containsKey)
                    .forEach(partition -> homes.put(partition, directory.path()));
        }
    }

    Action actionFor(FutureLogName future) {
        Path home = homes.get(future.partition());
        if (!future.equals(latest.get(future.partition()))) {
            return home == null ? Action.SET_ASIDE : Action.DISCARD;
        }
        if (home == null) {
            return Action.PROMOTE;
        }
        return home.equals(future.path().getParent()) ? Action.DISCARD : Action.RESUME;
    }
}
