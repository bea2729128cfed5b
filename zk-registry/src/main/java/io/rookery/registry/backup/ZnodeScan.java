package io.rookery.registry.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;

/** Reads many znodes a few at a time, so that the session's other requests never wait long behind them. */
public record ZnodeScan(Registry registry) {
    private static final int AT_ONCE = 32;

    /** Those of the nodes that exist. Each is a request of its own, as any of them may be as large as a reply can be. */
    public CompletionStage<NavigableMap<String, Znode>> nodes(Collection<String> paths) {
        return inSteps(List.copyOf(paths), registry::read).thenApply(ZnodeScan::byPath);
    }

    /** The same in far fewer requests, for nodes that fit one write, such as those of topics. */
    public CompletionStage<NavigableMap<String, Znode>> boundedNodes(List<String> paths) {
        return inBatches(paths, registry::readAll).thenApply(ZnodeScan::byPath);
    }

    private static NavigableMap<String, Znode> byPath(List<Optional<Znode>> found) {
        NavigableMap<String, Znode> nodes = new TreeMap<>();
        found.forEach(node -> node.ifPresent(present -> nodes.put(present.path(), present)));
        return nodes;
    }

    /** These nodes, and the wanted ones below those that are to be opened. */
    CompletionStage<NavigableMap<String, Znode>> trees(
            List<String> tops, Predicate<String> wanted, Predicate<String> opened) {
        if (tops.isEmpty()) {
            return completedFuture(new TreeMap<>());
        }
        return nodes(tops).thenCompose(level -> {
            List<String> parents = level.values().stream()
                    .filter(node -> node.childCount() > 0)
                    .map(Znode::path)
                    .filter(opened)
                    .toList();
            return inSteps(parents, this::childPaths)
                    .thenCompose(paths -> trees(
                            paths.stream().flatMap(List::stream).filter(wanted).toList(), wanted, opened))
                    .thenApply(below -> {
                        below.putAll(level);
                        return below;
                    });
        });
    }

    private CompletionStage<List<String>> childPaths(String parent) {
        return registry.children(parent)
                .thenApply(
                        names -> names.stream().map(name -> parent + "/" + name).toList());
    }

    static <K, T> CompletionStage<List<T>> inSteps(List<K> keys, Function<K, CompletionStage<T>> request) {
        return inBatches(keys, step -> Stages.all(step.stream().map(request).toList()));
    }

    private static <K, T> CompletionStage<List<T>> inBatches(
            List<K> keys, Function<List<K>, CompletionStage<List<T>>> request) {
        CompletionStage<List<T>> done = completedFuture(new ArrayList<>());
        for (int start = 0; start < keys.size(); start += AT_ONCE) {
            List<K> step = keys.subList(start, Math.min(keys.size(), start + AT_ONCE));
            done = done.thenCompose(results -> request.apply(step).thenApply(more -> {
                results.addAll(more);
                return results;
            }));
        }
        return done;
    }
}
