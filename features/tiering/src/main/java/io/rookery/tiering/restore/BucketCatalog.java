package io.rookery.tiering.restore;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.store.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Finds the topics of all clusters in a bucket. It skips from folder to folder, and so never lists their segments. */
public record BucketCatalog(ObjectStore store, Executor workers) {
    /** It sorts after every character of a cluster's, a topic's and a partition's folder. */
    private static final String LAST = "~";

    /** Those with this name, or all. */
    public CompletionStage<List<BucketTopic>> find(Optional<String> name) {
        return each(foldersIn("", ""), cluster -> {
                    String start = name.map(topic -> cluster + PartitionFolder.topicFolderStart(topic))
                            .orElse(cluster);
                    return each(foldersIn(cluster, start), this::read);
                })
                .thenApply(all -> all.stream()
                        .filter(topic ->
                                name.map(topic.description().name()::equals).orElse(true))
                        .toList());
    }

    /** Nothing if no partition has a head that counts. */
    private CompletionStage<List<BucketTopic>> read(String topic) {
        if (!topic.contains("+")) {
            return completedFuture(List.of());
        }
        return each(foldersIn(topic, topic), folder -> headIn(topic, folder)).thenApply(found -> {
            SortedMap<Integer, RemoteHead> heads = new TreeMap<>();
            found.forEach(entry -> heads.put(entry.getKey(), entry.getValue()));
            return heads.isEmpty() ? List.of() : List.of(new BucketTopic(topic, heads));
        });
    }

    private CompletionStage<List<Map.Entry<Integer, RemoteHead>>> headIn(String topic, String folder) {
        String number = folder.substring(topic.length(), folder.length() - 1);
        if (!number.matches("\\d{1,9}")) {
            return completedFuture(List.of());
        }
        return new PublishedHeads(store, new PartitionFolder(folder))
                .latest()
                .thenApply(latest -> latest.stream()
                        .filter(head -> !head.isDiscarded())
                        .map(head -> Map.entry(Integer.parseInt(number), head))
                        .toList());
    }

    /** The folders directly under the parent whose keys begin with the start. */
    private CompletionStage<List<String>> foldersIn(String parent, String start) {
        return foldersIn(parent, start, start.equals(parent) ? "" : start, new ArrayList<>());
    }

    private CompletionStage<List<String>> foldersIn(String parent, String start, String after, List<String> found) {
        return store.list(parent, after, 1)
                .thenComposeAsync(
                        keys -> {
                            if (keys.isEmpty() || !keys.get(0).startsWith(start)) {
                                return completedFuture(found);
                            }
                            String key = keys.get(0);
                            String folder = key.substring(0, key.indexOf('/', parent.length()) + 1);
                            if (folder.isEmpty() || key.compareTo(folder + LAST) >= 0) {
                                return foldersIn(parent, start, key, found);
                            }
                            found.add(folder);
                            return foldersIn(parent, start, folder + LAST, found);
                        },
                        workers);
    }

    private <T> CompletionStage<List<T>> each(
            CompletionStage<List<String>> folders, Function<String, CompletionStage<List<T>>> reader) {
        return folders.thenCompose(all -> {
            List<T> results = new ArrayList<>();
            CompletionStage<?> done = completedFuture(null);
            for (String folder : all) {
                done = done.thenComposeAsync(before -> reader.apply(folder), workers)
                        .thenAccept(results::addAll);
            }
            return done.thenApply(last -> results);
        });
    }
}
