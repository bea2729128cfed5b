package io.rookery.tiering.partition;

import io.rookery.protocol.TopicPartition;
import io.rookery.tiering.layout.RemoteHead;
import java.util.Map;
import java.util.Optional;

/**
 * Where one replica stands.
 *
 * @param head the latest that this broker has seen. A leader's is current
 * @param pendingBytes of a leader's closed segments that are still to be uploaded
 * @param lagMillis how long the oldest of those has waited at least
 * @param troubles for each kind of work whose last attempt has failed, a sentence that says why
 */
public record TieringStatus(
        TopicPartition partition,
        boolean isLeader,
        Optional<RemoteHead> head,
        long localBytes,
        long pendingBytes,
        long lagMillis,
        Map<TieringWork, String> troubles) {}
