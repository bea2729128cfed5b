package io.rookery.log;

import io.rookery.protocol.Bytes;
import java.util.List;

/**
 * What a log must know of the records below an offset, if it is to go on from there without having them.
 *
 * @param producers a producer snapshot as of the end offset, in the bytes of Kafka's file; empty for no producers
 */
public record LogPrefix(long endOffset, List<EpochStart> epochs, Bytes producers) {}
