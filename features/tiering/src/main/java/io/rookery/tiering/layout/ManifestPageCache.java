package io.rookery.tiering.layout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.tiering.store.ObjectStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The manifest pages that a broker has used last. Pages never change, so none goes stale. Any thread may use it. */
public final class ManifestPageCache {
    // About 5 MB.
    static final int MAX_PAGES = 1024;

    private final ObjectStore store;
    private final Map<String, List<ManifestNode>> pages = new LinkedHashMap<>(16, 0.75f, true);

    public ManifestPageCache(ObjectStore store) {
        this.store = store;
    }

    public Manifest.Pages in(PartitionFolder folder) {
        return page -> entriesOf(folder.key(page));
    }

    synchronized int size() {
        return pages.size();
    }

    private CompletionStage<List<ManifestNode>> entriesOf(String key) {
        List<ManifestNode> cached = find(key);
        if (cached != null) {
            return completedFuture(cached);
        }
        return store.get(key)
                .thenApply(bytes -> keep(key, ObjectFormat.PAGE.decode(key, bytes, ManifestNode::readAll)));
    }

    private synchronized @Nullable List<ManifestNode> find(String key) {
        return pages.get(key);
    }

    private synchronized List<ManifestNode> keep(String key, List<ManifestNode> entries) {
        pages.put(key, entries);
        if (pages.size() > MAX_PAGES) {
            pages.remove(pages.keySet().iterator().next());
        }
        return entries;
    }
}
