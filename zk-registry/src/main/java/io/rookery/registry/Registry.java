package io.rookery.registry;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A broker's connection to ZooKeeper. Any thread may use it.
 *
 * <p>Requests are applied in the order given, and sent again through lost connections and expired sessions until they
 * are answered. So a write can be refused because its own first attempt succeeded: read back before concluding
 * anything from a refusal. Stages complete, and watches and listeners run, on the registry's thread, which must not be
 * kept waiting. A stage fails with {@link RegistryException} after the close, or if ZooKeeper denies the request, and
 * with {@link TooLargeException} if the request or its reply would break every connection.
 *
 * <p>A watch runs once, at the first change after its read, and ends with its session. Equal watches on a path count as
 * one. {@link StandingWatch} makes a lasting one.
 */
public interface Registry extends AutoCloseable {
    /** A ZooKeeper server drops the connection on a request of 1 MiB, so a larger write could never succeed. */
    int MAX_WRITE_BYTES = 1_000_000;

    /** The watch is for the node's creation, deletion or next value. */
    CompletionStage<Optional<Znode>> read(String path, @Nullable Runnable watch);

    default CompletionStage<Optional<Znode>> read(String path) {
        return read(path, null);
    }

    /**
     * Reads many nodes, in the order given, for far less than a request each. They are not read at one instant.
     *
     * @param bytesEach the most that such a node is expected to hold; larger ones only cost time
     */
    CompletionStage<List<Optional<Znode>>> readAll(List<String> paths, int bytesEach);

    default CompletionStage<List<Optional<Znode>>> readAll(List<String> paths) {
        return readAll(paths, MAX_WRITE_BYTES);
    }

    /** The names in ascending order. An absent node has none, and takes no watch. */
    CompletionStage<List<String>> children(String path, @Nullable Runnable watch);

    default CompletionStage<List<String>> children(String path) {
        return children(path, null);
    }

    /**
     * Tells the listener the path of each node at or below this one that is created, set or deleted. The watch lasts
     * as long as the session, but misses what happens while there is no connection. Equal listeners count as one.
     */
    CompletionStage<Void> watchTree(String path, Consumer<String> listener);

    /**
     * From now on each connection, the present one included, is used only once it has passed the check. Until then
     * requests wait, as they do in an outage.
     */
    void checkConnections(ConnectionCheck check);

    /** A server of an ensemble can lag. Reads that follow this call see every write that was answered before it. */
    CompletionStage<Void> catchUp();

    /** Applies all the operations or none. */
    CompletionStage<WriteOutcome> write(List<ZnodeOperation> operations);

    /**
     * Applies the changes in order, in as few writes as the server takes, each of which starts with the guard. A change
     * is never divided, and has the outcome of the write that carried it.
     */
    CompletionStage<List<WriteOutcome>> writeEach(List<ZnodeOperation> guard, List<List<ZnodeOperation>> changes);

    /** Gives up this session, and with it the ephemeral nodes, for a new one. It needs no rights, and passes waiting requests. */
    void endSession();

    /**
     * Runs the listener when a session has timed out, before any answer from the next one. If that was because the
     * servers were down, the next may be the same session with its nodes, but without its watches.
     */
    Subscription onSessionExpired(Runnable listener);

    /** The time-out that the server granted. */
    int sessionTimeoutMillis();

    /** Whether the session has a connection just now, and that has passed its check. */
    boolean isConnected();

    /** Ends the session, and with it the ephemeral nodes. */
    @Override
    void close();
}
