package io.rookery.healing.failure;

import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.registry.cluster.EvictionLease;
import io.rookery.registry.cluster.EvictionLeaseStore.Verdict;
import java.net.ConnectException;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Probes one registration of one broker, and has it challenged through ZooKeeper if it does not answer. It lives on the failover lane. */
final class BrokerProbe {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerProbe.class);
    private static final int PROBE_VERSION = 0;
    // A dying process closes its sockets one by one, so the first new connection may be reset rather than refused.
    private static final int RETRIES_AT_ONCE = 3;

    private final EvictionLease lease;
    private final RequestChannel channel;
    private final Evictor evictor;
    private final FailoverWaits waits;
    private final Executor lane;
    private Evictor.@Nullable PendingEviction eviction;
    // Counted in rounds and not by the clock, so that a pause of this broker is not held against the other.
    private int unansweredRounds;
    private int retriesLeft = RETRIES_AT_ONCE;
    private boolean probing;
    private boolean knownToLive;
    private boolean closed;

    BrokerProbe(EvictionLease lease, RequestChannel channel, Evictor evictor, FailoverWaits waits, Executor lane) {
        this.waits = waits;
        this.lease = lease;
        this.channel = channel;
        this.evictor = evictor;
        this.lane = lane;
    }

    BrokerProbe start() {
        channel.onBrokenWhileIdle(() -> lane.execute(this::retry));
        probe();
        return this;
    }

    void nextRound() {
        if (unansweredRounds == 0) {
            retriesLeft = RETRIES_AT_ONCE;
        }
        unansweredRounds = Math.min(unansweredRounds + 1, FailoverConfig.SUSPICIOUS_ROUNDS);
        if (unansweredRounds == FailoverConfig.SUSPICIOUS_ROUNDS && eviction == null) {
            challenge(knownToLive ? ChallengeReason.OUT_OF_REACH : ChallengeReason.SILENT);
        }
        probe();
    }

    boolean isSilent() {
        return unansweredRounds == FailoverConfig.SUSPICIOUS_ROUNDS;
    }

    void close() {
        closed = true;
        dropEviction();
        channel.close();
    }

    private void probe() {
        if (probing || closed) {
            return;
        }
        probing = true;
        channel.send(ApiVersionsRequest.DEFAULT, PROBE_VERSION)
                .whenCompleteAsync(
                        (response, failure) -> {
                            probing = false;
                            if (failure == null) {
                                answered();
                            } else {
                                failed(failure);
                            }
                        },
                        lane);
    }

    private void answered() {
        if (knownToLive) {
            LOG.info("Broker {} answers probes again", lease.brokerId());
        }
        waits.end(lease.brokerId());
        knownToLive = false;
        unansweredRounds = 0;
        dropEviction();
    }

    // Any other failure, such as that of a handshake or a login, counts only as silence.
    private void failed(Throwable failure) {
        if (Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .noneMatch(ConnectException.class::isInstance)) {
            retry();
        } else if (!closed && !knownToLive && (eviction == null || eviction.reason() != ChallengeReason.REFUSES)) {
            waits.begin(lease.brokerId());
            challenge(ChallengeReason.REFUSES);
        }
    }

    private void retry() {
        if (retriesLeft > 0) {
            retriesLeft--;
            probe();
        }
    }

    private void challenge(ChallengeReason reason) {
        dropEviction();
        eviction = evictor.open(lease, reason, this::onVerdict);
    }

    private void onVerdict(Verdict verdict) {
        eviction = null;
        if (verdict == Verdict.ANSWERED && !knownToLive) {
            knownToLive = true;
            waits.end(lease.brokerId());
            LOG.warn(
                    "Broker {} does not answer probes, but stays because it answers through ZooKeeper. Check the network between the two brokers.",
                    lease.brokerId());
        }
    }

    private void dropEviction() {
        if (eviction != null) {
            eviction.drop();
            eviction = null;
        }
    }
}
