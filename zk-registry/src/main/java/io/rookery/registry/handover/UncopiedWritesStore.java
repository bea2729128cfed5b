package io.rookery.registry.handover;

import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** One broker's note that it has handed over with acknowledged records that no follower had. It outlasts a restart. */
public final class UncopiedWritesStore {
    private final NodeFolder notes;
    private final String name;

    public UncopiedWritesStore(Registry registry, int brokerId) {
        notes = new NodeFolder(registry, ZnodePaths.UNCOPIED_WRITES);
        name = Integer.toString(brokerId);
    }

    public CompletionStage<Boolean> exists() {
        return notes.read(List.of(name), null, json -> json).thenApply(found -> !found.isEmpty());
    }

    public CompletionStage<Void> create() {
        return notes.putPersistent(name, ZnodeJson.versioned(1));
    }

    public CompletionStage<Void> delete() {
        return notes.delete(name);
    }
}
