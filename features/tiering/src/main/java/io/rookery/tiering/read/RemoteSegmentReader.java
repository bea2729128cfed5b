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
     * Fills the buffer, which is not empty, with the batches' bytes from the position on, checked against the index's
     * checksums. Once the stage has completed, however, nothing more is written to it.
     */
    CompletionStage<?> read(String key, RemoteIndex index, int position, ByteBuffer target, NextSegment next);
}
