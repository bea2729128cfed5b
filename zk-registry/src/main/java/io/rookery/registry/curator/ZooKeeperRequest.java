package io.rookery.registry.curator;

import io.netty.buffer.ByteBufUtil;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.jute.BinaryOutputArchive;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;

/**
 * A request, with what the pipeline must know to keep it within the limits of the link.
 *
 * @param path the first node that it names, chroot included
 * @param bytes its length on the wire, which the server compares with its {@code jute.maxbuffer}
 * @param items into how many requests it can be split
 */
record ZooKeeperRequest<T>(
        String path,
        Reply reply,
        IntSupplier bytes,
        RequestPipeline.AsyncCall<T> call,
        int items,
        Supplier<Halves<T>> halves) {
    /** A request's id and type. */
    static final int HEADER_BYTES = 8;

    /** What the size of the reply depends on. */
    enum Reply {
        SMALL,
        DATA,
        CHILDREN
    }

    record Halves<T>(ZooKeeperRequest<T> first, ZooKeeperRequest<T> second, BinaryOperator<T> join) {}

    /** A request that carries a path and a flag. */
    static <T> ZooKeeperRequest<T> on(String path, Reply reply, RequestPipeline.AsyncCall<T> call) {
        return whole(path, reply, () -> HEADER_BYTES + Integer.BYTES + ByteBufUtil.utf8Bytes(path) + 1, call);
    }

    /** The operations are made anew for each attempt, as the ACL of new nodes can change. */
    static <T> ZooKeeperRequest<T> multi(
            String path,
            Reply reply,
            Supplier<List<Op>> operations,
            Function<List<Op>, RequestPipeline.AsyncCall<T>> call) {
        return whole(
                path,
                reply,
                () -> sizeOf(operations.get()),
                (handle, answer) -> call.apply(operations.get()).send(handle, answer));
    }

    /** A request with a result for each item, which can as well be made for fewer items at a time. */
    static <I, R> ZooKeeperRequest<List<R>> forEach(
            List<I> items, Function<List<I>, ZooKeeperRequest<List<R>>> requestFor) {
        ZooKeeperRequest<List<R>> all = requestFor.apply(items);
        int middle = items.size() / 2;
        return new ZooKeeperRequest<>(
                all.path,
                all.reply,
                all.bytes,
                all.call,
                items.size(),
                () -> new Halves<>(
                        forEach(items.subList(0, middle), requestFor),
                        forEach(items.subList(middle, items.size()), requestFor),
                        (first, second) ->
                                Stream.concat(first.stream(), second.stream()).toList()));
    }

    boolean canSplit() {
        return items > 1;
    }

    private static <T> ZooKeeperRequest<T> whole(
            String path, Reply reply, IntSupplier bytes, RequestPipeline.AsyncCall<T> call) {
        return new ZooKeeperRequest<>(path, reply, bytes, call, 1, () -> {
            throw new IllegalStateException("A single request cannot be split");
        });
    }

    private static int sizeOf(List<Op> operations) {
        var counter = new DataOutputStream(OutputStream.nullOutputStream());
        try {
            new MultiOperationRecord(operations).serialize(new BinaryOutputArchive(counter), "request");
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return HEADER_BYTES + counter.size();
    }
}
