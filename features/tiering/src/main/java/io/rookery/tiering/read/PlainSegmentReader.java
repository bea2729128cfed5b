package io.rookery.tiering.read;

import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.RemoteIndex;
import io.rookery.tiering.store.ObjectStore;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;

/** Makes one request for each call, and keeps nothing. */
public record PlainSegmentReader(ObjectStore store) implements RemoteSegmentReader {
    @Override
    public CompletionStage<RemoteIndex> index(String key, ManifestNode segment) {
        return store.get(key, segment.bytes(), segment.indexBytes()).thenApply(bytes -> RemoteIndex.decode(key, bytes));
    }

    @Override
    public CompletionStage<ByteBuffer> read(String key, RemoteIndex index, int position, int length) {
        int firstBlock = position / RemoteIndex.BLOCK_BYTES;
        int from = firstBlock * RemoteIndex.BLOCK_BYTES;
        long endBlock = ((long) position + length - 1) / RemoteIndex.BLOCK_BYTES + 1;
        int to = (int) Math.min(index.bytes(), endBlock * RemoteIndex.BLOCK_BYTES);
        return store.get(key, from, to - from).thenApply(blocks -> {
            index.verify(key, firstBlock, blocks);
            return blocks.slice(blocks.position() + position - from, length);
        });
    }
}
