package io.rookery.tiering.layout;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.protocol.Uuid;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A partition's remote segments, as a tree whose root lies in the head. New segments join the root, and {@link #FAN_OUT}
 * entries of one level become a page. No page is written again: one that loses an entry is dissolved into the root. So a
 * segment costs a thirtieth of a request here, and the root has a few dozen entries for each level.
 *
 * @param root in the order of their offsets
 */
public record Manifest(List<ManifestNode> root) {
    public static final Manifest EMPTY = new Manifest(List.of());
    public static final int FAN_OUT = 32;

    /** Gives a page's entries. */
    public interface Pages {
        CompletionStage<List<ManifestNode>> entriesOf(ManifestNode page);
    }

    /** A page to be stored, and the manifest that holds once it is. */
    public record Fold(ManifestNode page, ObjectContent content, Manifest folded) {}

    /** What is left, and the names of the objects that are no longer part of it. */
    public record Remainder(Manifest manifest, List<String> dropped) {}

    public Manifest {
        root = List.copyOf(root);
    }

    public long bytes() {
        return root.stream().mapToLong(ManifestNode::bytes).sum();
    }

    public long segments() {
        return root.stream().mapToLong(ManifestNode::segments).sum();
    }

    public boolean endsWithCut() {
        return !root.isEmpty() && root.get(root.size() - 1).isCut();
    }

    public Manifest plus(ManifestNode segment) {
        return new Manifest(Stream.concat(root.stream(), Stream.of(segment)).toList());
    }

    public boolean needsFold() {
        return foldStart() >= 0;
    }

    /** Only if it {@link #needsFold}. */
    public Fold fold(int leaderEpoch, Uuid id) {
        int from = foldStart();
        List<ManifestNode> entries = root.subList(from, from + FAN_OUT);
        ManifestNode page = ManifestNode.pageOf(entries, leaderEpoch, id);
        byte[] content = ObjectFormat.PAGE.encode(out -> ManifestNode.writeAll(out, entries));
        return new Fold(page, ObjectContent.of(content), replace(from, from + FAN_OUT, List.of(page)));
    }

    /**
     * The first segment that passes. The test sees entries in the order of their offsets, and those of a page only if
     * the page has passed.
     */
    public CompletionStage<Optional<ManifestNode>> first(Pages pages, Predicate<ManifestNode> test) {
        return first(pages, test, root, 0);
    }

    /** Shows every page and segment, each once the stage for the one before has completed. */
    public CompletionStage<?> forEach(Pages pages, Function<ManifestNode, CompletionStage<?>> visitor) {
        CompletionStage<?> done = completedFuture(null);
        for (ManifestNode node : root) {
            done = done.thenCompose(before -> visitor.apply(node));
            if (!node.isSegment()) {
                done = done.thenCompose(visited -> pages.entriesOf(node))
                        .thenCompose(entries -> new Manifest(entries).forEach(pages, visitor));
            }
        }
        return done;
    }

    /** Whether {@link #dropBelow} has anything to do. */
    public boolean hasSegmentsBelow(long offset) {
        return !root.isEmpty() && isDroppable(root.get(0), offset);
    }

    /** Drops the oldest segments that end by the offset, and stops at about so many objects. */
    public CompletionStage<Remainder> dropBelow(Pages pages, long offset, int limit) {
        return dropBelow(pages, offset, limit, new ArrayList<>());
    }

    /** Keeps the offsets below this one. The objects of the others stay where they are. */
    public CompletionStage<Manifest> cutAt(Pages pages, long offset) {
        int kept =
                (int) root.stream().filter(node -> node.baseOffset() < offset).count();
        if (kept == 0 || root.get(kept - 1).endOffset() <= offset) {
            return completedFuture(new Manifest(root.subList(0, kept)));
        }
        ManifestNode last = root.get(kept - 1);
        return last.isSegment()
                ? completedFuture(replace(kept - 1, root.size(), List.of(last.cutAt(offset))))
                : pages.entriesOf(last)
                        .thenCompose(entries ->
                                replace(kept - 1, root.size(), entries).cutAt(pages, offset));
    }

    private CompletionStage<Remainder> dropBelow(Pages pages, long offset, int limit, List<String> dropped) {
        int count = 0;
        while (count < root.size() && dropped.size() < limit && isDroppable(root.get(count), offset)) {
            ManifestNode node = root.get(count++);
            dropped.add(node.name());
            if (!node.isSegment()) {
                int end = count;
                return pages.entriesOf(node)
                        // A lost page that is wholly unwanted must not hold up the deletion of all that follows it.
                        .exceptionallyCompose(
                                failure -> node.endOffset() <= offset && ObjectStoreException.isMissing(failure)
                                        ? completedFuture(List.of())
                                        : failedFuture(failure))
                        .thenCompose(entries -> replace(0, end, entries).dropBelow(pages, offset, limit, dropped));
            }
        }
        return completedFuture(new Remainder(replace(0, count, List.of()), List.copyOf(dropped)));
    }

    private static boolean isDroppable(ManifestNode node, long offset) {
        return node.endOffset() <= offset || (!node.isSegment() && node.baseOffset() < offset);
    }

    /** The oldest entries stay out of new pages, which retention would soon dissolve again. */
    private int foldStart() {
        int run = 0;
        for (int index = FAN_OUT; index < root.size(); index++) {
            run = index > FAN_OUT
                            && root.get(index).level() == root.get(index - 1).level()
                    ? run + 1
                    : 1;
            // A last entry that is cut stays in sight, since the next upload must make up for it.
            if (run == FAN_OUT && !(index == root.size() - 1 && endsWithCut())) {
                return index + 1 - FAN_OUT;
            }
        }
        return -1;
    }

    private Manifest replace(int from, int to, List<ManifestNode> others) {
        List<ManifestNode> nodes = new ArrayList<>(root.subList(0, from));
        nodes.addAll(others);
        nodes.addAll(root.subList(to, root.size()));
        return new Manifest(nodes);
    }

    private static CompletionStage<Optional<ManifestNode>> first(
            Pages pages, Predicate<ManifestNode> test, List<ManifestNode> nodes, int from) {
        for (int index = from; index < nodes.size(); index++) {
            ManifestNode node = nodes.get(index);
            if (test.test(node)) {
                int next = index + 1;
                return node.isSegment()
                        ? completedFuture(Optional.of(node))
                        : pages.entriesOf(node)
                                .thenCompose(entries -> first(pages, test, entries, 0))
                                .thenCompose(found ->
                                        found.isPresent() ? completedFuture(found) : first(pages, test, nodes, next));
            }
        }
        return completedFuture(Optional.empty());
    }
}
