package io.rookery.registry;

import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Decides whether the ZooKeeper at the other end of a connection may be used. */
public interface ConnectionCheck {
    /** Reads on the one connection that is being checked, after a sync. Once that is lost, its stages fail. */
    interface Reader {
        CompletionStage<Optional<Znode>> read(String path);
    }

    /** The connection is used from when the stage succeeds, which may be never. */
    CompletionStage<?> admit(Reader reader);
}
