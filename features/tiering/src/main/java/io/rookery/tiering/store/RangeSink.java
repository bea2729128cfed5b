package io.rookery.tiering.store;

import java.nio.ByteBuffer;

/**
 * Takes a range of an object as it arrives. Pieces come in order, but a request that is repeated begins again, and one
 * that has been given up may go on meanwhile. It is called on the store's threads, so it must be brief.
 */
public interface RangeSink {
    /** The piece lies so far into the range. It is good only during the call. */
    void accept(int at, ByteBuffer piece);
}
