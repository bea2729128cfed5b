package io.rookery.registry.handover;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node whose children brokers create and delete. It is made with its first child, so a well cluster writes nothing. */
record NodeFolder(Registry registry, String path) {
    private static final Logger LOG = LoggerFactory.getLogger(NodeFolder.class);

    /** The watch is for the next arrival or departure, and for the folder's creation. */
    CompletionStage<List<String>> names(Runnable watch) {
        return registry.read(path, watch)
                .thenCompose(folder -> folder.isEmpty() ? completedFuture(List.of()) : registry.children(path, watch));
    }

    /** Leaves out a child that is missing or unreadable. */
    <T> CompletionStage<List<T>> read(List<String> names, @Nullable Runnable watch, Function<JsonNode, T> reader) {
        return Stages.all(names.stream()
                        .map(name -> registry.read(pathOf(name), watch))
                        .toList())
                .thenApply(nodes -> nodes.stream()
                        .flatMap(Optional::stream)
                        .flatMap(node -> parse(node, reader))
                        .toList());
    }

    CompletionStage<Void> putEphemeral(String name, JsonNode json) {
        return put(ZnodeOperation.createEphemeral(pathOf(name), ZnodeJson.text(json)));
    }

    CompletionStage<Void> putPersistent(String name, JsonNode json) {
        return put(ZnodeOperation.create(pathOf(name), ZnodeJson.text(json)));
    }

    CompletionStage<Void> delete(String name) {
        return registry.write(List.of(ZnodeOperation.delete(pathOf(name), ZnodeOperation.ANY_VERSION)))
                .thenAccept(outcome -> {});
    }

    private CompletionStage<Void> put(ZnodeOperation creation) {
        return registry.write(List.of(creation)).thenCompose(outcome -> switch (outcome.status()) {
            case NO_NODE ->
                createFolder()
                        .thenCompose(done -> registry.write(List.of(creation)))
                        .thenAccept(again -> {});
            case NODE_EXISTS ->
                registry.write(List.of(
                                ZnodeOperation.set(creation.path(), creation.text(), ZnodeOperation.ANY_VERSION)))
                        .thenAccept(again -> {});
            default -> completedFuture(null);
        });
    }

    private CompletionStage<Void> createFolder() {
        List<String> parentsFirst = Stream.concat(ZnodePaths.ancestors(path).stream(), Stream.of(path))
                .sorted()
                .toList();
        return BatchWriter.unfenced(registry).createMissing(parentsFirst, "");
    }

    private String pathOf(String name) {
        return path + "/" + name;
    }

    private static <T> Stream<T> parse(Znode node, Function<JsonNode, T> reader) {
        try {
            return Stream.of(ZnodeJson.parse(node, reader));
        } catch (MalformedZnodeException malformed) {
            LOG.warn("Passing over a node: {}", malformed.getMessage());
            return Stream.empty();
        }
    }
}
