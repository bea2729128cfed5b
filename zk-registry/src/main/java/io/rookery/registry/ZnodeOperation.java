package io.rookery.registry;

import io.netty.buffer.ByteBufUtil;
import java.util.List;
import java.util.Optional;

/** One step of an atomic write. */
public record ZnodeOperation(Kind kind, String path, String text, int version) {
    public static final int ANY_VERSION = -1;

    private static final int FRAMING_BYTES = 64;

    /** What the step does. */
    public enum Kind {
        CREATE,
        CREATE_EPHEMERAL,
        CREATE_SEQUENTIAL,
        SET,
        DELETE,
        CHECK
    }

    public static ZnodeOperation create(String path, String text) {
        return new ZnodeOperation(Kind.CREATE, path, text, ANY_VERSION);
    }

    public static ZnodeOperation createEphemeral(String path, String text) {
        return new ZnodeOperation(Kind.CREATE_EPHEMERAL, path, text, ANY_VERSION);
    }

    /** ZooKeeper completes the path with a rising number of ten digits. */
    public static ZnodeOperation createSequential(String pathPrefix, String text) {
        return new ZnodeOperation(Kind.CREATE_SEQUENTIAL, pathPrefix, text, ANY_VERSION);
    }

    public static ZnodeOperation set(String path, String text, int version) {
        return new ZnodeOperation(Kind.SET, path, text, version);
    }

    /** Creates the node, or replaces the value that was read. */
    public static ZnodeOperation put(String path, String text, Optional<Znode> current) {
        return current.map(node -> set(path, text, node.version())).orElseGet(() -> create(path, text));
    }

    public static ZnodeOperation delete(String path, int version) {
        return new ZnodeOperation(Kind.DELETE, path, "", version);
    }

    public static ZnodeOperation check(String path, int version) {
        return new ZnodeOperation(Kind.CHECK, path, "", version);
    }

    /** About what the operations take on the wire. */
    public static int sizeInBytes(List<ZnodeOperation> operations) {
        int size = 0;
        for (ZnodeOperation operation : operations) {
            size += FRAMING_BYTES + ByteBufUtil.utf8Bytes(operation.path) + ByteBufUtil.utf8Bytes(operation.text);
        }
        return size;
    }
}
