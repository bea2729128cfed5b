package io.rookery.tiering.read;

import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.RemoteIndex;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;

/**
 * Fetches the parts of segments' objects, and checks them. An object never changes, so whatever is read may be kept by
 * its key. The rules of {@link ObjectStore} for threads and failures apply.
 *
 * <p>A fetch gives up a read that takes too long, and its consumer then asks for the same bytes again. Consecutive
 * reads of one consumer overlap by up to a block.
 */
public interface RemoteSegmentReader {
    CompletionStage<RemoteIndex> index(String key, ManifestNode segment);

    /**
     * These bytes of the batches, at least one, checked against the index's checksums. They lie on the heap, and neither
     * side changes them.
     */
    CompletionStage<ByteBuffer> read(String key, RemoteIndex index, int position, int length, NextSegment next);
}
