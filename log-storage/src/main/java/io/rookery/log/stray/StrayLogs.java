package io.rookery.log.stray;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The stray logs of a broker, over all its directories that are online. Every method is thread-safe. */
public final class StrayLogs {
    /** Opens a stray log whose directory has just been given its partition's name. */
    public interface Loader<T> {
        T load(StrayLog restored) throws IOException;
    }

    private final List<StrayStore> stores;

    public StrayLogs(List<StrayStore> stores) {
        this.stores = stores;
    }

    public List<StrayLog> all() {
        return online().flatMap(store -> store.all().stream()).toList();
    }

    /** The copy that goes furthest, of those that belong to this partition of this life of its topic. */
    public Optional<StrayLog> find(TopicPartition partition, Uuid topicId) {
        var topic = new StrayLog.Topic(partition.topic(), topicId);
        return online().filter(store -> !topicId.isZero())
                .flatMap(store -> store.all().stream())
                .filter(stray -> stray.partition().partition() == partition.partition() && stray.belongsTo(topic))
                .max(Comparator.<StrayLog>comparingInt(stray -> stray.offsets().lastEpoch())
                        .thenComparingLong(stray -> stray.offsets().end()));
    }

    /** The path of the stray log that is listed under this text. */
    public Path pathNamed(String text) {
        return online().flatMap(store -> store.all().stream())
                .map(StrayLog::path)
                .filter(path -> path.toString().equals(text))
                .findFirst()
                .orElseThrow(StrayLogs::unknown);
    }

    /** Slow. Removes its files in the background. */
    public synchronized void delete(Path path) {
        StrayLog stray = at(path);
        StrayStore store = storeOf(stray);
        store.directory().attempt(() -> store.delete(stray));
    }

    /** Slow. From now on the log waits for a replica of this topic, and not of the one that it came from. */
    public synchronized void restoreAs(Path path, StrayLog.Topic topic) {
        StrayLog stray = at(path);
        StrayStore store = storeOf(stray);
        store.directory().attempt(() -> store.restoreAs(stray, topic));
    }

    /** Slow. The partition must have no log. */
    public synchronized <T> T restore(Path path, TopicPartition partition, Uuid topicId, Loader<T> loader) {
        StrayLog stray = at(path);
        StrayStore store = storeOf(stray);
        store.directory().requireFree(partition);
        store.directory().requireRoom();
        try {
            store.restore(stray, partition, topicId);
            return loader.load(stray);
        } catch (IOException failure) {
            throw store.directory().fail(failure);
        }
    }

    private StrayLog at(Path path) {
        stores.forEach(store -> store.directory().tryIfOpen(() -> store.forgetIfMissing(path)));
        return online().flatMap(store -> store.at(path).stream()).findFirst().orElseThrow(StrayLogs::unknown);
    }

    private static ApiException unknown() {
        return new ApiException(ErrorCode.LOG_DIR_NOT_FOUND, "This broker has no such stray log. List them again.");
    }

    private StrayStore storeOf(StrayLog stray) {
        return stores.stream()
                .filter(store -> store.directory().path().equals(stray.path().getParent()))
                .findFirst()
                .orElseThrow();
    }

    private Stream<StrayStore> online() {
        return stores.stream().filter(store -> store.directory().isOnline());
    }
}
