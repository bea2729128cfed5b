package io.rookery.api.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.OtherBrokers;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AllocateProducerIdsResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Hands out producer ids from blocks that the controller grants. What a restart leaves of a block is never used. */
public final class ProducerIds {
    private final int brokerId;
    private final OtherBrokers peers;
    private long next;
    private long end;
    private CompletableFuture<Void> refill = completedFuture(null);

    public ProducerIds(int brokerId, OtherBrokers peers) {
        this.brokerId = brokerId;
        this.peers = peers;
    }

    /** The stage fails if a new block is needed and the controller does not grant one. */
    public synchronized CompletionStage<Long> next() {
        if (next < end) {
            return completedFuture(next++);
        }
        if (refill.isDone()) {
            refill = peers.askController(new AllocateProducerIdsRequest(brokerId, peers.brokerEpoch()), 0)
                    .thenAccept(this::adopt)
                    .toCompletableFuture();
        }
        return refill.thenCompose(granted -> next());
    }

    private synchronized void adopt(AllocateProducerIdsResponse block) {
        if (block.errorCode() != ErrorCode.NONE || block.producerIdLen() <= 0) {
            throw new ApiException(block.errorCode(), "The controller granted no producer ids.");
        }
        next = block.producerIdStart();
        end = next + block.producerIdLen();
    }
}
