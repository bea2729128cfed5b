package io.rookery.network.pipeline;

import io.rookery.network.BrokerRequests;
import io.rookery.network.RequestContext;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.Request;

/** What a decoded request, and the state of its wait, take on the heap until it is answered. */
final class HeapEstimate {
    private static final int PER_REQUEST = 512;
    private static final int PER_PARTITION = 320;
    // A list element of a dozen bytes becomes several objects.
    private static final int GROWTH = 8;
    // A request has only so many elements. The rest of a large one is strings and bytes, which do not grow.
    private static final long MAX_GROWTH_BYTES = 32 << 20;

    private HeapEstimate() {}

    static long of(RequestContext context, Request<?> request, int frameBytes) {
        long partitions = 0;
        if (request instanceof ProduceRequest produce) {
            // Its records are freed at the append, and are the session's to count until then.
            for (var topic : produce.topicData()) {
                partitions += 1 + topic.partitionData().size();
            }
            return PER_REQUEST + PER_PARTITION * partitions;
        }
        if (request instanceof FetchRequest fetch) {
            for (var topic : fetch.topics()) {
                partitions += topic.partitions().size();
            }
            return PER_REQUEST + PER_PARTITION * partitions + frameBytes;
        }
        // The controller's commands come one at a time, and a broker that refused one would be of no use.
        if (BrokerRequests.needsClusterRights(context, request)) {
            return 0;
        }
        return switch (request.api()) {
            case JOIN_GROUP, SYNC_GROUP -> frameBytes;
            default -> frameBytes + Math.min(MAX_GROWTH_BYTES, (long) GROWTH * frameBytes);
        };
    }
}
